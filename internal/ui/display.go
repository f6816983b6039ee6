// Package ui shows what a command did: as JSON lines, as lines for a log, or as a live view on a terminal.
package ui

import (
	"cmp"
	"io"
	"strings"
	"time"

	"github.com/settle/settle/internal/outline"
	"github.com/settle/settle/internal/text"
	"github.com/settle/settle/project"
	"github.com/settle/settle/report"
)

// Format is a value of the -o flag.
type Format string

// The formats. Auto is Table on a terminal, and otherwise Plain.
const (
	Auto  Format = ""
	Table Format = "table"
	Plain Format = "plain"
	JSON  Format = "json"
	// Markdown is only for a diff.
	Markdown Format = "markdown"
)

// Options say where output goes, and in what form.
type Options struct {
	Format         Format
	Stdout, Stderr io.Writer
	Getenv         func(string) string
	// Data reserves standard output for the command's product, such as a diff. Warnings then go to standard error.
	Data bool
	// Brief shows a diff as one line for each object, and App is its title in Markdown.
	Brief bool
	App   string
	// Onlooker is for a command that follows a run without being it.
	Onlooker bool
	// Reword, if set, rewrites settle's own messages. Manifests, the bodies of diffs, logs and notes stay as they are.
	Reword func(string) string
	// Aim makes the commands in a message reach the cluster that it is about. The context is empty outside a project. It may be nil.
	Aim func(kubeContext, message string) string
}

// Ending is how a command ended, and what it has to show. At most one of the fields from Run to Document is set.
type Ending struct {
	Outcome  report.Outcome
	ExitCode int
	Err      error
	// Unexplained is the part of Err that the run's failures do not cover.
	Unexplained error

	Run       *report.Result
	Diff      *report.Diff
	Status    *report.Status
	Statuses  *[]report.Status
	Checked   []report.Object
	Apps      *[]report.App
	Revisions *[]report.Revision
	// ProjectRun, AppDiffs and AppStatuses are a project's. With AppDiffs, Diff is their sum.
	ProjectRun  *project.Result
	AppDiffs    []project.AppDiff
	AppStatuses []project.AppStatus
	// InFull shows all that is known of the Revisions, in place of their table.
	InFull bool
	// Stored comes with a Document, unless it has notes.
	Stored *Stored
	// Rendered is printed an object at a time, as all of its text may be too much to hold.
	Rendered Rendered

	// Document is printed exactly as it is, and Facts stand for it in JSON.
	Document string
	Facts    Facts
}

// Facts are the answers of commands that have only one thing to say.
type Facts struct {
	Release    string `json:"release,omitempty"`
	Kubeconfig string `json:"kubeconfig,omitempty"`
	// ProjectFile is what import made.
	ProjectFile string `json:"projectFile,omitempty"`
}

// Display shows one command. Its methods never wait for a slow reader, except End.
type Display struct {
	format   Format
	out, err *stream
	// asides takes warnings.
	asides *stream
	github *github
	board  *board
	// progress follows a run. It is nil for JSON and for data.
	progress progress
	warned   map[placedWarning]bool
	now      func() time.Time
	reword   rewording
	aim      func(kubeContext, message string) string
	target   Target
	// targets has the clusters of a project, by context.
	targets map[string]Target
	brief   bool
	app     string
}

type placedWarning struct {
	project.Place
	report.Warning
}

// progress shows a run while it lasts.
type progress interface {
	// show gets a zero place outside a project, and ended is only for a project.
	show(project.Place, report.Event)
	ended(project.AppResult)
	// stop returns once nothing more will be drawn.
	stop()
}

