// Package plans_test runs plans built in Go, and KUDO packages.
package plans_test

import (
	"strings"
	"testing"
	"testing/fstest"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle"
	"github.com/settle/settle/e2e/internal/scenario"
	"github.com/settle/settle/report"
	"github.com/settle/settle/source"
	"github.com/settle/settle/source/kudo"
)

func TestMain(m *testing.M) { scenario.Main(m) }

// files maps the paths of a package to their contents.
type files map[string]string

func (f files) with(options kudo.Options) source.Source {
	fsys := fstest.MapFS{"params.yaml": {Data: []byte("parameters: []")}}
	for name, content := range f {
		fsys[name] = &fstest.MapFile{Data: []byte(content)}
	}
	return kudo.New(fsys, "package", options)
}

// given takes parameters as -p does.
func (f files) given(parameters ...string) source.Source {
	return f.with(kudo.Options{Parameters: parameters})
}

// serial is a plan in YAML, whose one phase "main" has a step for each task, of the task's name.
func serial(tasks ...string) string {
	var steps []string
	for _, task := range tasks {
		steps = append(steps, "{name: "+task+", tasks: ["+task+"]}")
	}
	return "{phases: [{name: main, strategy: serial, steps: [" + strings.Join(steps, ", ") + "]}]}"
}

// ran asserts that the run settled by this plan, or by none if the name is empty.
func ran(t *testing.T, run *scenario.Run, name string) *scenario.Run {
	t.Helper()
	var got string
	if steps := run.Settles().Result.Steps; len(steps) > 0 {
		got = steps[0].Path[0]
	}
	if got != name {
		t.Fatalf("plan %q ran, want %q\n%s", got, name, run)
	}
	return run
}

func statusOf(t *testing.T, s *scenario.Scenario) *report.Status {
	t.Helper()
	status, err := s.Settle.Status(t.Context(), settle.StatusOptions{App: scenario.App})
	if err != nil {
		t.Fatal(err)
	}
	return status
}

// tree reads "deploy=COMPLETE main=COMPLETE first=COMPLETE".
func tree(steps []report.Step) string {
	var words []string
	for _, step := range steps {
		words = append(words, step.Path[len(step.Path)-1]+"="+string(step.Status))
	}
	return strings.Join(words, " ")
}

func wantStatus(t *testing.T, s *scenario.Scenario, outcome report.Outcome, steps string) {
	t.Helper()
	if status := statusOf(t, s); status.Outcome != outcome || tree(status.App.Run.Steps) != steps {
		t.Fatalf("status is %s: %s\nwant %s: %s\n%+v", status.Outcome, tree(status.App.Run.Steps), outcome, steps, status)
	}
}

func field(t *testing.T, s *scenario.Scenario, ref string, path ...string) string {
	t.Helper()
	object := s.Get(ref)
	if object == nil {
		t.Fatalf("%s does not exist", ref)
	}
	value, _, _ := unstructured.NestedString(object.Object, path...)
	return value
}

func wantValue(t *testing.T, s *scenario.Scenario, configMap, want string) {
	t.Helper()
	if got := field(t, s, "ConfigMap/"+configMap, "data", "value"); got != want {
		t.Fatalf("ConfigMap %s holds %q, want %q", configMap, got, want)
	}
}

func wantAbsent(t *testing.T, s *scenario.Scenario, refs ...string) {
	t.Helper()
	for _, ref := range refs {
		if s.Get(ref) != nil {
			t.Fatalf("%s exists", ref)
		}
	}
}
