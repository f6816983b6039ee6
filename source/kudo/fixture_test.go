package kudo_test

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"

	"github.com/settle/settle/manifest"
	"github.com/settle/settle/plan"
	"github.com/settle/settle/source"
	"github.com/settle/settle/source/kudo"
)

// files is a package, by path.
type files map[string]string

func (f files) fs() fstest.MapFS {
	fsys := fstest.MapFS{}
	for name, text := range f {
		fsys[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return fsys
}

// edit returns a copy with pairs of old and new text replaced in one file.
func (f files) edit(name string, pairs ...string) files {
	out := maps.Clone(f)
	out[name] = strings.NewReplacer(pairs...).Replace(f[name])
	if out[name] == f[name] {
		panic("the edit changes nothing in " + name)
	}
	return out
}

func (f files) write(t *testing.T, dir string) string {
	t.Helper()
	if err := os.CopyFS(dir, f.fs()); err != nil {
		t.Fatal(err)
	}
	return dir
}

func tempFile(t *testing.T, text string) string {
	t.Helper()
	return filepath.Join(files{"values.yaml": text}.write(t, t.TempDir()), "values.yaml")
}

// oneStep is the YAML of a plan that runs these tasks.
func oneStep(tasks string) string {
	return "{phases: [{name: main, steps: [{name: all, tasks: [" + tasks + "]}]}]}"
}

// single is a package that applies one template.
func single(parameters, template string) files {
	return files{
		"operator.yaml":    "name: db\noperatorVersion: 1.0.0\nappVersion: 5.10\ntasks:\n- {name: app, kind: Apply, spec: {resources: [a.yaml]}}\nplans:\n  deploy: " + oneStep("app") + "\n",
		"params.yaml":      "parameters:\n" + parameters,
		"templates/a.yaml": template,
	}
}

const configMap = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\ndata:\n"

// app carries what one run leaves to the next, as the record does.
type app struct {
	past source.Past
	live map[string]*unstructured.Unstructured
	gets []string
}

func (a *app) Past(context.Context) (source.Past, error) { return a.past, nil }
func (*app) Version(context.Context) (string, error)     { return "v1.34.3-eks-1", nil }
func (*app) Config() *rest.Config                        { return nil }

func (*app) Kinds(context.Context) ([]schema.GroupVersionKind, error) {
	return nil, errors.ErrUnsupported
}

func (*app) List(context.Context, schema.GroupVersionKind, string) ([]*unstructured.Unstructured, error) {
	return nil, errors.ErrUnsupported
}

func (a *app) Get(_ context.Context, kind schema.GroupVersionKind, _, name string) (*unstructured.Unstructured, error) {
	a.gets = append(a.gets, kind.Kind+"/"+name)
	return a.live[kind.Kind+"/"+name], nil
}

func (a *app) render(f files, o kudo.Options) (source.Input, error) {
	return kudo.New(f.fs(), "pkg", o).Render(context.Background(), source.Target{App: "one", Namespace: "prod", Cluster: a})
}

func (a *app) record(in source.Input, succeeded bool) {
	a.past = source.Past{Revision: a.past.Revision + 1, Installed: a.past.Installed || succeeded, Memory: in.Memory}
	if !succeeded {
		a.past.UnfinishedPlan = in.Plan.Name
	}
}

// apply renders a run that then succeeds.
func (a *app) apply(t *testing.T, f files, o kudo.Options) source.Input {
	t.Helper()
	in, err := a.render(f, o)
	if err != nil {
		t.Fatal(err)
	}
	a.record(in, true)
	return in
}

func with(parameters ...string) kudo.Options { return kudo.Options{Parameters: parameters} }

func offline(f files, o kudo.Options) (source.Input, error) {
	return kudo.New(f.fs(), "pkg", o).Render(context.Background(), source.Target{})
}

func tasksIn(p *plan.Plan) (tasks []plan.Task) {
	if p == nil {
		return nil
	}
	for _, phase := range p.Phases {
		for _, step := range phase.Steps {
			for _, task := range step.Tasks {
				tasks = append(append(tasks, task), tasksIn(task.Plan)...)
			}
		}
	}
	return tasks
}

// applied returns the first object of a kind that a plan applies.
func applied(t *testing.T, p *plan.Plan, kind string) manifest.Object {
	t.Helper()
	for _, task := range tasksIn(p) {
		for _, object := range task.Apply {
			if object.GetKind() == kind {
				return object
			}
		}
	}
	t.Fatalf("the plan %q applies no %s", p.Name, kind)
	return manifest.Object{}
}

func valueAt(object manifest.Object, path ...string) any {
	value, _, _ := unstructured.NestedFieldNoCopy(object.Object, path...)
	return value
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("got no error, want %q", parts)
	}
	wantText(t, err.Error(), parts...)
}

func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("missing %q in:\n%s", part, text)
		}
	}
}