// New returns a display that must be ended with [Display.End].
func New(o Options) *Display {
	terminal := terminalOf(o.Stdout, o.Getenv)
	format := o.Format
	if format == Auto {
		// Some CI systems offer a terminal, but keep every frame in the log.
		format = Plain
		if terminal != nil && o.Getenv("CI") == "" {
			format = Table
		}
	}
	if o.Reword == nil {
		o.Reword = func(message string) string { return message }
	}
	d := &Display{
		format: format, github: findGitHub(o.Getenv, o.Reword),
		board: newBoard(), warned: map[placedWarning]bool{}, targets: map[string]Target{}, now: time.Now, reword: o.Reword,
		aim: o.Aim, brief: o.Brief, app: o.App,
	}
	d.board.onlooker = o.Onlooker
	open := func(w io.Writer) *stream {
		s := &stream{to: w, guarded: d.github != nil}
		if format == Table {
			s.terminal = terminalOf(w, o.Getenv)
			s.paint = s.terminal != nil && o.Getenv("NO_COLOR") == ""
		}
		return s
	}
	d.out = open(o.Stdout)
	d.err = d.out
	if !sameFile(o.Stdout, o.Stderr) {
		d.err = open(o.Stderr)
	}
	d.asides = d.out
	switch {
	case format == JSON || o.Data:
		d.asides = d.err
	case format == Table && terminal != nil:
		d.progress = newLive(terminal, d.out, d.board)
	default:
		d.progress = newPlain(d.out, d.board, heartbeatEvery)
	}
	return d
}

// Event shows news from a run. Calls must not overlap.
func (d *Display) Event(e report.Event) { d.eventAt(project.Place{}, e) }

func (d *Display) eventAt(place project.Place, e report.Event) {
	reword := d.rewordingAt(place)
	e.Message = reword(e.Message)
	e.Troubles = reword.troubles(e.Troubles)
	switch {
	case e.Type == report.WarningEvent:
		d.warn(place, report.Warning{Object: e.Object, Message: e.Message}, e.Time)
	case d.progress != nil:
		d.progress.show(place, e)
		if e.Action == report.Kept { // Its line says all that the warning would.
			d.warned[placedWarning{place, report.Warning{Object: e.Object, Message: "kept: " + e.Message}}] = true
		}
	case d.format == JSON:
		d.board.noteOperation(e)
		d.printJSON(place, eventLine{Event: e})
	}
}

// warn shows each warning once, though results repeat those that came as events.
func (d *Display) warn(place project.Place, w report.Warning, at time.Time) {
	if d.warned[placedWarning{place, w}] {
		return
	}
	d.warned[placedWarning{place, w}] = true
	if d.format == JSON {
		d.printJSON(place, eventLine{Event: report.Event{Time: at, Type: report.WarningEvent, Object: w.Object, Message: w.Message}})
		return
	}
	d.asides.print(d.asides.margin().wrap(d.asides.paint.in(yellow, "warning:")+" "+tagged(d.board.project.label(place), describeWarning(w)), "  ") + "\n")
}

// Write puts whole lines on standard error, clear of the live view. It is safe for concurrent use.
func (d *Display) Write(lines []byte) (int, error) {
	d.err.print(text.Block(string(lines)))
	return len(lines), nil
}

// End shows the ending and writes out all that is buffered. It returns the first error from standard output.
func (d *Display) End(e Ending) error {
	for _, part := range e.parts() {
		d.rewordingAt(part.Place).results(part.Ending)
	}
	d.reword.project(e)
	if d.progress != nil {
		d.progress.stop()
	}
	for _, part := range e.parts() {
		for _, w := range part.warnings() {
			d.warn(part.Place, w, time.Time{})
		}
	}
	if d.format == JSON {
		d.endJSON(e)
	} else {
		d.out.print(d.product(e))
		d.out.printExactly(e.Document)
	}
	err := cmp.Or(d.printRendered(e.Rendered), d.out.flush())
	d.explain(e)
	_ = d.err.flush() // Nowhere is left to report it.
	d.conclude(e)
	return cmp.Or(err, d.out.flush())
}

// conclude prints a run's verdict. It comes after all else, as the end of a log is what people read first.
func (d *Display) conclude(e Ending) {
	var verdict string
	switch {
	case d.format == JSON:
	case e.Run != nil:
		verdict = summary(d.out.paint, d.out.margin(), d.board.operation, e.Run)
	case e.ProjectRun != nil:
		verdict = d.board.project.verdict(d.out.paint, e.ProjectRun)
	}
	if verdict != "" && len(e.Failures()) > 0 {
		verdict = "\n" + verdict
	}
	d.out.print(verdict)
}

