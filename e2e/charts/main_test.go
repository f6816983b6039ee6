// Package charts_test deploys charts, kustomizations and manifests as people save them.
package charts_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/e2e/internal/scenario"
	"github.com/settle/settle/source"
	"github.com/settle/settle/source/helm"
)

func TestMain(m *testing.M) { scenario.Main(m) }

const chartYAML = "{apiVersion: v2, name: demo, version: 1.0.0}"

// files maps paths to contents.
type files map[string]string

// templates returns a chart's files, with the documents in one template.
func templates(documents ...string) files {
	return files{"templates/all.yaml": strings.Join(documents, "\n---\n")}
}

// chart adds a Chart.yaml, and takes values as --set does.
func (f files) chart(set ...string) source.Source {
	fsys := fstest.MapFS{"Chart.yaml": {Data: []byte(chartYAML)}}
	for name, content := range f {
		fsys[name] = &fstest.MapFile{Data: []byte(content)}
	}
	return helm.NewFS(fsys, "demo", helm.Options{Set: set})
}

func (f files) onDisk(t *testing.T) (dir string) {
	t.Helper()
	dir = t.TempDir()
	for name, content := range f {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// settings is a template for a ConfigMap that holds the value v.
var settings = scenario.ConfigMap("settings", "{{ .Values.v }}")

func wantField(t *testing.T, s *scenario.Scenario, ref, want string, path ...string) {
	t.Helper()
	object := s.Get(ref)
	if object == nil {
		t.Fatalf("%s does not exist", ref)
	}
	if got, _, _ := unstructured.NestedFieldNoCopy(object.Object, path...); fmt.Sprint(got) != want {
		t.Fatalf("%s has %s = %v, want %s", ref, strings.Join(path, "."), got, want)
	}
}

func wantValue(t *testing.T, s *scenario.Scenario, configMap, want string) {
	t.Helper()
	wantField(t, s, "ConfigMap/"+configMap, want, "data", "value")
}

func wantAbsent(t *testing.T, s *scenario.Scenario, refs ...string) {
	t.Helper()
	for _, ref := range refs {
		if s.Get(ref) != nil {
			t.Fatalf("%s exists", ref)
		}
	}
}
