package verdicts_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/settle/settle"
	"github.com/settle/settle/e2e/internal/scenario"
	"github.com/settle/settle/report"
	"github.com/settle/settle/status"
)

func TestSixtyConfigMapsTakeFewRequests(t *testing.T) {
	t.Parallel()
	for _, app := range []string{"", scenario.App} {
		t.Run("app="+app, func(t *testing.T) {
			s := scenario.New(t)
			s.Options.App = app
			proxy := s.Proxy()
			var documents []string
			for i := range 60 {
				documents = append(documents, scenario.ConfigMap(fmt.Sprint("c", i), "x"))
			}
			run := s.As(proxy.Config).Apply(documents...).Settles()
			// Renewals of the lock and notes of progress go by the clock, so a slow machine makes more of them.
			allowed := 74
			if app != "" {
				allowed += 2 * int(time.Duration(run.Result.Took)/time.Second)
			}
			if requests := proxy.Requests(); len(requests) > allowed || len(requests.Discovery()) > 4 {
				t.Errorf("%d requests, %d for discovery:\n%s", len(requests), len(requests.Discovery()), requests)
			}
			t.Logf("%d requests, %d for discovery", len(proxy.Requests()), len(proxy.Requests().Discovery()))
			ready := slices.DeleteFunc(run.Result.Objects, func(o report.Object) bool { return o.State != status.Ready })
			if len(ready) != 60 {
				t.Errorf("%d are ready", len(ready))
			}
		})
	}
}

func TestEveryObjectIsPendingBeforeTheFirstWrite(t *testing.T) {
	s := scenario.New(t)
	proxy, pending := s.Proxy(), 0
	objects := s.Parse(scenario.ConfigMap("a", "x"), scenario.Secret("b", "hidden"), scenario.Deployment("web", "1"))
	_, err := s.As(proxy.Config).Settle.Apply(t.Context(), objects, settle.ApplyOptions{OnEvent: func(e settle.Event) {
		if e.State == status.Pending && len(proxy.Requests().Writes()) == 0 {
			pending++
		}
	}})
	if err != nil || pending != len(objects) {
		t.Fatalf("%d objects were pending in time; error %v", pending, err)
	}
}

func TestOwnRuleJudgesTheApplyResponse(t *testing.T) {
	s := scenario.New(t)
	s.Options.App = ""
	proxy := s.Proxy()
	rule := settle.WithRule(schema.GroupKind{Group: "apps", Kind: "Deployment"}, func(subject status.Subject) status.Verdict {
		return status.Verdict{State: status.Ready, Message: string(subject.Object.GetUID())}
	})
	s.As(proxy.Config, rule).Apply(scenario.Deployment("web", "unready")).Settles().Says(string(s.Get("Deployment/web").GetUID()))
	if requests := proxy.Requests(); !requests[len(requests)-1].IsWrite() {
		t.Errorf("requests followed the write:\n%s", requests)
	}
}

func TestDefinitionAndItsResourcesComeTogether(t *testing.T) {
	t.Parallel()
	for _, scope := range []string{"Namespaced", "Cluster"} {
		t.Run(scope, func(t *testing.T) {
			s := scenario.New(t)
			s.Options.App = ""
			for _, kind := range []string{"Bolt", "Nut", "Rivet"} {
				definition := scenario.Merged(s.CRD(kind, false), "spec: {scope: "+scope+"}")
				s.Apply(s.Custom(kind, "one"), s.Custom(kind, "two"), definition).Settles().Did(report.Created, kind+"/two")
			}
		})
	}
}

func TestBadInputIsRefusedBeforeAnyWrite(t *testing.T) {
	t.Parallel()
	after := func(name, other string) string {
		return scenario.Annotated(scenario.ConfigMap(name, "x"), "settle.dev/depends-on", "ConfigMap/"+other)
	}
	for name, c := range map[string]struct{ documents, phrases []string }{
		"unknown kind":   {[]string{"{apiVersion: nowhere.example.com/v1, kind: Gizmo, metadata: {name: g}}"}, []string{"Gizmo", "app.yaml"}},
		"cycle":          {[]string{after("hen", "egg"), after("egg", "hen")}, []string{"cycle", "hen", "egg"}},
		"bad expression": {[]string{scenario.Annotated(scenario.ConfigMap("a", "x"), "settle.dev/ready-when", "1 +")}, []string{"ready-when"}},
	} {
		t.Run(name, func(t *testing.T) {
			s := scenario.New(t)
			proxy := s.Proxy()
			s.As(proxy.Config).Apply(append(c.documents, scenario.ConfigMap("good", "x"))...).Ends(report.Refused, c.phrases...)
			if writes := proxy.Requests().Writes(); len(writes) > 0 {
				t.Errorf("it wrote:\n%s", writes)
			}
		})
	}
}

func TestUnknownFieldIsRejected(t *testing.T) {
	s := scenario.New(t)
	s.Apply(scenario.Merged(scenario.Deployment("web", "1"), "spec: {replicaz: 2}")).Fails(report.CauseRejected, "replicaz")
}

func TestUsualKindsDoNotHang(t *testing.T) {
	s := scenario.New(t)
	s.Apply(scenario.Deployment("web", "1"), scenario.Service("web"), scenario.Claim("bound"),
		scenario.Merged(scenario.Service("headless"), "spec: {clusterIP: None}"),
		scenario.Merged(scenario.Claim("unused"), "spec: {storageClassName: wait-for-consumer}"),
		scenario.Merged(scenario.Claim("used"), "spec: {storageClassName: wait-for-consumer}"),
		withPod(scenario.Deployment("consumer", "1"), "{volumes: [{name: v, persistentVolumeClaim: {claimName: used}}]}"),
		`{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: web}, spec: {minAvailable: 5, selector: {matchLabels: {app: web}}}}`,
		`{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: web}, spec: {maxReplicas: 2, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}}`,
		`{apiVersion: batch/v1, kind: CronJob, metadata: {name: yearly}, spec: {schedule: "@yearly", jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: main, image: app}]}}}}}}`,
		`{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: web, annotations: {sandbox.settle.dev/address: none}}, spec: {defaultBackend: {service: {name: web, port: {number: 80}}}}}`,
	).Settles().Warns("address")
}

func TestNoWaitReturnsOnceWritten(t *testing.T) {
	s := scenario.New(t)
	s.Options.NoWait = true
	s.Apply(scenario.Deployment("web", "unready"), s.CRD("Widget", true), s.Custom("Widget", "one")).Settles().Did(report.Created, "Widget/one")
}

func TestOneClientServesRunsAtOnce(t *testing.T) {
	s := scenario.New(t)
	start := func(name, tag string) *scenario.Run {
		return s.With(func(o *settle.ApplyOptions) { o.App = name }).Start(scenario.Deployment(name, tag))
	}
	first, broken, second := start("first", "1"), start("broken", "missing"), start("second", "1")
	broken.Fails(status.ImageMissing)
	for _, run := range []*scenario.Run{first, second} {
		if len(run.Settles().Result.Objects) != 1 || strings.Contains(run.String(), "broken") {
			t.Errorf("the run heard of another's objects\n%s", run)
		}
	}
}
