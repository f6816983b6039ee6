package ui

import (
	"bytes"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/settle/settle/manifest"
	"github.com/settle/settle/report"
	"github.com/settle/settle/status"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func golden(t *testing.T, name, got string) {
	t.Helper()
	path := filepath.Join("testdata", name+".txt")
	if *update {
		if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(strings.ReplaceAll(string(want), "\r\n", "\n"), got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", path, diff)
	}
}

var (
	noon     = time.Date(2026, 1, 2, 12, 0, 0, 0, time.UTC)
	web      = manifest.Ref{Group: "apps", Kind: "Deployment", Namespace: "shop", Name: "web"}
	db       = manifest.Ref{Group: "apps", Kind: "StatefulSet", Namespace: "shop", Name: "db"}
	settings = manifest.Ref{Kind: "ConfigMap", Namespace: "shop", Name: "settings"}
	smoke    = manifest.Ref{Group: "batch", Kind: "Job", Namespace: "tests", Name: "smoke"}
	crashing = status.Trouble{
		Class: status.Suspect, Cause: status.CrashLoop, Message: `container "web" keeps crashing (exit code 3)`,
		Pod: "web-6d9f7c-x2k4q", Pods: 3, Container: "web",
	}
	steps = []report.Step{
		{Path: []string{"deploy"}, Status: report.StepInProgress},
		{Path: []string{"deploy", "data"}, Status: report.StepComplete},
		{Path: []string{"deploy", "data", "config"}, Status: report.StepComplete, Objects: []manifest.Ref{settings}},
		{Path: []string{"deploy", "data", "database"}, Status: report.StepComplete, Objects: []manifest.Ref{db}},
		{Path: []string{"deploy", "serve"}, Status: report.StepInProgress},
		{Path: []string{"deploy", "serve", "web"}, Status: report.StepInProgress, Objects: []manifest.Ref{web}},
		{Path: []string{"deploy", "serve", "test"}, Status: report.StepPending, Objects: []manifest.Ref{smoke}},
	}
)

func seconds(n float64) report.Duration { return report.Duration(n * float64(time.Second)) }

func verdict(ref manifest.Ref, state status.State, message string) report.Event {
	return report.Event{Time: noon, Type: report.StatusEvent, Object: ref, State: state, Message: message}
}

func applied(ref manifest.Ref, action report.Action) report.Event {
	return report.Event{Time: noon, Type: report.ApplyEvent, Object: ref, Action: action}
}

// rollout is a run up to the moment when web is seen to crash.
func rollout(steps ...report.Step) []report.Event {
	trouble := verdict(web, status.Progressing, "1 of 4 pods ready")
	trouble.Progress, trouble.Troubles = &status.Progress{Ready: 1, Total: 4, Old: 3}, []status.Trouble{crashing}
	return []report.Event{
		{Time: noon, Type: report.PlanEvent, Plan: &report.Plan{Operation: report.Apply, App: "shop", Namespace: "shop", Revision: 2, Objects: 4, Steps: steps}},
		verdict(settings, status.Pending, ""), verdict(db, status.Pending, ""), verdict(web, status.Pending, ""), verdict(smoke, status.Pending, ""),
		applied(settings, report.Created), verdict(settings, status.Ready, ""),
		applied(db, report.Unchanged), verdict(db, status.Progressing, "0 of 1 pods ready"), verdict(db, status.Ready, "1 of 1 pods ready"),
		applied(web, report.Configured), trouble, trouble,
		{Time: noon, Type: report.WarningEvent, Object: web, Message: "took spec.replicas from kubectl"},
	}
}

func failedRun() Ending {
	failure := &report.Failure{
		Object: web, Origin: manifest.Origin{File: "deploy/web.yaml", Line: 1}, Trouble: crashing, After: seconds(13),
		Progress: &status.Progress{Total: 3, Old: 3},
		Logs:     []string{"cannot open database: connection refused"},
		Command:  "kubectl -n shop logs web-6d9f7c-x2k4q -c web --previous",
	}
	return Ending{Outcome: report.Failed, ExitCode: 1, Err: failure, Run: &report.Result{
		Outcome: report.Failed, App: "shop", Namespace: "shop", Revision: 2, Took: seconds(14),
		Objects: []report.Object{
			{Object: settings, Action: report.Created, Verdict: status.Verdict{State: status.Ready}},
			{Object: web, Action: report.Configured, Verdict: status.Verdict{State: status.Failed}},
			{Object: smoke, Verdict: status.Verdict{State: status.Pending}},
		},
		Failures: []*report.Failure{failure}, NotStarted: []manifest.Ref{smoke}, RolledBackTo: 1,
		Warnings: []report.Warning{{Object: web, Message: "took spec.replicas from kubectl"}},
	}}
}

// shown returns standard output and standard error.
func shown(t *testing.T, format Format, env map[string]string, events []report.Event, e Ending) (string, string) {
	t.Helper()
	var stdout, stderr bytes.Buffer
	d := New(Options{Format: format, Stdout: &stdout, Stderr: &stderr, Getenv: func(key string) string { return env[key] }})
	d.board.started, d.now = noon, func() time.Time { return noon }
	if p, ok := d.progress.(*plain); ok {
		p.now = d.now
	}
	for _, event := range events {
		d.Event(event)
	}
	if err := d.End(e); err != nil {
		t.Fatal(err)
	}
	return stdout.String(), stderr.String()
}
