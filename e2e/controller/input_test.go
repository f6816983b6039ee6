package controller_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/settle/settle"
	"github.com/settle/settle/e2e/internal/controllertest"
	"github.com/settle/settle/e2e/internal/scenario"
	"github.com/settle/settle/internal/controller/api/v1alpha1"
)

func TestEveryPartOfTheInputIsWatched(t *testing.T) {
	s := started(t)
	s.CreateApp(app, "values: {c: inline}, valuesFrom: [{kind: ConfigMap, name: plain}, {kind: Secret, name: hidden, key: mine}]")
	s.AwaitSaying(app, v1alpha1.Reconciling, "ConfigMap plain does not exist")
	s.Create(`{apiVersion: v1, kind: ConfigMap, metadata: {name: plain}, data: {values.yaml: "{a: first, b: first, c: first}"}}`)
	s.Create(`{apiVersion: v1, kind: Secret, metadata: {name: hidden}}`)
	s.AwaitSaying(app, v1alpha1.Reconciling, `Secret hidden has no key "mine"`)
	s.Patch("Secret/hidden", `stringData: {mine: "{b: second, c: second}"}`)
	s.AwaitSaying(app, v1alpha1.Reconciling, "ConfigMap app-source does not exist")

	revision := 0
	expect := func(want string) {
		t.Helper()
		revision++
		s.AwaitReady(app, revision)
		if got := valueOf(s, "settings"); got != want {
			t.Errorf("revision %d has %q, want %q", revision, got, want)
		}
	}
	s.SetChart(app, scenario.ConfigMap("settings", "{{ .Values.a }} {{ .Values.b }} {{ .Values.c }}"))
	expect("first second inline")
	s.Patch("ConfigMap/plain", `data: {values.yaml: "a: changed"}`)
	expect("changed second inline")
	s.Patch("Secret/hidden", `stringData: {mine: "b: rotated"}`)
	expect("changed rotated inline")
	s.Patch(appRef, "spec: {values: {c: edited}}")
	expect("changed rotated edited")
}

func TestItRendersOnlyForANewInputOrARequest(t *testing.T) {
	s := controllertest.New(t)
	controller := s.StartController()
	s.SetChart(app, scenario.ConfigMap("settings", "{{ randAlphaNum 20 }}"))
	s.CreateApp(app, "")
	s.AwaitReady(app, 1)
	first := valueOf(s, "settings")

	s.Patch("ConfigMap/app-source", "metadata: {labels: {team: shop}}")
	lookAgain(s)
	controller.Kill()
	s.StartController()
	s.Patch("ConfigMap/settings", "data: {value: drifted}")
	s.Eventually(func() bool { return valueOf(s, "settings") != "drifted" })
	s.AwaitReady(app, 1)
	if valueOf(s, "settings") != first {
		t.Fatal("the chart was rendered again")
	}

	ask(s, "2026-01-01T00:00:00Z")
	if asked := s.AwaitReady(app, 2); asked.LastHandledRequest != "2026-01-01T00:00:00Z" {
		t.Errorf("the request is echoed as %q", asked.LastHandledRequest)
	}
}

func TestASecretsValuesAreShownNowhere(t *testing.T) {
	const password = "correct-horse-battery"
	s := controllertest.New(t)
	controller := s.StartController()
	s.Create(`{apiVersion: v1, kind: Secret, metadata: {name: hidden}, stringData: {values.yaml: "password: ` + password + `"}}`)
	s.SetChart(app, `{{ fail (print "cannot use " .Values.password) }}`)
	s.CreateApp(app, "showLogs: true, valuesFrom: [{kind: Secret, name: hidden}]")
	shown := []any{s.AwaitSaying(app, v1alpha1.Stalled, "cannot use")}

	s.SetChart(app, "{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {type: {{ .Values.password }}, ports: [{port: 80}]}}")
	shown = append(shown, s.AwaitSaying(app, v1alpha1.Stalled, "Unsupported value"), s.AwaitEvent(app, "Unsupported value"))
	stored, err := s.Settle.Get(t.Context(), settle.GetOptions{App: app})
	if err != nil {
		t.Fatal(err)
	}
	all, _ := json.Marshal(append(shown, s.Events(), stored.Values, controller.Log()))
	if strings.Contains(string(all), password) {
		t.Errorf("the password is shown in %s", all)
	}
}

func TestNeedsOrderDeploysAndDeletions(t *testing.T) {
	s := started(t)
	s.SetSource("api", manifests(scenario.ConfigMap("api", "1"), scenario.Annotated(scenario.Job("drain", "slow"), "helm.sh/hook", "pre-delete")))
	s.CreateApp("api", "needs: [db], deletionPolicy: Delete")
	s.AwaitSaying("api", v1alpha1.Reconciling, "App db, which does not exist")

	s.SetSource("db", manifests(scenario.Job("seed", "fail")))
	s.CreateApp("db", "deletionPolicy: Delete")
	if waiting := s.AwaitSaying("api", v1alpha1.Reconciling, "exit code 3"); isStalled(waiting) || s.Get("ConfigMap/api") != nil {
		t.Errorf("api has not waited: %+v", waiting)
	}
	s.SetSource("db", manifests(scenario.ConfigMap("db", "1")))
	s.AwaitReady("api", 1)

	s.Delete("App.settle.dev/api")
	s.Delete("App.settle.dev/db")
	s.Eventually(func() bool { return s.Get("ConfigMap/db") == nil })
	if s.Get("ConfigMap/api") != nil {
		t.Error("db was deleted before api")
	}
	s.Eventually(func() bool { return s.App("db") == nil })
}

func TestOneChangeReachesANeedFirst(t *testing.T) {
	s := started(t)
	s.Create(`{apiVersion: v1, kind: ConfigMap, metadata: {name: common}, data: {values.yaml: "tag: v1"}}`)
	const common = "valuesFrom: [{kind: ConfigMap, name: common}]"
	s.SetChart("db", scenario.Deployment("db", "{{ .Values.tag }}"))
	s.SetChart("api", scenario.ConfigMap("api", "{{ .Values.tag }}"))
	s.CreateApp("db", common)
	s.CreateApp("api", common+", needs: [db]")
	s.AwaitReady("api", 1)

	s.Patch("ConfigMap/common", `data: {values.yaml: "tag: slow"}`)
	s.Eventually(func() bool { return valueOf(s, "api") == "slow" })
	if db := s.App("db").Status; db.Applied.Revision != 2 {
		t.Errorf("api was deployed while db was %+v", db)
	}
}

func TestAppsThatNeedEachOtherStall(t *testing.T) {
	s := started(t)
	for name, need := range map[string]string{"a": "b", "b": "a"} {
		s.SetSource(name, manifests(scenario.ConfigMap(name, "1")))
		s.CreateApp(name, "needs: ["+need+"]")
	}
	s.AwaitSaying("a", v1alpha1.Stalled, "a -> b -> a")
	s.Patch("App.settle.dev/b", "spec: {needs: null}")
	s.AwaitReady("a", 1)
}
