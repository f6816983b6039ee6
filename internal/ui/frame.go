package ui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/settle/settle/internal/causes"
	"github.com/settle/settle/internal/text"
	"github.com/settle/settle/manifest"
	"github.com/settle/settle/report"
	"github.com/settle/settle/status"
)

const (
	barWidth      = 10
	barsFromWidth = 60
	troublesShown = 3
	spinner       = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"
)

// urgency decides what stays on a screen that is too small. The lowest goes first.
type urgency int

const (
	inTrouble urgency = iota
	underWay
	notStarted
	finished
)

func (r *row) urgency() urgency {
	switch {
	case r.done():
		return finished
	case r.State == status.Failed || r.State == status.Absent || len(r.Troubles) > 0:
		return inTrouble
	case r.unstarted() && r.action == "":
		return notStarted
	}
	return underWay
}

// entry is an app, a step or an object, in the order of drawing.
type entry struct {
	app  *appBoard
	step *report.Step
	row  *row
	// sharers are the other rows with the row's cause, which it stands for.
	sharers []*row
	branch  branch
	urgency urgency
}

// frame draws a board at one moment, in at most width columns and height lines.
type frame struct {
	board         *board
	paint         palette
	width, height int
	elapsed       time.Duration
}

func (f frame) String() string {
	all := mergeShared(f.entries())
	if f.board.project != nil {
		all = f.board.project.appEntries()
	}
	shown, folded := fold(all, f.height-1)
	nameWidth := 0
	for _, e := range shown {
		if e.row != nil {
			nameWidth = max(nameWidth, lipgloss.Width(e.branch.lead+f.name(e.row.ref)))
		}
		if e.app != nil {
			nameWidth = max(nameWidth, lipgloss.Width(e.branch.lead+f.board.project.label(e.app.Place)))
		}
	}
	lines := []string{f.header()}
	for _, e := range shown {
		switch {
		case e.app != nil:
			lines = append(lines, f.app(e, min(nameWidth, f.width/2)))
		case e.step != nil:
			lines = append(lines, "  "+stepLine(f.paint, *e.step, e.branch, f.mark(lookOfStep(e.step.Status))))
		default:
			lines = append(lines, f.object(e, min(nameWidth, f.width/2))...)
		}
	}
	if counts := tally(folded, "in trouble", "under way", "pending", "done"); counts != "" {
		lines = append(lines, f.paint.in(faint, "  … "+counts))
	}
	lines = lines[:min(len(lines), max(f.height, 1))]
	for i := range lines {
		lines[i] = ansi.Truncate(strings.TrimRight(lines[i], " "), f.width, "…")
	}
	return strings.Join(lines, "\n")
}

// entries puts each object under the step that is at work on it, or else the first that names it.
func (f frame) entries() []entry {
	b := f.board
	home := map[manifest.Ref]int{}
	for i, step := range b.steps {
		for _, ref := range step.Objects {
			if _, placed := home[ref]; !placed || step.Status != report.StepPending {
				home[ref] = i
			}
		}
	}
	all := make([]entry, 0, len(b.rows)+len(b.steps))
	for _, r := range b.rows {
		if _, placed := home[r.ref]; !placed {
			all = append(all, entry{row: r, urgency: r.urgency()})
		}
	}
	for i, lines := range branches(b.steps) {
		step, rank := &b.steps[i], underWay
		if step.Status == report.StepInProgress || step.Status == report.StepFatalError {
			rank = inTrouble
		}
		all = append(all, entry{step: step, branch: lines, urgency: rank})
		for _, ref := range step.Objects {
			if r := b.byRef[ref]; r != nil && home[ref] == i {
				all = append(all, entry{row: r, branch: branch{lead: lines.beneath + "  "}, urgency: r.urgency()})
			}
		}
	}
	return all
}

// mergeShared leaves one entry for the objects that are in trouble for one reason.
func mergeShared(all []entry) []entry {
	groups := causes.Group(all, func(e entry) string {
		if e.row == nil {
			return ""
		}
		return e.row.cause()
	})
	merged := make([]entry, len(groups))
	for i, group := range groups {
		merged[i] = group[0]
		for _, other := range group[1:] {
			merged[i].sharers = append(merged[i].sharers, other.row)
		}
	}
	return merged
}

func (e entry) height() int {
	if e.row == nil {
		return 1
	}
	return 1 + min(len(e.row.Troubles), troublesShown) + min(len(e.sharers), 1)
}

