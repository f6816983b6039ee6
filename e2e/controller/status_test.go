package controller_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/settle/settle"
	"github.com/settle/settle/e2e/internal/controllertest"
	"github.com/settle/settle/e2e/internal/scenario"
	"github.com/settle/settle/internal/controller/api/v1alpha1"
	"github.com/settle/settle/report"
	"github.com/settle/settle/status"
)

func TestAnAppIsAnOrdinaryApp(t *testing.T) {
	s := deployed(t, "", scenario.Deployment("web", "v1"), scenario.ConfigMap("old", "1"))
	s.SetSource(app, manifests(scenario.Deployment("web", "v2")))
	now := s.AwaitReady(app, 2)

	if len(now.Conditions) != 1 || now.Attempted.Revision != now.Applied || now.Progress != (v1alpha1.Progress{Done: 2, Total: 2}) {
		t.Errorf("the status is %+v", now)
	}
	if s.Get("ConfigMap/old") != nil {
		t.Error("the App is Ready before its prune")
	}
	s.AwaitEvent(app, "revision 2 has settled")
	found, err := s.Settle.Status(t.Context(), settle.StatusOptions{App: app})
	if err != nil || found.Outcome != report.Settled || !strings.HasSuffix(found.App.Run.User, ":"+controllertest.Account) {
		t.Errorf("settle status gives %+v, %v", found, err)
	}
	first, err := s.Settle.Get(t.Context(), settle.GetOptions{App: app, Revision: 1})
	if err != nil || len(first.Objects) != 2 {
		t.Errorf("settle get gives %+v, %v", first, err)
	}
}

func TestTroubleShowsBeforeTheRunEndsAndNewInputCancelsIt(t *testing.T) {
	s := deployed(t, "rollbackOnFailure: true", scenario.Deployment("web", "v1"))
	s.SetSource(app, manifests(scenario.Deployment("web", "missing")))

	seen := s.AwaitSaying(app, v1alpha1.Reconciling, "example/app:missing")
	ready := readyOf(seen)
	if ready.Status != metav1.ConditionUnknown || len(seen.Failures) != 1 || string(seen.Failures[0].Cause) != ready.Reason {
		t.Errorf("the status is %+v", seen)
	}
	if event := s.AwaitEvent(app, "example/app:missing"); event.Type != corev1.EventTypeWarning {
		t.Errorf("the Event is %+v", event)
	}
	if row := printedRow(t, s); !strings.Contains(row, "example/app:missing") {
		t.Errorf("kubectl get shows %s", row)
	}

	s.SetSource(app, manifests(scenario.Deployment("web", "v2")))
	s.AwaitReady(app, 3)
	history, err := s.Settle.History(t.Context(), settle.HistoryOptions{App: app, Revision: 2})
	if err != nil || history[0].Outcome != report.Interrupted {
		t.Errorf("the run that was stuck ended as %+v, %v", history, err)
	}
}

