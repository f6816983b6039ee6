package ui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/settle/settle/internal/causes"
	"github.com/settle/settle/internal/text"
	"github.com/settle/settle/project"
	"github.com/settle/settle/report"
	"github.com/settle/settle/status"
)

const (
	heartbeatEvery = 10 * time.Second
	heartbeatNames = 5
)

// plain prints one line for each change, and a heartbeat after a silence.
type plain struct {
	out   *stream
	board *board
	every time.Duration
	now   func() time.Time
	// label names the app, in a project. The project's own plain has one of these for each app.
	label string
	apps  map[project.Place]*plain
	// toldBy has, for each cause that objects can share, the row whose line told of it.
	toldBy map[string]*row
	// heart is nil before the first line.
	heart   *time.Timer
	stopped bool
}

func newPlain(out *stream, b *board, every time.Duration) *plain {
	return &plain{out: out, board: b, every: every, now: time.Now, apps: map[project.Place]*plain{}, toldBy: map[string]*row{}}
}

// at returns what prints the lines of one of a project's apps, or else p itself.
func (p *plain) at(place project.Place) *plain {
	if p.board.project == nil {
		return p
	}
	if p.apps[place] == nil {
		p.apps[place] = newPlain(p.out, p.board.at(place), p.every)
		p.apps[place].now = p.now
		p.apps[place].label = p.board.project.label(place)
	}
	return p.apps[place]
}

func (p *plain) show(place project.Place, e report.Event) { p.at(place).print(e) }

func (p *plain) ended(result project.AppResult) {
	app := p.at(result.Place)
	app.board.Lock()
	app.change(string(shownOutcome(result)), detailOfApp(result), "")
	app.board.Unlock()
	app.stop()
}

func (p *plain) print(e report.Event) {
	p.board.Lock()
	defer p.board.Unlock()
	switch r := p.board.record(e); {
	case e.Plan != nil:
		p.stopped = false // An app that has ended may yet be pruned or rolled back.
		clear(p.toldBy)
		p.line(planLine(p.board.plan))
	case e.Step != nil:
		p.change(string(e.Step.Status), stepName(e.Step.Path), "")
	case e.Type == report.StatusEvent:
		p.showVerdict(r)
	case e.Action != report.Unchanged:
		r.logged = ""
		p.change(string(e.Action), name(e.Object), text.Line(e.Message))
	}
}

func planLine(p report.Plan) string {
	var objects, deletions string
	if p.Objects > 0 && p.App != "" {
		objects = text.Count(p.Objects, "object")
	}
	if p.Deletions > 0 && p.App != "" {
		deletions = fmt.Sprintf("%d to delete", p.Deletions)
	}
	return join(": ", describePlan(p), join(", ", objects, deletions))
}

// showVerdict leaves out what is no news: that an object has yet to start, or was done as soon as it was written.
func (p *plain) showVerdict(r *row) {
	detail := describeVerdict(r.Verdict)
	news := string(r.State) + detail
	atOnce := r.logged == "" && r.action != "" && r.done() && r.State != status.Suspended
	if r.unstarted() || atOnce || news == r.logged {
		return
	}
	r.logged = news
	if !p.hasTold(r) {
		p.change(string(r.State), name(r.ref), detail)
	}
}

// hasTold reports whether an earlier line gave the row's cause, and that cause has lasted since.
// If none did, it notes that this row's line will.
func (p *plain) hasTold(r *row) bool {
	cause := r.cause()
	if r.told != cause {
		delete(p.toldBy, r.told)
		r.told = ""
	}
	if cause == "" {
		return false
	}
	teller := p.toldBy[cause]
	if teller == nil {
		p.toldBy[cause] = r
		r.told = cause
		return false
	}
	// A workload's own count of pods is news, whatever holds it back.
	return teller != r || r.Progress == nil
}

func (p *plain) change(word, subject, detail string) {
	p.line(strings.TrimRight(fmt.Sprintf("%-11s %s", word, join(": ", subject, detail)), " "))
}

func (p *plain) line(s string) {
	p.out.print(fmt.Sprintf("%6.1fs  %s\n", p.now().Sub(p.board.started).Seconds(), tagged(p.label, s)))
	if p.heart == nil {
		p.heart = time.AfterFunc(p.every, p.beat)
	} else {
		p.heart.Reset(p.every)
	}
}

func (p *plain) beat() {
	p.board.Lock()
	defer p.board.Unlock()
	if !p.stopped {
		p.line(heartbeat(p.board.rows))
	}
}

// heartbeat names what is still awaited: first what is in trouble, last what has not started.
func heartbeat(rows []*row) string {
	awaited := slices.DeleteFunc(slices.Clone(rows), func(r *row) bool { return r.done() || r.State == status.Failed })
	if len(awaited) == 0 {
		return "still waiting"
	}
	slices.SortStableFunc(awaited, func(a, b *row) int { return cmp.Compare(a.urgency(), b.urgency()) })
	groups := causes.Group(awaited, (*row).cause)
	return fmt.Sprintf("still waiting for %d of %d: ", len(awaited), len(rows)) + firstFew(groups, heartbeatNames, describeAwaited)
}

// describeAwaited is for rows that wait for one reason.
func describeAwaited(group []*row) string {
	r := group[0]
	subject := name(r.ref)
	if len(group) > 1 {
		subject += fmt.Sprintf(" and %d more", len(group)-1)
	}
	return subject + " (" + cmp.Or(describeVerdict(r.Verdict), string(r.State), string(r.action)) + ")"
}

func (p *plain) stop() {
	for _, app := range p.apps {
		app.stop()
	}
	p.board.Lock()
	defer p.board.Unlock()
	p.stopped = true
	if p.heart != nil {
		p.heart.Stop()
	}
}
