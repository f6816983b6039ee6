package ui

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/settle/settle/internal/text"
	"github.com/settle/settle/project"
	"github.com/settle/settle/report"
)

const (
	// jsonVersion rises only when a field is removed or changes its meaning.
	jsonVersion = 1
	jsonTime    = "2006-01-02T15:04:05.000Z"
)

// appLine is the type of the line that says how one of a project's apps has ended.
const appLine report.EventType = "app"

// eventLine is an event, with what diff adds. Its Time hides the event's, to fix the precision.
type eventLine struct {
	Time string `json:"time"`
	report.Event
	Target
	// App is set in a project, and Outcome on its lines of type app.
	App     string         `json:"app,omitempty"`
	Outcome report.Outcome `json:"outcome,omitempty"`
	DryRun  bool           `json:"dryRun,omitempty"`
	Diff    string         `json:"diff,omitempty"`
	// Effects is a list on every change of a diff, even if it is empty.
	Effects     []report.Effect `json:"effects,omitzero"`
	Unvalidated bool            `json:"unvalidated,omitempty"`
	MovedFrom   report.AppRef   `json:"movedFrom,omitzero"`
	Drift       *report.Drift   `json:"drift,omitempty"`
}

// resultLine ends every command's output. Its own fields hide those of the same name in the run's result.
type resultLine struct {
	Time     string         `json:"time"`
	Type     string         `json:"type"`
	Version  int            `json:"version"`
	Outcome  report.Outcome `json:"outcome"`
	ExitCode int            `json:"exitCode"`
	Error    string         `json:"error,omitempty"`
	*report.Result
	Facts
	Target
	*Stored
	Run          *report.Run          `json:"run,omitempty"`
	Changes      *int                 `json:"changes,omitempty"`
	Unchanged    *int                 `json:"unchanged,omitempty"`
	Effects      []report.Effect      `json:"effects,omitzero"`
	Consequences []report.Consequence `json:"consequences,omitempty"`
	Apps         []report.App         `json:"apps,omitzero"`
	Statuses     []report.Status      `json:"statuses,omitzero"`
	Revisions    []report.Revision    `json:"revisions,omitzero"`

	Project     string              `json:"project,omitempty"`
	Environment string              `json:"environment,omitempty"`
	AppResults  []project.AppResult `json:"appResults,omitzero"`
	AppStatuses []project.AppStatus `json:"appStatuses,omitzero"`
	AppDiffs    []appDiff           `json:"appDiffs,omitzero"`
}

// appDiff sums up one app's part of a project's diff.
type appDiff struct {
	project.Place
	Changes      int                  `json:"changes"`
	Unchanged    int                  `json:"unchanged"`
	Consequences []report.Consequence `json:"consequences,omitempty"`
}

func (d *Display) printJSON(place project.Place, line eventLine) {
	if line.Event.Time.IsZero() {
		line.Event.Time = d.now()
	}
	line.App = place.App
	switch {
	case line.Plan == nil:
		line.Context = place.Context
	case d.board.project == nil:
		line.Target = d.target
	default:
		line.Target = Target{Context: place.Context, Server: d.targets[place.Context].Server}
	}
	line.Time = line.Event.Time.UTC().Format(jsonTime)
	d.encode(line)
}

func (d *Display) encode(line any) {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(line); err != nil {
		d.err.print(errorLines(d.err.paint, err.Error()))
		return
	}
	// The escape keeps the value, and keeps GitHub Actions from finding a command within the line.
	d.out.printExactly(strings.ReplaceAll(text.JSON(out.String()), legacyCommand, `#\u0023[`))
}

func (d *Display) endJSON(e Ending) {
	result := report.Result{Took: report.Duration(d.now().Sub(d.board.started))}
	line := resultLine{Type: "result", Version: jsonVersion, Outcome: e.Outcome, ExitCode: e.ExitCode, Result: &result, Facts: e.Facts}
	if e.Err != nil {
		line.Error = text.Block(d.reword(e.Err.Error()))
	}
	switch {
	case e.Run != nil:
		line.Result = e.Run
	case e.ProjectRun != nil:
		line.AppResults = e.ProjectRun.Apps
		result.Failures = e.Failures()
		result.Warnings = e.ProjectRun.Warnings
	case e.AppStatuses != nil:
		line.AppStatuses = e.AppStatuses
	case e.Diff != nil:
		for _, part := range e.parts() {
			d.printChanges(part.Place, d.changesOf(part.Diff))
			if part.App != "" {
				line.AppDiffs = append(line.AppDiffs, appDiff{part.Place, len(part.Diff.Changes), part.Diff.Unchanged, part.Diff.Consequences})
			}
		}
		var effects report.Effects
		for _, consequence := range e.Diff.Consequences {
			effects = effects.With(consequence.Effect)
		}
		line.Effects = effects.List()
		line.Consequences = e.Diff.Consequences
		line.Changes = new(len(e.Diff.Changes))
		line.Unchanged = &e.Diff.Unchanged
		result.Warnings = e.Diff.Warnings
	case e.Status != nil:
		app := e.Status.App
		for _, step := range app.Run.Steps {
			d.printJSON(project.Place{}, eventLine{Event: report.Event{Type: report.StepEvent, Step: &step}})
		}
		d.printVerdicts(e.Status.Objects)
		result.App = app.Name
		result.Namespace = app.Namespace
		result.Revision = app.Run.Revision
		result.Objects = e.Status.Objects
		result.Warnings = e.Status.Warnings
		result.Steps = app.Run.Steps
		line.Run, line.Error = &app.Run, cmp.Or(line.Error, app.Unreadable)
	case e.Statuses != nil:
		line.Statuses = append([]report.Status{}, *e.Statuses...)
	case e.Checked != nil:
		d.printVerdicts(e.Checked)
	case e.Stored != nil:
		line.Stored = e.Stored
		result.Revision = e.Stored.revision
		result.Notes = e.Stored.notes
	case e.Apps != nil:
		line.Apps = append([]report.App{}, *e.Apps...)
	case e.Revisions != nil:
		line.Revisions = append([]report.Revision{}, *e.Revisions...)
	}
	line.Target = d.target
	if p := d.board.project; p != nil {
		line.Project = p.Name
		line.Environment = p.Environment
	}
	if len(d.targets) > 1 {
		line.Target = Target{}
	}
	line.Time = d.now().UTC().Format(jsonTime)
	d.encode(line)
}

func (d *Display) printChanges(place project.Place, changes []report.Change) {
	for _, c := range changes {
		event := report.Event{Type: report.ApplyEvent, Object: c.Object, Action: c.Action, Message: c.Note}
		if c.Action == report.Deleted {
			event.Type = report.DeleteEvent
		}
		d.printJSON(place, eventLine{Event: event, DryRun: true, Diff: c.Unified, Effects: c.Effects.List(), Unvalidated: c.Unvalidated, MovedFrom: c.MovedFrom, Drift: c.Drift})
	}
}

func (d *Display) printVerdicts(objects []report.Object) {
	for _, o := range objects {
		d.printJSON(project.Place{}, eventLine{Drift: o.Drift, Event: report.Event{
			Type: report.StatusEvent, Object: o.Object,
			State: o.State, Reason: o.Reason, Message: o.Message, Progress: o.Progress, Troubles: o.Troubles,
		}})
	}
}
