package kustomize

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/settle/settle/source"
)

// These are only matched, as a build that missed one would run git.
func TestAddressesOfRepositories(t *testing.T) {
	for name, want := range map[string]bool{
		"github.com/team/repo": true, "GitHub.com:team/repo": true, "gİthub.com/team/repo": true, "git@host.example:team/repo": true,
		"git@host.example/team/repo": true, "SSH://host.example/team/repo": true, "GIT::anything": true, "file:///repo": true,
		"../base": false, "./github.com/team/repo": false, "icon@2x.yaml": false, "apps/me@home/a.yaml": false,
	} {
		if got := repositories().MatchString(strings.ToLower(name)); got != want {
			t.Errorf("%s is taken for a repository: %t", name, got)
		}
	}
}

func TestNewFS(t *testing.T) {
	fsys := fstest.MapFS{
		"kustomization.yaml": {Data: []byte("{namePrefix: x-, resources: [a.yaml]}")},
		"a.yaml":             {Data: []byte("\n{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}")},
	}
	input, err := NewFS(fsys, "embedded").Render(t.Context(), source.Target{})
	if err != nil {
		t.Fatal(err)
	}
	if got := input.Objects[0].GetName() + " " + input.Objects[0].Origin.String(); got != "x-a embedded/a.yaml:2" {
		t.Errorf("got %s", got)
	}
	fsys["kustomization.yaml"].Data = []byte("resources: [../a.yaml]")
	if _, err := NewFS(fsys, "embedded").Render(t.Context(), source.Target{}); err == nil || !strings.Contains(err.Error(), "outside the source") {
		t.Errorf("got %v", err)
	}
}
