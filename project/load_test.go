package project_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/settle/settle"
	"github.com/settle/settle/manifest"
	"github.com/settle/settle/project"
	"github.com/settle/settle/source"
	"github.com/settle/settle/source/auto"
)

const platformFiles = `
-- project.yaml --
apiVersion: settle.dev/v1
kind: Project
name: platform
vars: {domain: example.test}
apps:
  db:
    source: charts/echo
    namespace: data
    createNamespace: true
    values: [values/db.yaml, {host: "db.${domain}"}]
  api:
    source: deploy/api
    needs: db
    timeout: 90s
environments:
  staging:
    contexts: [staging]
    apps: {db: {values: [{replicas: 1}]}}
  production:
    contexts: [{name: canary, id: abc}, [europe, america]]
    vars: {domain: example.com}
    apps: {db: {enabled: false}}
-- charts/echo/Chart.yaml --
{apiVersion: v2, name: echo, version: 1.0.0}
-- charts/echo/templates/values.yaml --
{apiVersion: v1, kind: ConfigMap, metadata: {name: values}, data: {values: {{ toJson .Values | quote }} }}
-- values/db.yaml --
{host: localhost, replicas: 3, size: 1Gi}
-- deploy/api/config.yaml --
{apiVersion: v1, kind: ConfigMap, metadata: {name: api}}
`

const fileHeader = "apiVersion: settle.dev/v1\nkind: Project\nname: p\n"

// writePlatform returns the path of the project's file.
func writePlatform(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	if err := txtar.Write(txtar.Parse([]byte(platformFiles)), dir); err != nil {
		t.Fatal(err)
	}
	return filepath.Join(dir, "project.yaml")
}

func TestLoadFillsInAnEnvironment(t *testing.T) {
	path := writePlatform(t)
	got, err := project.Load(t.Context(), path, project.LoadOptions{Environment: "production"})
	if err != nil {
		t.Fatal(err)
	}
	want := &project.Project{
		Name:        "platform",
		Environment: "production",
		Apps: []project.App{
			{Name: "db", Namespace: "data", CreateNamespace: true, Disabled: true, Origin: manifest.Origin{File: path, Line: 6}},
			{Name: "api", Timeout: 90 * time.Second, Origin: manifest.Origin{File: path, Line: 11}},
		},
		Waves: [][]project.Cluster{{{Context: "canary", ID: "abc"}}, {{Context: "europe"}, {Context: "america"}}},
	}
	if diff := cmp.Diff(want, got, cmpopts.IgnoreFields(project.App{}, "Source"), cmpopts.EquateEmpty(), cmpopts.IgnoreUnexported(project.App{})); diff != "" {
		t.Error(diff)
	}
}

func TestLoadedSourceStartsFromTheFile(t *testing.T) {
	p, err := project.Load(t.Context(), writePlatform(t), project.LoadOptions{Environment: "staging"})
	if err != nil {
		t.Fatal(err)
	}
	input, err := p.Apps[0].Source.Render(t.Context(), source.Target{App: "db", Namespace: "data"})
	if err != nil {
		t.Fatal(err)
	}
	want := map[string]any{"values": `{"host":"db.example.test","replicas":1,"size":"1Gi"}`}
	if diff := cmp.Diff(want, input.Objects[0].Object["data"]); diff != "" {
		t.Error(diff)
	}
}

func TestLoadRefuses(t *testing.T) {
	path := writePlatform(t)
	for name, want := range map[string]string{
		path:                             "set LoadOptions.Environment with one of: staging, production",
		path + ".missing":                "project.yaml.missing: ",
		"https://u:pw@127.0.0.1:1/p.yml": "https://127.0.0.1:1/p.yml: a project needs the files beside it",
	} {
		_, err := project.Load(t.Context(), name, project.LoadOptions{})
		if _, isPlaced := errors.AsType[*manifest.Error](err); !isPlaced || !errors.Is(err, settle.ErrRefused) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want a refusal with %q", name, err, want)
		}
	}
}

