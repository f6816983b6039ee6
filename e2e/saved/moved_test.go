package saved_test

import (
	"errors"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/settle/settle"
	"github.com/settle/settle/e2e/internal/scenario"
	"github.com/settle/settle/internal/testcluster"
	"github.com/settle/settle/report"
)

// upgrade returns a change that updates "changed", leaves "same", creates "new" and deletes "old".
func upgrade(t *testing.T, s *scenario.Scenario) *settle.Change {
	t.Helper()
	s.Apply(scenario.ConfigMap("changed", "1"), scenario.ConfigMap("same", "1"), scenario.ConfigMap("old", "1")).Settles()
	return prepare(t, s, scenario.ConfigMap("changed", "2"), scenario.ConfigMap("same", "1"), scenario.ConfigMap("new", "1"))
}

func TestWhatHasMovedIsNamed(t *testing.T) {
	patch := func(ref, patch string) func(*scenario.Scenario) {
		return func(s *scenario.Scenario) { s.Patch(ref, patch) }
	}
	for name, test := range map[string]struct {
		meanwhile func(*scenario.Scenario)
		want      string
	}{
		"a field to be written":  {patch("ConfigMap/changed", "data: {value: hotfix}"), "/changed has changed in data.value"},
		"a field taken out":      {patch("ConfigMap/changed", "data: {value: null}"), "/changed has changed in data.value"},
		"an object that matched": {patch("ConfigMap/same", "data: {value: hotfix}"), "/same has changed in data.value, so it would now be written too"},
		"an object to delete":    {patch("ConfigMap/old", "data: {more: precious}"), "/old has changed in data.more"},
		"a mark to keep": {
			patch("ConfigMap/old", `metadata: {annotations: {settle.dev/prune: "false"}}`), "/old would now be let go, and was to be deleted",
		},
		"a deletion": {func(s *scenario.Scenario) { s.Delete("ConfigMap/same") }, "/same has been deleted"},
		"a stranger": {func(s *scenario.Scenario) { s.Create(scenario.ConfigMap("new", "theirs")) }, "/new has been created"},
		"a new object of the name": {func(s *scenario.Scenario) {
			s.Delete("ConfigMap/changed")
			s.Create(scenario.ConfigMap("changed", "1"))
		}, "/changed has been deleted and created again"},
		"another run":   {func(s *scenario.Scenario) { s.Apply(scenario.ConfigMap("same", "1")).Settles() }, "it was at revision 1, and is at revision 2"},
		"the app's end": {func(s *scenario.Scenario) { s.DeleteApp().Settles() }, "has been deleted since the review"},
	} {
		t.Run(name, func(t *testing.T) {
			s := scenario.New(t)
			change := upgrade(t, s)
			test.meanwhile(s)
			refused(t, s, change, test.want, "make a new diff")
		})
	}
}

func TestOthersFieldsDoNotCount(t *testing.T) {
	s := scenario.New(t)
	change := upgrade(t, s)
	s.Patch("ConfigMap/changed", "{metadata: {labels: {team: a}, annotations: {note: b}}, data: {theirs: c}}")
	s.Patch("ConfigMap/same", "data: {theirs: c}")
	s.Patch("ConfigMap/old", "metadata: {annotations: {note: b}}")
	apply(s, change).Settles().Did(report.Unchanged, "ConfigMap/same").Did(report.Deleted, "ConfigMap/old")
	has(t, s.Get("ConfigMap/changed"), "data", "map[theirs:c value:2]")
}

func TestWorkloadIsComparedWithinItsLists(t *testing.T) {
	s := scenario.New(t)
	s.Apply(scenario.Deployment("web", "1")).Settles()
	change := prepare(t, s, scenario.Deployment("web", "2"))
	setImages := func(main string) {
		s.Patch("Deployment/web", `spec: {template: {spec: {containers: [
  {name: sidecar, image: "example/app:1"}, {name: main, image: "example/app:`+main+`", readinessProbe: {tcpSocket: {port: 80}}}]}}}`)
	}
	setImages("hotfix")
	refused(t, s, change, "/web has changed in spec.template")

	// What stays is a sidecar, a restart, a count that the manifest leaves open, and the status that follows from them.
	setImages("1")
	s.Patch("Deployment/web", "spec: {replicas: 2, template: {metadata: {annotations: {kubectl.kubernetes.io/restartedAt: now}}}}")
	apply(s, change).Settles()
	has(t, s.Get("Deployment/web"), "spec.replicas", "2")
}

func TestReplicasCountUnlessAutoscaled(t *testing.T) {
	s := scenario.New(t)
	web := func(tag string) string {
		return scenario.Merged(scenario.Deployment("web", tag), "spec: {replicas: 1}")
	}
	s.Apply(web("1")).Settles()
	change := prepare(t, s, web("2"))
	s.Patch("Deployment/web", "spec: {replicas: 2}")
	refused(t, s, change, "/web has changed in spec.replicas")

	s.Create(`{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: web},
  spec: {maxReplicas: 5, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}}`)
	apply(s, change).Settles()
	has(t, s.Get("Deployment/web"), "spec.replicas", "2")
}

