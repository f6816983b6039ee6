package ui

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/settle/settle/manifest"
	"github.com/settle/settle/project"
	"github.com/settle/settle/report"
	"github.com/settle/settle/status"
)

func TestOnlyMessagesAreReworded(t *testing.T) {
	// Each message says OPTION. What is not settle's own text says "their OPTION".
	troubles := func() []status.Trouble { return []status.Trouble{{Message: "an OPTION", Remedy: "OPTION"}} }
	objects := func() []report.Object {
		return []report.Object{{Object: web, Verdict: status.Verdict{State: status.Failed, Message: "OPTION", Troubles: troubles()}}}
	}
	warnings := func() []report.Warning { return []report.Warning{{Message: "OPTION"}} }
	app := report.App{Name: "shop", Run: report.Run{Message: "OPTION"}}
	endings := func() map[string]Ending {
		fault := errors.Join(&manifest.Error{Message: "OPTION"}, errors.New("OPTION"))
		failure := &report.Failure{Trouble: troubles()[0], Others: troubles(), Logs: []string{"their OPTION"}}
		change := report.Change{Object: web, Action: report.Created, Note: "OPTION", Unified: "+their OPTION\n"}
		return map[string]Ending{
			"error":    {Err: fault, Unexplained: fault},
			"failure":  {Err: failure, Run: &report.Result{Objects: objects(), Failures: []*report.Failure{failure}}},
			"notes":    {Run: &report.Result{Objects: objects(), Warnings: warnings(), Notes: "their OPTION"}},
			"diff":     {Diff: &report.Diff{Changes: []report.Change{change}, Warnings: warnings()}},
			"status":   {Status: &report.Status{App: app, Objects: objects(), Warnings: warnings()}},
			"check":    {Checked: objects()},
			"list":     {Apps: &[]report.App{app, {Unreadable: "OPTION"}}},
			"document": {Document: "their OPTION"},
		}
	}
	show := func(format Format, e Ending, reword func(string) string) string {
		var stdout, stderr bytes.Buffer
		getenv := func(key string) string { return map[string]string{"GITHUB_ACTIONS": "true"}[key] }
		d := New(Options{Format: format, Stdout: &stdout, Stderr: &stderr, Getenv: getenv, Reword: reword})
		event := report.Event{Type: report.StatusEvent, Object: web, State: status.Failed, Message: "OPTION", Troubles: troubles()}
		d.Event(event)
		d.Event(report.Event{Type: report.WarningEvent, Message: "OPTION"})
		if err := d.End(e); err != nil || event.Troubles[0].Remedy != "OPTION" {
			t.Errorf("got %v, and the run's own event became %v", err, event)
		}
		return stdout.String() + stderr.String()
	}
	for _, format := range []Format{Plain, JSON} {
		for name, ending := range endings() {
			before := show(format, endings()[name], nil)
			after := show(format, ending, strings.NewReplacer("OPTION", "FLAG").Replace)
			theirs := strings.Count(before, "their OPTION")
			ours := strings.Count(before, "OPTION") - theirs
			if strings.Count(after, "their OPTION") != theirs || strings.Count(after, "OPTION") != theirs || strings.Count(after, "FLAG") != ours {
				t.Errorf("%s as %s:\n%s\nbecame\n%s", name, format, before, after)
			}
		}
	}
}

func TestAProjectsOwnMessagesAreReworded(t *testing.T) {
	warnings := func() []report.Warning { return []report.Warning{{Message: "OPTION"}} }
	place := project.Place{App: "shop"}
	for name, ending := range map[string]Ending{
		"run":    {ProjectRun: &project.Result{Warnings: warnings(), Apps: []project.AppResult{{Place: place, Message: "OPTION"}}}},
		"diff":   EndingOfDiffs([]project.AppDiff{{Place: place, Diff: &report.Diff{Warnings: warnings()}}}),
		"status": {AppStatuses: []project.AppStatus{{Place: place, Message: "OPTION"}}},
	} {
		var out bytes.Buffer
		getenv := func(string) string { return "" }
		d := New(Options{Format: JSON, Stdout: &out, Stderr: io.Discard, Getenv: getenv, Reword: strings.NewReplacer("OPTION", "FLAG").Replace})
		d.ShowProject(&project.Project{Name: "platform"}, nil)
		if err := d.End(ending); err != nil || strings.Contains(out.String(), "OPTION") || !strings.Contains(out.String(), "FLAG") {
			t.Errorf("%s: got %v, and\n%s", name, err, &out)
		}
	}
}