// printedRow returns the App's cells as the server prints them for kubectl.
func printedRow(t *testing.T, s *controllertest.Scenario) string {
	t.Helper()
	data, err := s.Client.Discovery().RESTClient().Get().AbsPath("/apis/settle.dev/v1alpha1/namespaces", s.Namespace, "apps", app).
		SetHeader("Accept", "application/json;as=Table;v=v1;g=meta.k8s.io").Param("includeObject", "None").DoRaw(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestLogLinesAreShownOnlyOnRequest(t *testing.T) {
	const line = "connection refused"
	s := controllertest.New(t)
	controller := s.StartController()
	s.SetSource(app, manifests(scenario.Job("seed", "fail")))
	s.CreateApp(app, "")
	failed := s.AwaitSaying(app, v1alpha1.Stalled, "exit code 3")
	s.AwaitEvent(app, "exit code 3")
	shown, _ := json.Marshal([]any{failed, s.Events(), controller.Log()})
	if strings.Contains(string(shown), line) {
		t.Errorf("a log line is shown unasked: %s", shown)
	}

	s.Patch(appRef, "spec: {showLogs: true}")
	logs := s.AwaitSaying(app, v1alpha1.Stalled, "exit code 3").Failures[0].Logs
	if !slices.ContainsFunc(logs, func(l string) bool { return strings.Contains(l, line) }) {
		t.Errorf("the logs are %q", logs)
	}
}

func TestSettleWaitJudgesTheCurrentInput(t *testing.T) {
	s := controllertest.New(t)
	wait := func() *scenario.Run {
		return s.StartWait(settle.WaitOptions{Names: []string{"apps.settle.dev/" + app}})
	}
	isWaiting := func(e settle.Event) bool { return e.State == status.Progressing }
	s.SetSource(app, manifests(scenario.ConfigMap("settings", "1")))
	s.CreateApp(app, "")

	unseen := wait().Sees(isWaiting)
	controller := s.StartController()
	unseen.Settles()

	// While no controller runs, the status goes on saying Ready of the earlier input.
	controller.Stop()
	s.SetSource(app, manifests(scenario.Job("seed", "fail")))
	unread := wait().Says(`to read ConfigMap "app-source"`)
	controller = s.StartController()
	unread.Ends(report.Failed, "exit code 3")

	controller.Stop()
	s.SetSource("other", manifests(scenario.ConfigMap("settings", "2")))
	s.Patch(appRef, "spec: {source: {configMapRef: {name: other-source}}}")
	changed := wait().Sees(isWaiting)
	s.StartController()
	changed.Settles()
	if valueOf(s, "settings") != "2" {
		t.Error("the wait ended before the new input was deployed")
	}
}

func TestSettleDeploysAnAppWithItsSourceAndGivesItsVerdict(t *testing.T) {
	s := started(t)
	outer := s.With(func(o *settle.ApplyOptions) { o.App = "outer" })
	apply := func(document string) *scenario.Run {
		return outer.Apply(
			fmt.Sprintf(`{apiVersion: settle.dev/v1alpha1, kind: App, metadata: {name: app, labels: {settle.dev/shard: %s}},
  spec: {serviceAccountName: deployer, source: {configMapRef: {name: source}}}}`, s.Namespace),
			fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: source}, data: {app.yaml: %q}}", document))
	}
	for _, value := range []string{"1", "2"} {
		apply(scenario.ConfigMap("settings", value)).Settles()
		if valueOf(s, "settings") != value {
			t.Fatalf("the apply ended before value %s was deployed", value)
		}
	}
	apply(scenario.Job("seed", "fail")).Ends(report.Failed, "exit code 3")
	apply(scenario.ConfigMap("settings", "3")).Settles()
}

func TestTheServerRefusesASpecThatCannotWork(t *testing.T) {
	s := controllertest.New(t)
	s.CreateApp(app, "")
	apps := s.Dynamic.Resource(v1alpha1.GroupVersion.WithResource("apps")).Namespace(s.Namespace)
	for spec, words := range map[string]string{
		`{"serviceAccountName": null}`:                                          "Required",
		`{"serviceAccountName": "other:admin"}`:                                 "should match",
		`{"source": {"url": "https://example.test/app.tgz"}}`:                   "exactly one",
		`{"source": {"version": "1.0.0"}}`:                                      "go with url",
		`{"source": {"configMapRef": null, "url": "file:///etc/passwd"}}`:       "should match",
		`{"source": {"configMapRef": null, "url": "https://a:b@example.test"}}`: "should match",
		`{"interval": "soon"}`:                                                  "such as 10m",
		`{"timeout": "0s"}`:                                                     "such as 10m",
		`{"needs": ["other/db"]}`:                                               "should match",
	} {
		_, err := apps.Patch(t.Context(), app, "application/merge-patch+json", []byte(`{"spec":`+spec+`}`), metav1.PatchOptions{})
		if err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("%s: got %v, want %q", spec, err, words)
		}
	}
}

func TestAStatusThatSomeoneElseWritesIsPutRight(t *testing.T) {
	s := deployed(t, "", scenario.ConfigMap("settings", "1"))
	s.SetStatus(appRef, "{conditions: null, applied: {revision: 9}}")
	s.AwaitReady(app, 1)
}

func TestEachTroubleHasItsOwnEvent(t *testing.T) {
	s := started(t)
	s.SetSource(app, manifests(scenario.Deployment("first", "missing"), scenario.Deployment("second", "missing")))
	s.CreateApp(app, "")
	s.AwaitEvent(app, "/first: ")
	s.AwaitEvent(app, "/second: ")
}
