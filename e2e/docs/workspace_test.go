package docs_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/settle/settle/internal/testprogram"
)

const module = "github.com/settle/settle"

// builtPrograms are the packages of the programs that are built for the first page that runs them.
var builtPrograms = map[string]string{
	"settle":            module + "/cmd/settle",
	"settle-controller": module + "/cmd/settle-controller",
	"age-keygen":        "filippo.io/age/cmd/age-keygen",
}

// installedPrograms must be on PATH, or the pages that run them are skipped.
var installedPrograms = []string{"helm", "kubectl", "sops"}

// programs is a folder of the programs that have been built. It is safe for concurrent use.
type programs struct {
	dir   string
	build map[string]func() error
}

func newPrograms(t *testing.T) programs {
	p := programs{dir: t.TempDir(), build: map[string]func() error{}}
	for name, pkg := range builtPrograms {
		p.build[name] = sync.OnceValue(func() error {
			if output, err := exec.CommandContext(t.Context(), "go", "build", "-o", p.dir, pkg).CombinedOutput(); err != nil {
				return fmt.Errorf("building %s: %w\n%s", name, err, output)
			}
			return nil
		})
	}
	return p
}

// provide finds or builds each program that the steps run.
func (p programs) provide(t *testing.T, steps []step) {
	for _, name := range installedPrograms {
		if runs(steps, name) {
			testprogram.Find(t, name)
		}
	}
	for name, build := range p.build {
		if !runs(steps, name) {
			continue
		}
		if err := build(); err != nil {
			t.Fatal(err)
		}
	}
}

// runs reports whether a command starts with the program, or has it after a pipe or in a substitution.
func runs(steps []step, program string) bool {
	call := regexp.MustCompile(`(^|\| |\()` + program + ` `)
	for _, step := range steps {
		if call.MatchString(step.Command) {
			return true
		}
	}
	return false
}

// newClone returns a folder that has what the pages use of a clone: the examples, the controller's chart,
// and a module in which a Go program can import settle.
func newClone(t *testing.T) string {
	repository, err := filepath.Abs(root)
	if err != nil {
		t.Fatal(err)
	}
	goMod, modErr := os.ReadFile(filepath.Join(repository, "go.mod"))
	goSum, sumErr := os.ReadFile(filepath.Join(repository, "go.sum"))
	readersMod := strings.Replace(string(goMod), "module "+module, "module example.com/reader", 1) +
		fmt.Sprintf("require %s v0.0.0\nreplace %[1]s => %q\n", module, repository)

	clone := t.TempDir()
	err = errors.Join(modErr, sumErr,
		os.CopyFS(filepath.Join(clone, "examples"), os.DirFS(filepath.Join(repository, "examples"))),
		os.Symlink(filepath.Join(repository, "deploy"), filepath.Join(clone, "deploy")),
		os.WriteFile(filepath.Join(clone, "go.mod"), []byte(readersMod), 0o644),
		os.WriteFile(filepath.Join(clone, "go.sum"), goSum, 0o644),
	)
	if err != nil {
		t.Fatal(err)
	}
	return clone
}
