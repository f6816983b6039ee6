package controller_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/settle/settle/e2e/internal/controllertest"
	"github.com/settle/settle/e2e/internal/scenario"
	"github.com/settle/settle/internal/controller/api/v1alpha1"
	"github.com/settle/settle/internal/testcluster"
)

func TestAFailedInputStaysFailedUntilSomeoneAsks(t *testing.T) {
	s := controllertest.New(t)
	controller := s.StartController()
	source := manifests(hook("fail"), scenario.ConfigMap("settings", "1"))
	s.SetSource(app, source)
	s.CreateApp(app, "")
	s.AwaitSaying(app, v1alpha1.Stalled, "exit code 3")
	first := lastHook(t, s)

	for reason, do := range map[string]func(){
		"a new interval": func() {},
		"a restart": func() {
			controller.Kill()
			s.StartController()
		},
		"the same source made anew": func() {
			s.Delete("ConfigMap/app-source")
			s.AwaitSaying(app, v1alpha1.Reconciling, "does not exist")
			s.SetSource(app, source)
		},
	} {
		do()
		if now := lookAgain(s); !isStalled(now) || lastHook(t, s) != first {
			t.Fatalf("%s has run the input again: %+v", reason, now)
		}
	}

	ask(s, "again")
	s.AwaitApp(app, func(now v1alpha1.AppStatus) bool { return now.LastHandledRequest == "again" && isStalled(now) })
	if lastHook(t, s) == first {
		t.Error("the request did not run the hook")
	}
}

func TestAFailureThatTheStatusMissedIsNotRepeated(t *testing.T) {
	s := controllertest.New(t)
	s.Proxy.Intercept(testcluster.FirstN(1000, writesTo("/status"), testcluster.DropBefore))
	controller := s.StartController()
	s.SetSource(app, manifests(hook("fail"), scenario.ConfigMap("settings", "1")))
	s.CreateApp(app, "")
	s.Eventually(func() bool { return strings.Contains(controller.Log(), "run ended") })
	first := lastHook(t, s)
	controller.Kill()

	s.Proxy.Intercept(nil)
	s.StartController()
	s.AwaitSaying(app, v1alpha1.Stalled, "exit code 3")
	if lastHook(t, s) != first {
		t.Error("the hook ran again")
	}
}

func TestAFailedRunIsRolledBackOnRequest(t *testing.T) {
	s := deployed(t, "rollbackOnFailure: true", scenario.ConfigMap("settings", "1"))
	s.SetSource(app, manifests(scenario.ConfigMap("settings", "2"), scenario.Job("seed", "fail")))
	now := s.AwaitSaying(app, v1alpha1.Stalled, "rolled back")
	if valueOf(s, "settings") != "1" || now.Applied.Revision != 1 || now.Attempted.Revision.Revision != 2 {
		t.Errorf("the value is %q, and the status %+v", valueOf(s, "settings"), now)
	}
}

func TestARefusalNamesTheAppsOwnField(t *testing.T) {
	s := started(t)
	s.Create(scenario.ConfigMap("settings", "theirs"))
	s.SetSource(app, manifests(scenario.ConfigMap("settings", "mine")))
	s.CreateApp(app, "")
	s.AwaitSaying(app, v1alpha1.Stalled, "spec.adopt")
	s.Patch(appRef, "spec: {adopt: true}")
	s.AwaitReady(app, 1)

	s.SetSource(app, manifests("# nothing"))
	s.AwaitSaying(app, v1alpha1.Stalled, "spec.allowEmpty")
	if valueOf(s, "settings") != "mine" {
		t.Error("an empty source has pruned the app")
	}
}

// awaitRetry waits for a fault that is being retried, and fails the test if the App stalls first.
func awaitRetry(t *testing.T, s *controllertest.Scenario) v1alpha1.AppStatus {
	t.Helper()
	now := s.AwaitApp(app, func(now v1alpha1.AppStatus) bool { return now.Attempted.Outcome == v1alpha1.Retrying || isStalled(now) })
	if isStalled(now) {
		t.Fatalf("the App has stalled: %+v", now)
	}
	return now
}

func TestAnOutageIsRetried(t *testing.T) {
	for name, fault := range map[string]testcluster.Fault{"errors": testcluster.Status(http.StatusServiceUnavailable), "silence": testcluster.Delay(time.Hour)} {
		t.Run(name, func(t *testing.T) {
			s := started(t)
			s.Proxy.Intercept(testcluster.FirstN(1000, writesTo("/configmaps/settings"), fault))
			s.SetSource(app, manifests(scenario.Annotated(scenario.ConfigMap("hook", "1"), "helm.sh/hook", "pre-install"), scenario.ConfigMap("settings", "1")))
			s.CreateApp(app, "timeout: 8s")
			awaitRetry(t, s)
			s.Proxy.Intercept(nil)
			s.Patch(appRef, "spec: {timeout: null}")
			s.AwaitReady(app, 1)
		})
	}
}

func TestASlowObjectIsAwaitedAgainUnlessThatRepeatsAHook(t *testing.T) {
	s := started(t)
	slow := func(name string) string {
		return scenario.Annotated(scenario.ConfigMap(name, "1"), "settle.dev/ready-when", "'done' in data")
	}
	s.SetSource(app, manifests(slow("plain")))
	s.CreateApp(app, "timeout: 8s")
	s.SetSource("hooked", manifests(scenario.Annotated(scenario.ConfigMap("hook", "1"), "helm.sh/hook", "pre-install"), slow("hooked")))
	s.CreateApp("hooked", "timeout: 8s")

	awaitRetry(t, s)
	s.AwaitSaying("hooked", v1alpha1.Stalled, "with a longer spec.timeout")
	s.Eventually(func() bool { return s.Get("ConfigMap/plain") != nil })
	s.Patch("ConfigMap/plain", "data: {done: 'yes'}")
	s.AwaitReady(app, 1)
}

func TestAMissingPermissionIsRetriedWithoutRepeatingHooks(t *testing.T) {
	s := controllertest.New(t)
	controller := s.StartController()
	quota := "{apiVersion: v1, kind: ResourceQuota, metadata: {name: quota}, spec: {hard: {pods: '50'}}}"
	s.SetSource(app, manifests(hook("v1"), quota))
	s.CreateApp(app, "")
	if ready := readyOf(awaitRetry(t, s)); ready.Reason != "Forbidden" || !strings.Contains(ready.Message, "resourcequotas") {
		t.Errorf("Ready is %+v", ready)
	}
	first := lastHook(t, s)
	s.Eventually(func() bool { return strings.Count(controller.Log(), "run ended") >= 3 })
	if lastHook(t, s) != first {
		t.Error("the hook ran again")
	}

	s.Create(`{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: all},
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin},
  subjects: [{kind: ServiceAccount, name: deployer, namespace: ` + s.Namespace + `}]}`)
	s.AwaitReady(app, 1)
}
