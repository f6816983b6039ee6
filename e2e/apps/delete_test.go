package apps_test

import (
	"errors"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/settle/settle"
	"github.com/settle/settle/e2e/internal/scenario"
	"github.com/settle/settle/report"
)

func TestDeleteKeepsWhatPruneKeeps(t *testing.T) {
	s := scenario.New(t)
	documents := []string{a, precious(b), scenario.Claim("data"), scenario.Deployment("web", "1")}
	s.Apply(documents...).Settles()
	s.DeleteApp().Settles().Did(report.Kept, "PersistentVolumeClaim/data").Did(report.Kept, "ConfigMap/b")
	absent(t, s, "ConfigMap/a", "Deployment/web", lease)
	has(t, s, "PersistentVolumeClaim/data", "metadata.labels", "<nil>")
	equal(t, "the number of pods", len(s.List("Pod")), 0)
	equal(t, "settle's Secrets", stored(s), 0)

	s.Apply(documents...).Settles()
	s.StartDelete(settle.DeleteOptions{All: true}).Settles()
	absent(t, s, "PersistentVolumeClaim/data")
	present(t, s, "ConfigMap/b")
	s.DeleteApp().Settles().Warns("there is no app")
	if found, err := s.Settle.Status(t.Context(), settle.StatusOptions{App: scenario.App}); found != nil || !errors.Is(err, settle.ErrNoApp) {
		t.Errorf("the status of a deleted app is %+v, %v", found, err)
	}
}

func TestAppThatOwnsItsNamespace(t *testing.T) {
	for name, c := range map[string]struct {
		all, stays bool
		content    string
	}{
		"delete":                        {false, true, a},
		"delete all":                    {true, false, a},
		"delete all with a kept object": {true, true, precious(a)},
	} {
		t.Run(name, func(t *testing.T) {
			s := scenario.New(t)
			own := s.Namespace + "-own"
			s.Options.Namespace = own
			s.Apply(disposable(scenario.Namespace(own)), c.content).Settles()
			s.Apply(c.content).Settles().Warns("it holds the app's record")
			s.Apply(scenario.Namespace(own), c.content).Settles()
			s.StartDelete(settle.DeleteOptions{All: c.all}).Settles()
			absent(t, s.In(own), head, lease)
			if c.stays {
				present(t, s, "Namespace/"+own)
			} else {
				absent(t, s, "Namespace/"+own)
			}
		})
	}
}

func TestCustomResourcesAreGoneBeforeTheirController(t *testing.T) {
	s := scenario.New(t)
	widget, crd := "Widget."+s.Group()+"/w", "CustomResourceDefinition/widgets."+s.Group()
	s.Apply(s.CRD("Widget", false), scenario.Merged(s.Custom("Widget", "w"), "metadata: {finalizers: [example.com/operator]}"),
		scenario.Deployment("operator", "1"), "{apiVersion: v1, kind: ServiceAccount, metadata: {name: operator}}", binding("view")).Settles()
	run := s.StartDelete(settle.DeleteOptions{All: true}).Says("example.com/operator")
	present(t, s, "Deployment/operator", "ServiceAccount/operator", "RoleBinding/x", crd)
	s.Patch(widget, "metadata: {finalizers: null}")
	run.Settles()
	absent(t, s, "Deployment/operator", "ServiceAccount/operator", "RoleBinding/x", crd)
}

func TestWebhookGoesBeforeItsBackend(t *testing.T) {
	s := scenario.New(t)
	// It has no rules and its Service has no address, so it is never called.
	webhook := `{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: ` + s.Namespace + `, finalizers: [example.com/hold]},
  webhooks: [{name: a.example.com, sideEffects: None, admissionReviewVersions: [v1], clientConfig: {service: {name: web, namespace: ` + s.Namespace + `}}}]}`
	s.Apply(webhook, scenario.Merged(scenario.Service("web"), "spec: {clusterIP: None}"), scenario.Deployment("web", "1")).Settles()
	run := s.StartDelete(settle.DeleteOptions{}).Says("example.com/hold")
	present(t, s, "Service/web", "Deployment/web")
	s.Patch("ValidatingWebhookConfiguration/"+s.Namespace, "metadata: {finalizers: null}")
	run.Settles()
}

func TestNamespaceThatANeighbourUsesIsKept(t *testing.T) {
	s := scenario.New(t)
	shared := s.Namespace + "-shared"
	s.Apply(scenario.Namespace(shared)).Settles()
	named(s, "other").Apply(in(shared, b)).Settles()
	s.StartDelete(settle.DeleteOptions{All: true}).Settles().Warns(`it holds app "other"`)
	present(t, s.In(shared), "ConfigMap/b")
}

func TestNamespaceThatANeighbourEntersDuringTheDeleteIsKept(t *testing.T) {
	s := scenario.New(t)
	shared := s.Namespace + "-shared"
	s.Apply(scenario.Namespace(shared), in(shared, scenario.Merged(a, "metadata: {finalizers: [example.com/hold]}"))).Settles()
	run := s.StartDelete(settle.DeleteOptions{All: true}).Says("example.com/hold")
	named(s, "other").Apply(in(shared, b)).Settles()
	s.In(shared).Patch("ConfigMap/a", "metadata: {finalizers: null}")
	run.Ends(report.Failed, `app "other" has been deployed into it`)

	s.StartDelete(settle.DeleteOptions{All: true}).Settles().Warns(`it holds app "other"`)
	present(t, s.In(shared), "ConfigMap/b")
}

func TestDeleteWithoutListingLeavesNoRevisions(t *testing.T) {
	s := scenario.New(t)
	s.Apply(a).Settles()
	s.Apply(b).Settles()
	verbs := []string{"get", "create", "update", "delete"}
	s.As(s.ConfigWith(rbacv1.PolicyRule{APIGroups: []string{"*"}, Resources: []string{"*"}, Verbs: verbs})).DeleteApp().Settles()
	equal(t, "settle's Secrets", stored(s), 0)
}