// Follow takes over from the display that showed the change which this one's run will make.
// The time so far, such as that of a question, is left out. Call it before the first event.
func (d *Display) Follow(preview *Display) {
	d.board.started = d.now()
	d.board.project = preview.board.project
	d.target = preview.target
	d.targets = preview.targets
}

// Abort leaves the terminal usable, for a process that is about to exit without End.
func (d *Display) Abort() {
	if view, ok := d.progress.(*live); ok {
		view.abort()
	}
}

func (e Ending) warnings() []report.Warning {
	switch {
	case e.Run != nil:
		return e.Run.Warnings
	case e.Diff != nil:
		return e.Diff.Warnings
	case e.Status != nil:
		return e.Status.Warnings
	case e.Statuses != nil:
		return warningsOfAll(*e.Statuses)
	case e.Stored != nil:
		return e.Stored.warnings
	}
	return nil
}

func (d *Display) product(e Ending) string {
	paint, when := d.out.paint, timestamp
	if d.format == Table {
		when = relativeTo(d.now())
	}
	switch {
	case e.Run != nil:
		return details(paint, e.Run)
	case e.ProjectRun != nil:
		return d.board.project.notes(paint, e.ProjectRun) + d.board.project.table(paint, e.ProjectRun)
	case e.AppStatuses != nil:
		return d.board.project.health(paint, e.AppStatuses)
	case e.Diff != nil:
		return d.showDiff(e)
	case e.Status != nil:
		return appStatus(paint, e.Status, when)
	case e.Statuses != nil:
		return health(paint, *e.Statuses)
	case e.Checked != nil:
		return verdicts(paint, e.Checked)
	case e.Apps != nil:
		return apps(paint, d.out.margin(), *e.Apps, when)
	case e.Stored != nil && e.Stored.notes != "":
		return strings.TrimRight(text.Block(e.Stored.notes), "\n") + "\n"
	case e.Revisions != nil && e.InFull:
		return revisionsInFull(paint, d.out.margin(), *e.Revisions, when)
	case e.Revisions != nil:
		return revisions(paint, d.out.margin(), *e.Revisions, when)
	}
	return ""
}

// explain prints what went wrong. Failures share the stream of the run's other lines, as CI systems
// do not keep the order of two streams. Whoever sees only standard error gets their headlines.
func (d *Display) explain(e Ending) {
	if d.github != nil {
		d.asides.printExactly(d.github.annotations(d.board.project, e))
		if err := d.github.addToSummary(d.jobSummary(e)); err != nil {
			d.err.print("warning: cannot write the job summary: " + text.Line(err.Error()) + "\n")
		}
	}
	if e.Diff != nil && d.format != JSON {
		d.err.print(outline.Totals(e.Diff) + "\n")
	}
	if e.Revisions != nil && !e.InFull && d.format != JSON {
		d.err.print(pointToFailure(*e.Revisions))
	}
	d.explainFailures(e)
	if e.Unexplained != nil {
		d.err.print(errorLines(d.err.paint, d.reword(e.Unexplained.Error())))
	}
}

func (d *Display) explainFailures(e Ending) {
	var headline string
	for _, part := range e.parts() {
		if part.Run != nil && len(part.Run.Failures) > 0 {
			label := d.board.project.label(part.Place)
			d.asides.print(failuresOf(label, d.asides.paint, d.asides.margin(), part.Run.Failures))
			headline = cmp.Or(headline, tagged(label, part.Run.Failures[0].Error()))
		}
	}
	if headline != "" && d.asides != d.err {
		_ = d.out.flush() // End reports it.
		d.err.print(errorLines(d.err.paint, headline))
	}
}

func errorLines(paint palette, message string) string {
	message = strings.TrimRight(text.Block(message), "\n")
	return paint.in(red, "error:") + " " + strings.ReplaceAll(message, "\n", "\n       ") + "\n"
}
