package helm_test

import (
	"context"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/settle/settle/internal/archive/archivetest"
	"github.com/settle/settle/source"
	"github.com/settle/settle/source/helm"
)

type files = archivetest.Files

const (
	secret = "hunter2-hunter2"
	header = "apiVersion: v2\nname: demo\nversion: 1.0.0\n"
)

// chartOf returns a chart named demo.
func chartOf(f files) files { return files{"Chart.yaml": header}.With("", f) }

// saying returns a chart whose notes are this template.
func saying(template string) files { return chartOf(files{"templates/NOTES.txt": template}) }

func configMap(name string) string {
	return "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: " + name + "\n"
}

func render(t *testing.T, s source.Source, target source.Target) source.Input {
	t.Helper()
	input, err := s.Render(t.Context(), target)
	if err != nil {
		t.Fatal(err)
	}
	return input
}

func renderOffline(t *testing.T, chart files, o helm.Options) source.Input {
	t.Helper()
	return render(t, helm.New(chart.Write(t), o), source.Target{})
}

func refused(t *testing.T, s source.Source, wanted ...string) {
	t.Helper()
	_, err := s.Render(t.Context(), source.Target{})
	if err == nil {
		t.Fatalf("no error, want %q", wanted)
	}
	for _, want := range wanted {
		if !strings.Contains(err.Error(), want) {
			t.Errorf("the error lacks %q:\n%v", want, err)
		}
	}
	if strings.Contains(err.Error(), "hunter2") {
		t.Errorf("the error holds a value:\n%v", err)
	}
}

func names(input source.Input) []string {
	var all []string
	for _, object := range input.Objects {
		all = append(all, object.GetName())
	}
	return all
}

func same[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

// facts is what a run would tell a source about its cluster.
type facts struct {
	source.Cluster
	past    source.Past
	secrets []*unstructured.Unstructured
	denial  error
}

func (f facts) Past(context.Context) (source.Past, error) { return f.past, nil }

func (facts) Version(context.Context) (string, error) { return "v1.33.4-gke.1245000", nil }

func (facts) Kinds(context.Context) ([]schema.GroupVersionKind, error) {
	return []schema.GroupVersionKind{{Version: "v1", Kind: "Secret"}, {Group: "apps", Version: "v1", Kind: "Deployment"}}, nil
}

func (f facts) Get(_ context.Context, _ schema.GroupVersionKind, _, name string) (*unstructured.Unstructured, error) {
	for _, object := range f.secrets {
		if object.GetName() == name {
			return object, nil
		}
	}
	return nil, f.denial
}

func (f facts) List(context.Context, schema.GroupVersionKind, string) ([]*unstructured.Unstructured, error) {
	return f.secrets, f.denial
}