func TestWhatWasToBeKeptIsNotDeleted(t *testing.T) {
	s := scenario.New(t)
	s.Apply(scenario.ConfigMap("a", "1"), scenario.Claim("data")).Settles()
	change := prepare(t, s, scenario.ConfigMap("a", "2"))
	shows(t, change, "configured a")
	s.Patch("PersistentVolumeClaim/data", `metadata: {annotations: {settle.dev/prune: "true"}}`)
	refused(t, s, change, "/data would now be deleted")
}

func TestHookThatExpiresDoesNotCount(t *testing.T) {
	s := scenario.New(t)
	hook := scenario.Merged(scenario.Job("migrate", "1"),
		`{metadata: {annotations: {helm.sh/hook: "pre-install,pre-upgrade"}}, spec: {ttlSecondsAfterFinished: 3600}}`)
	s.Apply(hook, scenario.ConfigMap("a", "1")).Settles()
	change := prepare(t, s, hook, scenario.ConfigMap("a", "2"))
	s.Delete("Job/migrate")
	s.Eventually(func() bool { return s.Get("Job/migrate") == nil })
	apply(s, change).Settles().Did(report.Created, "Job/migrate")
}

func TestChangeIsCheckedAgainUnderTheLock(t *testing.T) {
	s := scenario.New(t)
	change := upgrade(t, s)
	isLock := func(r testcluster.Request) bool { return strings.Contains(r.Path, "/leases") }
	locking, edited := make(chan struct{}), make(chan struct{})
	beginsToLock := sync.OnceFunc(func() { close(locking) })
	proxy := s.Proxy()
	proxy.Intercept(func(r testcluster.Request) testcluster.Fault {
		if isLock(r) && r.Method != http.MethodGet {
			beginsToLock()
			<-edited
		}
		return nil
	})
	run := apply(s.As(proxy.Config), change)
	<-locking
	s.Patch("ConfigMap/changed", "data: {value: hotfix}")
	close(edited)

	run.Ends(report.Refused, "/changed has changed in data.value")
	if writes := proxy.Requests().Writes().Where(func(r testcluster.Request) bool { return !isLock(r) }); len(writes) > 0 {
		t.Fatalf("wrote:\n%s", writes)
	}
	absent(t, s, "Lease/settle.app."+scenario.App)
}

func TestTwoRunsOfOneChangeApplyItOnce(t *testing.T) {
	s := scenario.New(t)
	change := upgrade(t, s)
	first, second := apply(s, change), apply(s, change)
	if first.Wait().Err != nil {
		first, second = second, first
	}
	first.Settles()
	second.Ends(report.Refused)
}

func TestAnotherClusterIsRefused(t *testing.T) {
	s := scenario.New(t)
	change := prepare(t, s, scenario.ConfigMap("a", "1"))
	refused(t, scenario.On(t, testcluster.NewPrivate(t)), change, "is another cluster", s.Config.Host)
}

func TestOnlyReviewedHandEditsAreRemoved(t *testing.T) {
	s := scenario.New(t)
	web := scenario.Deployment("web", "1")
	s.Apply(web).Settles()
	s.Edit("kubectl-label", "Deployment/web", "metadata: {labels: {reviewed: a}}")
	change := prepare(t, s.With(func(o *settle.ApplyOptions) { o.RemoveHandEdits = true }), web)

	s.Edit("kubectl-label", "Deployment/web", "metadata: {labels: {later: b}}")
	refused(t, s, change, "/web has changed in metadata.labels.later")
	s.Edit("kubectl-label", "Deployment/web", "metadata: {labels: {later: null}}")
	s.Edit("kubectl-edit", "Deployment/web", "spec: {replicas: 3}")
	refused(t, s, change, "/web has changed in spec.replicas")

	s.Edit("an-operator", "Deployment/web", "spec: {replicas: 2}")
	apply(s, change).Settles()
	has(t, s.Get("Deployment/web"), "metadata.labels.reviewed", "<nil>")
	has(t, s.Get("Deployment/web"), "spec.replicas", "2")
}

func TestCheckRefusesAChangeToAControllersApp(t *testing.T) {
	s := scenario.New(t)
	s.Create(scenario.ConfigMap("keeper", "1"))
	keeper := settle.Controller{APIVersion: "v1", Kind: "ConfigMap", Name: "keeper"}
	s.As(s.Config, settle.WithController(keeper)).Apply(scenario.ConfigMap("config", "1")).Settles()
	check := func(change *settle.Change) error {
		return s.Settle.CheckChange(t.Context(), change, settle.Expected{}, settle.ApplyChangeOptions{})
	}
	must(t, check(prepare(t, s, scenario.ConfigMap("config", "1"))))

	change := prepare(t, s, scenario.ConfigMap("config", "2"))
	const refusal = "is deployed by ConfigMap keeper"
	refused(t, s, change, refusal)
	if err := check(change); !errors.Is(err, settle.ErrRefused) || !strings.Contains(err.Error(), refusal) {
		t.Fatalf("the check gave %v, want the apply's refusal", err)
	}

	s.Delete("ConfigMap/keeper")
	must(t, check(change))
}
