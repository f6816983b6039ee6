package controller_test

import (
	"strings"
	"testing"

	"github.com/settle/settle/e2e/internal/controllertest"
	"github.com/settle/settle/e2e/internal/scenario"
	"github.com/settle/settle/internal/controller/api/v1alpha1"
	"github.com/settle/settle/internal/testcluster"
)

// awaitWatch waits until the controller watches a resource, so that a later edit can be noticed in no other way.
func awaitWatch(s *controllertest.Scenario, resource string) {
	s.Eventually(func() bool {
		return len(s.Proxy.Requests().Watches().Where(func(r testcluster.Request) bool {
			return strings.HasSuffix(r.Path, "/"+resource) && !r.Query.Has("labelSelector") && !r.Query.Has("fieldSelector")
		})) > 0
	})
}

func TestDriftIsRepairedWithNoHook(t *testing.T) {
	for name, edit := range map[string]func(*controllertest.Scenario){
		"changed": func(s *controllertest.Scenario) { s.Edit("kubectl-edit", "ConfigMap/settings", "data: {value: mine}") },
		"removed": func(s *controllertest.Scenario) { s.Edit("kubectl-edit", "ConfigMap/settings", "data: {value: null}") },
		"added":   func(s *controllertest.Scenario) { s.Edit("kubectl-edit", "ConfigMap/settings", "data: {debug: 'on'}") },
		"deleted": func(s *controllertest.Scenario) { s.Delete("ConfigMap/settings") },
	} {
		t.Run(name, func(t *testing.T) {
			s := deployed(t, "", hook("v1"), scenario.ConfigMap("settings", "1"), scenario.Job("once", "v1"))
			migrated := lastHook(t, s)
			s.Delete("Job/once")
			awaitWatch(s, "configmaps")

			edit(s)
			s.AwaitEvent(app, "settings has drifted")
			s.AwaitReady(app, 1)
			data := s.Get("ConfigMap/settings").Object["data"].(map[string]any)
			if len(data) != 1 || data["value"] != "1" {
				t.Errorf("the data is %v", data)
			}
			if lastHook(t, s) != migrated || s.Get("Job/once") != nil {
				t.Error("the repair has run a Job")
			}
		})
	}
}

func TestRepairsBackOffFromAControllerThatFights(t *testing.T) {
	s := deployed(t, "", scenario.ConfigMap("settings", "1"))
	for _, wait := range []string{"", "waits 1s", "waits 2s", "waits 4s"} {
		s.Edit("rival", "ConfigMap/settings", "data: {value: theirs}")
		if wait != "" {
			now := s.AwaitSaying(app, v1alpha1.Reconciling, wait)
			if ready := readyOf(now); isStalled(now) || !strings.Contains(ready.Message, "rival changed data.value") {
				t.Errorf("the status is %+v", now)
			}
		}
		s.Eventually(func() bool { return valueOf(s, "settings") == "1" })
	}
}

func TestDriftIsRepairedWhileTheSourceIsAway(t *testing.T) {
	s := deployed(t, "", scenario.ConfigMap("settings", "1"))
	s.Delete("ConfigMap/app-source")
	s.AwaitSaying(app, v1alpha1.Reconciling, "does not exist")
	s.Delete("ConfigMap/settings")
	s.Eventually(func() bool { return valueOf(s, "settings") == "1" })
}

func TestAnAppWhoseRecordIsLostIsDeployedAgain(t *testing.T) {
	s := deployed(t, "", scenario.ConfigMap("settings", "1"))
	s.Delete("Secret/settle.app.app")
	s.Delete("ConfigMap/settings")
	s.Eventually(func() bool { return valueOf(s, "settings") == "1" })
	s.AwaitReady(app, 1)
}

func TestAnAccountThatMayNotWatchIsPolled(t *testing.T) {
	s := started(t)
	s.Create(`apiVersion: v1
kind: ServiceAccount
metadata: {name: blind}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: blind}
rules: [{apiGroups: ["", coordination.k8s.io], resources: [configmaps, secrets, leases], verbs: [get, list, create, update, patch, delete]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: blind}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: blind}
subjects: [{kind: ServiceAccount, name: blind, namespace: ` + s.Namespace + `}]`)
	s.SetSource(app, manifests(scenario.ConfigMap("settings", "1")))
	s.CreateApp(app, "serviceAccountName: blind, interval: 1s")
	s.AwaitReady(app, 1)
	s.SetSource(app, manifests(scenario.ConfigMap("settings", "2")))
	s.AwaitReady(app, 2)
	s.Delete("ConfigMap/settings")
	s.Eventually(func() bool { return valueOf(s, "settings") == "2" })
}

func TestALostRevisionIsReportedAndNotRenderedAgain(t *testing.T) {
	s := deployed(t, "", scenario.ConfigMap("settings", "1"))
	for _, secret := range s.List("Secret") {
		if strings.HasPrefix(secret.GetName(), "settle.blob.") {
			s.Delete("Secret/" + secret.GetName())
		}
	}
	s.Edit("rival", "ConfigMap/settings", "data: {value: theirs}")
	now := s.AwaitApp(app, func(now v1alpha1.AppStatus) bool { return len(now.Warnings) > 0 })
	if !strings.Contains(now.Warnings[0], "drift cannot be looked for") || valueOf(s, "settings") != "theirs" {
		t.Errorf("the status is %+v", now)
	}
}
