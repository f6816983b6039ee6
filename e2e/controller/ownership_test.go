package controller_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/settle/settle"
	"github.com/settle/settle/e2e/internal/controllertest"
	"github.com/settle/settle/e2e/internal/scenario"
	"github.com/settle/settle/internal/controller/api/v1alpha1"
	"github.com/settle/settle/report"
)

func TestPeopleChangeAnAppOnlyWhileItIsSuspended(t *testing.T) {
	s := started(t)
	// The App takes over an app that is just as it wants it, which must be enough to mark the record.
	s.Apply(scenario.ConfigMap("settings", "0")).Settles()
	s.Apply(scenario.ConfigMap("settings", "1")).Settles()
	s.SetSource(app, manifests(scenario.ConfigMap("settings", "1")))
	s.CreateApp(app, "")
	s.AwaitReady(app, 2)

	s.Apply(scenario.ConfigMap("settings", "hotfix")).Ends(report.Refused, "deployed by App app", "patch apps.settle.dev app")
	s.Rollback(1).Ends(report.Refused, "deployed by App app")
	s.DeleteApp().Ends(report.Refused, "deployed by App app")
	if _, err := s.Settle.Forget(t.Context(), settle.ForgetOptions{App: app}); !errors.Is(err, settle.ErrRefused) {
		t.Errorf("forget gives %v", err)
	}
	if diff, err := s.Settle.Diff(t.Context(), s.Parse(scenario.ConfigMap("settings", "hotfix")), s.Options); err != nil || len(diff.Changes) != 1 {
		t.Errorf("diff gives %+v, %v", diff, err)
	}

	s.Patch(appRef, "spec: {suspend: true}")
	s.Apply(scenario.ConfigMap("settings", "hotfix")).Settles()
	if ready := readyOf(lookAgain(s)); ready.Reason != "Suspended" || valueOf(s, "settings") != "hotfix" {
		t.Errorf("the value is %q, and Ready %+v", valueOf(s, "settings"), ready)
	}
	s.StartWait(settle.WaitOptions{Names: []string{"apps.settle.dev/" + app}}).Settles().Says("paused by spec.suspend")

	s.Patch(appRef, "spec: {suspend: false}")
	s.Apply(scenario.ConfigMap("settings", "again")).Ends(report.Refused, "deployed by App app")
	s.AwaitReady(app, 4)
	if valueOf(s, "settings") != "1" {
		t.Error("resuming did not restore the App's input")
	}
}

func TestAnOrphanedAppIsPeoplesAgain(t *testing.T) {
	s := deployed(t, "", scenario.ConfigMap("settings", "1"))
	unknowing := s.As(s.ConfigWith(rbacv1.PolicyRule{
		APIGroups: []string{"", "coordination.k8s.io"},
		Resources: []string{"configmaps", "secrets", "leases"},
		Verbs:     []string{"*"},
	}))
	unknowing.Apply(scenario.ConfigMap("settings", "2")).Ends(report.Refused, "only someone who may get that")

	s.Delete(appRef)
	if s.App(app) != nil || valueOf(s, "settings") != "1" {
		t.Fatal("the App did not go at once, leaving its objects")
	}
	s.Apply(scenario.ConfigMap("settings", "2")).Settles()
	unknowing.Apply(scenario.ConfigMap("settings", "3")).Settles()
}

func TestDeletionCancelsARunAndRemovesTheObjects(t *testing.T) {
	s := started(t)
	s.SetSource(app, manifests(scenario.Deployment("web", "unready")))
	s.CreateApp(app, "deletionPolicy: Delete")
	s.AwaitSaying(app, v1alpha1.Reconciling, "web")
	s.Delete(appRef)
	s.Eventually(func() bool { return s.App(app) == nil })
	if s.Get("Deployment/web") != nil || len(s.List("Secret"))+len(s.List("Lease")) > 0 {
		t.Error("the App went before its objects, record and lock")
	}
}

func TestDeletionNeverHangs(t *testing.T) {
	failingHook := scenario.Annotated(scenario.Job("drain", "fail"), "helm.sh/hook", "pre-delete")
	for name, deleteApp := range map[string]func(*controllertest.Scenario){
		"the account has gone": func(s *controllertest.Scenario) {
			s.Delete("RoleBinding/" + controllertest.Account)
			s.Delete("ServiceAccount/" + controllertest.Account)
			s.Delete(appRef)
			s.AwaitEvent(app, "objects are left")
		},
		"it is suspended": func(s *controllertest.Scenario) {
			s.Patch(appRef, "spec: {suspend: true}")
			s.Delete(appRef)
			s.AwaitEvent(app, "it is suspended")
		},
		"its hook fails": func(s *controllertest.Scenario) {
			s.Delete(appRef)
			s.AwaitSaying(app, v1alpha1.Stalled, "set spec.deletionPolicy to Orphan")
			s.Patch(appRef, "spec: {deletionPolicy: Orphan}")
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := deployed(t, "deletionPolicy: Delete", scenario.ConfigMap("settings", "1"), failingHook)
			deleteApp(s)
			s.Eventually(func() bool { return s.App(app) == nil })
			if valueOf(s, "settings") != "1" {
				t.Error("the objects are gone")
			}
		})
	}
}