// fold keeps every entry if all fit. Otherwise it keeps the most urgent unfinished ones, and counts the other objects.
func fold(all []entry, room int) (shown []entry, folded map[string]int) {
	needed := 0
	for _, e := range all {
		needed += e.height()
	}
	if needed <= room {
		return all, nil
	}
	room--
	kept := make([]bool, len(all))
	for rank := inTrouble; rank < finished; rank++ {
		for i, e := range all {
			if e.urgency == rank && e.height() <= room {
				kept[i], room = true, room-e.height()
			}
		}
	}
	folded = map[string]int{}
	words := [...]string{inTrouble: "in trouble", underWay: "under way", notStarted: "pending", finished: "done"}
	for i, e := range all {
		if kept[i] {
			shown = append(shown, e)
		} else if e.step == nil {
			folded[words[e.urgency]] += 1 + len(e.sharers)
		}
	}
	return shown, folded
}

// header gives up the title's end before the count and the time.
func (f frame) header() string {
	title, done, total := describePlan(f.board.plan), f.board.countDone(), len(f.board.rows)
	if p := f.board.project; p != nil {
		title, done, total = p.title(), p.countEnded(), p.countAll()
	}
	tail := fmt.Sprintf("  %d/%d  %s", done, total, f.elapsed.Truncate(time.Second))
	if f.width >= barsFromWidth {
		tail = "  " + f.bar(done, total) + tail[1:]
	}
	title = ansi.Truncate(title, max(f.width-2-lipgloss.Width(tail), 1), "…")
	return f.mark(working) + " " + f.paint.in(bold, title) + tail
}

func (f frame) object(e entry, nameWidth int) []string {
	r, l := e.row, lookOfVerdict(e.row.Verdict)
	if r.done() && r.State != status.Suspended {
		l = good
	}
	detail := text.Line(r.Message)
	if slices.ContainsFunc(r.Troubles, func(t status.Trouble) bool { return strings.Contains(r.Message, t.Message) }) {
		detail = ""
	}
	word := string(r.State)
	if r.action != "" && (r.unstarted() || l == good) {
		word = string(r.action)
	}
	if p := r.Progress; p != nil && p.Total > 0 && !r.done() {
		detail = cmp.Or(detail, word)
		word = fmt.Sprintf("%d/%d", p.Ready, p.Total)
		// Most messages begin with the same count, as in "1 of 3 pods ready".
		if rest, found := strings.CutPrefix(detail, fmt.Sprintf("%d of %d ", p.Ready, p.Total)); found {
			word += " " + f.paint.in(faint, rest)
			detail = ""
		}
		if f.width >= barsFromWidth {
			word = f.bar(p.Ready, p.Total) + " " + word
		}
	}
	lead := "  " + f.paint.in(faint, e.branch.lead)
	nameWidth = max(nameWidth-lipgloss.Width(e.branch.lead), 1)
	lines := []string{lead + f.mark(l) + " " + pad(shorten(f.name(r.ref), nameWidth), nameWidth) + "  " + join("  ", word, f.paint.in(faint, detail))}
	for _, t := range r.Troubles[:min(len(r.Troubles), troublesShown)] {
		// The cause goes before the pod's name, which is what a narrow window can best do without.
		lines = append(lines, lead+"  "+f.paint.in(faint, "└ ")+f.paint.in(l.tone, text.Line(t.Message))+f.paint.in(faint, podsOf(t)))
	}
	if len(e.sharers) > 0 {
		others := theSameFor(e.sharers, func(other *row) string { return f.name(other.ref) })
		lines = append(lines, lead+"    "+f.paint.in(faint, others))
	}
	return lines
}

func podsOf(t status.Trouble) string {
	switch {
	case t.Pod == "":
		return ""
	case t.Pods > 1:
		return fmt.Sprintf("%s%s and %d more", separator, text.Line(t.Pod), t.Pods-1)
	}
	return separator + text.Line(t.Pod)
}

// name leaves out the run's own namespace.
func (f frame) name(ref manifest.Ref) string {
	if ref.Namespace == f.board.plan.Namespace {
		ref.Namespace = ""
	}
	return name(ref)
}

// shorten cuts out the middle, as names mostly differ at their end.
func shorten(s string, width int) string {
	excess := lipgloss.Width(s) - width
	if excess <= 0 {
		return s
	}
	head := (width - 1) / 2
	return ansi.Truncate(s, head, "") + "…" + ansi.TruncateLeft(s, head+excess+1, "")
}

func (f frame) mark(l look) string {
	if l == working {
		turns := []rune(spinner)
		l.mark = string(turns[int(f.elapsed/frameEvery)%len(turns)])
	}
	return f.paint.mark(l)
}

func (f frame) bar(done, total int) string {
	full := min(max(done*barWidth/max(total, 1), 0), barWidth)
	return f.paint.in(green, strings.Repeat("█", full)) + f.paint.in(faint, strings.Repeat("░", barWidth-full))
}
