package docs_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/settle/settle/internal/sandbox"
	"github.com/settle/settle/internal/text"
)

func TestCommandsWork(t *testing.T) {
	if testing.Short() {
		t.Skip("needs a cluster")
	}
	programs := newPrograms(t)
	for _, page := range readPages(t) {
		steps := page.steps()
		if len(steps) == 0 {
			if strings.HasPrefix(page.name, "docs/guides/") {
				t.Errorf("%s has no command to run", page.name)
			}
			continue
		}
		t.Run(strings.TrimSuffix(filepath.Base(page.name), ".md"), func(t *testing.T) {
			t.Parallel()
			programs.provide(t, steps)
			follow(t, steps, programs.dir)
		})
	}
}

// follow takes a page's steps on a sandbox of their own, and fails at the first that does not do what the page says.
func follow(t *testing.T, steps []step, programsDir string) {
	state := t.TempDir()
	box, err := sandbox.Up(t.Context(), sandbox.Options{Dir: state, Ephemeral: true})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = sandbox.Down(state) })
	// This sandbox is empty already, and unlike one that the page would start, it ends even if the test is killed.
	if strings.HasPrefix(steps[0].Command, "settle sandbox down") {
		steps = steps[1:]
	}

	results := t.TempDir()
	shell := exec.CommandContext(t.Context(), "bash", "-c", script(steps, results))
	shell.Dir = newClone(t)
	shell.Env = append(os.Environ(),
		"PATH="+programsDir+string(os.PathListSeparator)+os.Getenv("PATH"),
		sandbox.EnvDir+"="+state,
		"KUBECONFIG="+box.Kubeconfig(),
		"KUBECACHEDIR="+t.TempDir(),
		"GITHUB_ACTIONS=",
	)
	if output, err := shell.CombinedOutput(); err != nil {
		t.Fatalf("the shell failed: %v\n%s", err, output)
	}

	for i, step := range steps {
		if step.Command != "" {
			check(t, step, resultFile(results, i))
		}
	}
}

// script runs the steps in one shell, so that a variable or a background job outlasts its line.
// It keeps each command's output and exit code, and stops at an exit code that was not expected.
func script(steps []step, results string) string {
	var out strings.Builder
	out.WriteString("set -o pipefail\ntrap 'kill $(jobs -p) 2>/dev/null; wait' EXIT\n")
	for i, step := range steps {
		if step.File != "" {
			fmt.Fprintln(&out, text.Command("mkdir", "-p", filepath.Dir(step.File)))
			fmt.Fprintf(&out, "cat >%s <<'END OF FILE'\n%sEND OF FILE\n", text.Command(step.File), step.Content)
			continue
		}
		result := text.Command(resultFile(results, i))
		fmt.Fprintf(&out, "{ %s\n} >%s.output 2>&1\n", step.Command, result)
		fmt.Fprintf(&out, "exit_code=$?\nprintf %%d $exit_code >%s.code\n", result)
		fmt.Fprintf(&out, "test $exit_code = %d || exit 0\n", step.ExitCode)
	}
	return out.String()
}

func resultFile(results string, step int) string {
	return filepath.Join(results, strconv.Itoa(step))
}

func check(t *testing.T, step step, result string) {
	t.Helper()
	output, outputErr := os.ReadFile(result + ".output")
	code, codeErr := os.ReadFile(result + ".code")
	if err := errors.Join(outputErr, codeErr); err != nil {
		t.Fatalf("%s\ndid not end: %v", step.Command, err)
	}
	t.Logf("$ %s\n%s", step.Command, output)
	if string(code) != strconv.Itoa(step.ExitCode) {
		t.Fatalf("%s\nexited %s, want %d", step.Command, code, step.ExitCode)
	}
	if !strings.Contains(string(output), step.Shows) {
		t.Errorf("%s\ndid not show %q", step.Command, step.Shows)
	}
}
