package main

import (
	"os"
	"os/exec"
	"regexp"
	"testing"

	"github.com/settle/settle/internal/controller/render"
	"github.com/settle/settle/internal/sandbox"
)

// exampleCommand makes the test binary the example, which spares building it.
const exampleCommand = "example"

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && (os.Args[1] == exampleCommand || os.Args[1] == render.WorkerCommand) {
		main()
		return
	}
	m.Run()
}

func TestOneAppSettlesAndTheOtherSaysWhyEachTime(t *testing.T) {
	if testing.Short() {
		t.Skip("needs a cluster")
	}
	dir := t.TempDir()
	if _, err := sandbox.Up(t.Context(), sandbox.Options{Dir: dir, Ephemeral: true}); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := sandbox.Down(dir); err != nil {
			t.Error(err)
		}
	})
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	for run := 1; run <= 2; run++ {
		example := exec.CommandContext(t.Context(), self, exampleCommand)
		example.Dir = "../.."
		example.Env = append(os.Environ(), sandbox.EnvDir+"="+dir)
		output, err := example.CombinedOutput()
		if err != nil {
			t.Fatalf("run %d: %v\n%s", run, err, output)
		}
		for _, want := range []string{`web +True`, `checkout +False .*code 3`} {
			if !regexp.MustCompile(want).Match(output) {
				t.Errorf("run %d: no line matches %q in:\n%s", run, want, output)
			}
		}
	}
}