func TestAnAppDoesNotHoldUpItsNamespace(t *testing.T) {
	s := deployed(t, "deletionPolicy: Delete", scenario.ConfigMap("settings", "1"))
	s.Delete("Namespace/" + s.Namespace)
	s.Eventually(func() bool { return s.App(app) == nil })
}

func TestEverythingIsDoneAsTheAccount(t *testing.T) {
	s := started(t)
	s.Create(`{apiVersion: v1, kind: Secret, metadata: {name: hidden}, stringData: {values.yaml: "tag: fail"}}`)
	s.SetChart(app, `{{ $_ := lookup "v1" "Service" .Release.Namespace "" }}`+scenario.Job("seed", "{{ .Values.tag }}"))
	s.CreateApp(app, "serviceAccountName: late, valuesFrom: [{kind: Secret, name: hidden}]")
	s.AwaitSaying(app, v1alpha1.Reconciling, "ServiceAccount "+s.Namespace+"/late does not exist")
	s.CreateAccount("late")
	s.AwaitSaying(app, v1alpha1.Stalled, "exit code 3")

	var asAccount string
	for _, r := range s.Proxy.Requests() {
		isOwn := r.IsDiscovery() || r.Path == "/api/v1/serviceaccounts" ||
			strings.HasPrefix(r.Path, "/apis/settle.dev/") || strings.HasPrefix(r.Path, "/apis/events.k8s.io/")
		switch {
		case r.As == "system:serviceaccount:"+s.Namespace+":late":
			asAccount += r.Path + "\n"
		case r.As != "" || !isOwn:
			t.Errorf("%s was made as %q", r, r.As)
		}
	}
	for _, path := range []string{"/secrets/hidden", "/services", "/log", "/secrets/settle.app.app", "/leases", "/jobs/seed"} {
		if !strings.Contains(asAccount, path) {
			t.Errorf("the account never asked for %s", path)
		}
	}
}

func TestATenantCannotReachAnotherNamespace(t *testing.T) {
	s := started(t)
	other := s.In(s.NewNamespace())
	other.Create(scenario.Secret("theirs", "private-value"))

	s.SetChart("reads", scenario.ConfigMap("copy", "{{ lookup `v1` `Secret` `"+other.Namespace+"` `theirs` | toJson | b64enc }}"))
	s.CreateApp("reads", "")
	s.SetSource("writes", manifests(scenario.Merged(scenario.ConfigMap("planted", "1"), "metadata: {namespace: "+other.Namespace+"}")))
	s.CreateApp("writes", "")

	s.AwaitSaying("reads", v1alpha1.Reconciling, "forbidden")
	s.AwaitSaying("writes", v1alpha1.Reconciling, "forbidden")
	if s.Get("ConfigMap/copy") != nil || other.Get("ConfigMap/planted") != nil {
		t.Error("an object was written")
	}
}

func TestAnAppDeletesOnlyWhatItHasDeployed(t *testing.T) {
	s := started(t)
	s.Apply(scenario.ConfigMap("settings", "by hand")).Settles()
	s.SetSource(app, manifests("kind: [not closed"))
	s.CreateApp(app, "deletionPolicy: Delete")
	s.AwaitSaying(app, v1alpha1.Stalled, "app.yaml")
	s.Delete(appRef)
	s.Eventually(func() bool { return s.App(app) == nil })
	if valueOf(s, "settings") != "by hand" {
		t.Error("the app of the same name was deleted")
	}
}

func TestALookupOfTooMuchFailsOnlyItsApp(t *testing.T) {
	s := started(t)
	for i := range 26 {
		s.Create(scenario.Secret(fmt.Sprint("large-", i), strings.Repeat("x", 1_000_000)))
	}
	s.SetChart(app, scenario.ConfigMap("count", "{{ len (lookup `v1` `Secret` .Release.Namespace ``).items }}"))
	s.CreateApp(app, "")
	s.AwaitSaying(app, v1alpha1.Stalled, "over the limit of 32 MiB")
}
