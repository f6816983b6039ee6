package kudo_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/source"
	"github.com/settle/settle/source/kudo"
)

func deployment(volumes string) string {
	return "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: a}\nspec:\n  template:\n    spec:\n      volumes: [" + volumes + "]\n"
}

func hashOf(t *testing.T, in source.Input) string {
	t.Helper()
	hash, _ := valueAt(applied(t, in.Plan, "Deployment"), "spec", "template", "metadata", "annotations", "kudo.dev/dependencies-hash").(string)
	if hash == "" {
		t.Fatal("the pod template has no hash")
	}
	return hash
}

var configured = files{
	"operator.yaml": `name: db
operatorVersion: 1.0.0
tasks:
- {name: config, kind: Apply, spec: {resources: [config.yaml]}}
- {name: app, kind: Apply, spec: {resources: [app.yaml, app.yaml]}}
plans:
  deploy: ` + oneStep("app, config") + "\n  update: " + oneStep("config, app") + "\n  restart: " + oneStep("app"),
	"params.yaml": "parameters: [{name: PASSWORD, default: weak}, {name: LABEL, default: a}, {name: SKIPPED, default: a}]",
	"templates/config.yaml": `apiVersion: v1
kind: Secret
metadata: {name: own, labels: {label: {{ .Params.LABEL }} }}
stringData: {password: {{ .Params.PASSWORD }} }
---
apiVersion: v1
kind: ConfigMap
metadata: {name: skipped, annotations: {kudo.dev/skip-hash-calculation: ""}}
data: {x: {{ .Params.SKIPPED }} }`,
	"templates/app.yaml": deployment("{name: a, secret: {secretName: own}}, {name: b, configMap: {name: skipped}}") +
		"      imagePullSecrets: [{name: foreign}]",
}

func TestHashFollowsConfiguration(t *testing.T) {
	var a app
	last := hashOf(t, a.apply(t, configured, with()))
	if diff := cmp.Diff([]string{"Secret/foreign"}, a.gets); diff != "" {
		t.Errorf("requests:\n%s", diff)
	}
	expect := func(what string, o kudo.Options, changes bool) {
		t.Helper()
		hash := hashOf(t, a.apply(t, configured, o))
		if (hash != last) != changes {
			t.Errorf("%s: the hash went from %s to %s", what, last, hash)
		}
		last = hash
	}
	expect("tasks in another order", kudo.Options{Plan: "update"}, false)
	expect("a plan without the configuration", kudo.Options{Plan: "restart"}, false)
	expect("a label", with("LABEL=b"), false)
	expect("a skipped ConfigMap", with("SKIPPED=b"), false)
	expect("a value", with("PASSWORD=other"), true)
	expect("a value that is not applied yet", kudo.Options{Plan: "restart", Parameters: []string{"PASSWORD=third"}}, false)
	expect("that value, once applied", with(), true)

	foreign := &unstructured.Unstructured{Object: map[string]any{"kind": "Secret", "data": map[string]any{"x": "YQ=="}}}
	a.live = map[string]*unstructured.Unstructured{"Secret/foreign": foreign}
	expect("someone else's Secret", kudo.Options{Plan: "restart"}, true)
	foreign.SetResourceVersion("9")
	expect("its metadata", kudo.Options{Plan: "restart"}, false)
}

func TestHashIsSaltedInACluster(t *testing.T) {
	first, second := new(app).apply(t, configured, with()), new(app).apply(t, configured, with())
	if hashOf(t, first) == hashOf(t, second) {
		t.Error("two apps with one password have one hash")
	}
}

func TestOfflineHashIsFixed(t *testing.T) {
	for _, name := range []string{"", "update", "restart"} {
		in, err := offline(configured, kudo.Options{Plan: name})
		if err != nil {
			t.Fatal(err)
		}
		// A change to how the hash is made restarts the pods of every app.
		if got, want := hashOf(t, in), "76631043391fcc0c63ef85819dd765c6"; got != want {
			t.Errorf("plan %q: got %s, want %s", name, got, want)
		}
	}
}