func TestSourceErrorsNameKeysAndHideTheEnvironment(t *testing.T) {
	path := writePlatform(t)
	getenv := func(name string) string { return map[string]string{"PRIVATE": "hunter2"}[name] }
	for app, want := range map[string]string{
		"{source: deploy/api, values: {a: 1}}":                   `"values" would have no effect, as no source is a Helm chart`,
		`{source: "charts/${env.PRIVATE}"}`:                      "${env.PRIVATE}: ",
		`{source: charts/echo, values: "${env.PRIVATE}.yaml"}`:   "${env.PRIVATE}.yaml: ",
		`{source: charts/echo, kubeVersion: "v${env.PRIVATE}"}`:  `"v${env.PRIVATE}" is not a Kubernetes version`,
		`{source: charts/echo, values: [{a: "${env.MISSING}"}]}`: "project.yaml:4: ${env.MISSING} is not set",
	} {
		p, err := project.Parse(path, []byte(fileHeader+"apps: {a: "+app+"}"), project.LoadOptions{Getenv: getenv, NoRender: true})
		if err != nil {
			t.Fatal(err)
		}
		_, err = p.Apps[0].Source.Render(t.Context(), source.Target{App: "a"})
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %q", app, err, want)
		}
	}
}

func TestOnlySecretLookingVariablesAreMaskedEverywhere(t *testing.T) {
	getenv := func(name string) string { return "value-of-" + name }
	file := fileHeader + `apps: {a: {source: charts/echo, values: {a: "${env.DB_PASSWORD}", b: "${env.TAG}"}}}`
	p, err := project.Parse(writePlatform(t), []byte(file), project.LoadOptions{Getenv: getenv})
	if err != nil {
		t.Fatal(err)
	}
	input, err := p.Apps[0].Source.Render(t.Context(), source.Target{App: "a"})
	if diff := cmp.Diff([]string{"value-of-DB_PASSWORD"}, input.Decrypted); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestRulesStartFromTheFile(t *testing.T) {
	path := writePlatform(t)
	file := []byte(fileHeader + "apps:\n  a: {source: x, rules: rules.yaml}\n  b: {source: x}\n")
	if _, err := project.Parse(path, file, project.LoadOptions{}); err == nil || !strings.Contains(err.Error(), `project.yaml:5: the rules of "a": `) {
		t.Errorf("with the file missing, got %v", err)
	}
	rules := "- {apiVersion: example.com/v1, kind: Widget, current: 'true'}\n"
	if err := os.WriteFile(filepath.Join(filepath.Dir(path), "rules.yaml"), []byte(rules), 0o600); err != nil {
		t.Fatal(err)
	}
	p, err := project.Parse(path, file, project.LoadOptions{})
	if err != nil {
		t.Fatal(err)
	}
	if p.Apps[0].Rules == nil || p.Apps[1].Rules != nil {
		t.Errorf("only a should have its own rules: %v", p.Apps)
	}
}

func TestProjectAmongManifestsIsRefused(t *testing.T) {
	path := writePlatform(t)
	deploy := filepath.Join(filepath.Dir(path), "deploy")
	if err := os.WriteFile(filepath.Join(deploy, "project.yaml"), []byte(fileHeader), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, names := range [][]string{{deploy}, {filepath.Join(deploy, "api"), path}} {
		_, err := auto.New(names, auto.Options{}).Render(t.Context(), source.Target{})
		if err == nil || !strings.Contains(err.Error(), "project.yaml:1: this is a project, not a Kubernetes object") {
			t.Errorf("%v: got %v", names, err)
		}
	}
}

func TestRewordingLosesNoFaultOfASource(t *testing.T) {
	path := writePlatform(t)
	const overlay = `
-- hunter2/kustomization.yaml --
helmCharts: [{name: strict}]
-- hunter2/charts/strict/Chart.yaml --
{apiVersion: v2, name: strict, version: 1.0.0}
-- hunter2/charts/strict/values.yaml --
{first: 1, second: 2}
-- hunter2/charts/strict/values.schema.json --
{"properties": {"first": {"type": "string"}, "second": {"type": "string"}}}
`
	if err := txtar.Write(txtar.Parse([]byte(overlay)), filepath.Dir(path)); err != nil {
		t.Fatal(err)
	}
	getenv := func(string) string { return "hunter2" }
	p, err := project.Parse(path, []byte(fileHeader+`apps: {a: {source: "${env.PRIVATE}"}}`), project.LoadOptions{Getenv: getenv})
	if err != nil {
		t.Fatal(err)
	}
	_, err = p.Apps[0].Source.Render(t.Context(), source.Target{App: "a"})
	for _, want := range []string{"helmCharts: ", ".Values.first", ".Values.second"} {
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
