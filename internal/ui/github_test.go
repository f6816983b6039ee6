package ui

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/settle/settle/report"
	"github.com/settle/settle/status"
)

func inActions(t *testing.T) map[string]string {
	t.Helper()
	root := t.TempDir()
	t.Chdir(root)
	if err := os.WriteFile("web,1.yaml", nil, 0o600); err != nil {
		t.Fatal(err)
	}
	return map[string]string{"GITHUB_ACTIONS": "true", "GITHUB_WORKSPACE": root, "GITHUB_STEP_SUMMARY": filepath.Join(root, "summary.md")}
}

func TestAnnotationAndSummary(t *testing.T) {
	env, ending := inActions(t), failedRun()
	f := ending.Run.Failures[0]
	f.Origin.File, f.Logs, f.Command = "web,1.yaml", []string{"100% </pre><b>full"}, ""
	ending.Run.Notes = "the password is in here"
	stdout, _ := shown(t, Plain, env, rollout(), ending)
	want := `::error file=web%2C1.yaml,line=1,title=Deployment shop/web failed::Deployment shop/web failed after 13s: ` + crashing.Message +
		"%0Aweb,1.yaml:1 · 3 of 3 new pods, for example web-6d9f7c-x2k4q · 3 old pods are still serving%0A%0Alast log lines%0A  100%25 </pre><b>full\n"
	if !strings.Contains(stdout, "\n"+want) {
		t.Errorf("got\n%s\nwant a line\n%s", stdout, want)
	}
	written, err := os.ReadFile("summary.md")
	if got := string(written); err != nil || !strings.HasPrefix(got, "<h3>✗ settle apply shop: failed</h3>") ||
		!strings.Contains(got, "&lt;/pre&gt;&lt;b&gt;full") || strings.Contains(got, "password") {
		t.Errorf("the summary is %s, and the error %v", got, err)
	}
}

func TestClusterTextStaysText(t *testing.T) {
	const awkward = "::notice::one\n \u00a0::notice::two\r::notice::three ###[[group]four ##[group] \x1b[2J"
	for _, format := range []Format{Plain, Table, JSON} {
		ending := failedRun()
		f := ending.Run.Failures[0]
		f.Message, f.Remedy, f.Logs, f.Pod, ending.Run.Notes = awkward, awkward, []string{awkward}, awkward, awkward
		stdout, stderr := shown(t, format, inActions(t), append(rollout(), verdict(web, status.Failed, awkward),
			report.Event{Type: report.WarningEvent, Message: awkward}), ending)
		commands := 0
		for line := range strings.Lines(stdout + stderr) {
			if strings.HasPrefix(line, "::error ") {
				commands++
			} else if strings.HasPrefix(strings.TrimSpace(line), "::") || strings.Contains(line, "##[") {
				t.Errorf("%s: the runner would act on %q", format, line)
			}
			if strings.ContainsAny(line, "\x1b\r") {
				t.Errorf("%s: a terminal would act on %q", format, line)
			}
		}
		if commands != 1 {
			t.Errorf("%s: got %d annotations, want 1", format, commands)
		}
		if format != JSON {
			continue
		}
		var last report.Result
		for line := range strings.Lines(stdout) {
			if err := json.Unmarshal([]byte(line), &last); err != nil {
				t.Fatalf("%v: %s", err, line)
			}
		}
		if last.Notes != awkward {
			t.Errorf("JSON changed the text to %q", last.Notes)
		}
	}
}
