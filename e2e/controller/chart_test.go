package controller_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/settle/settle"
	"github.com/settle/settle/e2e/internal/controllertest"
	"github.com/settle/settle/e2e/internal/scenario"
	"github.com/settle/settle/internal/testcluster"
	"github.com/settle/settle/internal/testprogram"
	"github.com/settle/settle/report"
	"github.com/settle/settle/source/helm"
)

const (
	chartDir    = "../../deploy/chart"
	appCRD      = "CustomResourceDefinition/apps.settle.dev"
	instanceCRD = "CustomResourceDefinition/instances.kudo.dev"
)

// restricted returns a cluster of the test's own, as the chart's CRDs and roles are cluster-wide.
// A Deployment in its namespace gets pods only if they pass the strictest Pod Security level.
func restricted(t *testing.T) *scenario.Scenario {
	t.Helper()
	t.Parallel()
	s := scenario.On(t, testcluster.NewPrivate(t))
	s.Patch("Namespace/"+s.Namespace, "metadata: {labels: {pod-security.kubernetes.io/enforce: restricted}}")
	return s
}

func installChart(s *scenario.Scenario, dir string, values ...string) *scenario.Run {
	return s.StartFrom(helm.New(dir, helm.Options{Set: values})).Wait()
}

func requireCRDs(t *testing.T, s *scenario.Scenario, when string) {
	t.Helper()
	for _, ref := range []string{appCRD, instanceCRD} {
		if crd := s.Get(ref); crd == nil || crd.GetDeletionTimestamp() != nil {
			t.Fatalf("%s is lost %s", ref, when)
		}
	}
}

// olderChart returns a copy of the chart whose App has one field under another name.
func olderChart(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(chartDir)); err != nil {
		t.Fatal(err)
	}
	file := filepath.Join(dir, "crds", "settle.dev_apps.yaml")
	crd, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(file, []byte(strings.Replace(string(crd), " showLogs:", " logs:", 1)), 0o600); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestSettleInstallsTheChartUpgradesItsCRDAndNeverRemovesOne(t *testing.T) {
	s := restricted(t)
	installChart(s, olderChart(t)).Settles()
	installChart(s, chartDir, "kudo.enabled=true").Settles().Did(report.Configured, appCRD)

	second := s.With(func(o *settle.ApplyOptions) { o.App = "second" })
	installChart(second, chartDir).Ends(report.Refused, "ClusterRole settle-controller")
	installChart(second, chartDir, "kudo.enabled=true", "shard=second").Settles()

	installChart(s, chartDir).Settles()
	requireCRDs(t, s, "once KUDO is switched off")
	installChart(s, chartDir, "kudo.enabled=true").Settles()
	s.DeleteApp().Settles()
	second.DeleteApp().Settles()
	requireCRDs(t, s, "after a delete")
	installChart(s, chartDir, "kudo.enabled=true").Settles()
}

func TestHelmInstallsTheChartAndNeverRemovesACRD(t *testing.T) {
	program := testprogram.Find(t, "helm")
	s := restricted(t)
	kubeconfig := s.Kubeconfig(s.Config)
	run := func(words string) {
		t.Helper()
		args := append(strings.Fields(words), "--kubeconfig", kubeconfig, "-n", s.Namespace, "--wait")
		if output, err := exec.CommandContext(t.Context(), program, args...).CombinedOutput(); err != nil {
			t.Fatalf("helm %s: %v\n%s", words, err, output)
		}
	}
	run("install first " + chartDir)
	run("upgrade first " + chartDir + " --set kudo.enabled=true")
	run("install second " + chartDir + " --set kudo.enabled=true,shard=2")
	run("upgrade first " + chartDir + " --set kudo.enabled=false")
	requireCRDs(t, s, "once KUDO is switched off")
	run("upgrade first " + chartDir + " --set kudo.enabled=true")
	run("uninstall first second")
	requireCRDs(t, s, "after an uninstall")
}

func TestTheBuiltInRolesReachAnAppsSpecButNotItsStatus(t *testing.T) {
	s := controllertest.New(t)
	may := func(role, verb, group, resource, subresource string) bool {
		action := authorizationv1.ResourceAttributes{Namespace: s.Namespace, Verb: verb, Group: group, Resource: resource, Subresource: subresource}
		question := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{User: role, ResourceAttributes: &action}}
		answer, err := s.Client.AuthorizationV1().SubjectAccessReviews().Create(t.Context(), question, metav1.CreateOptions{})
		if err != nil {
			t.Fatal(err)
		}
		return answer.Status.Allowed
	}
	for _, role := range []string{"view", "edit", "admin"} {
		s.Create(`{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: ` + role + `},
  roleRef: {kind: ClusterRole, name: ` + role + `}, subjects: [{kind: User, name: ` + role + `}]}`)
		s.Eventually(func() bool { return may(role, "watch", "settle.dev", "apps", "") })
		if may(role, "patch", "settle.dev", "apps", "status") {
			t.Errorf("%s may write an App's status", role)
		}
	}
	s.Eventually(func() bool {
		return may("edit", "patch", "settle.dev", "apps", "") && may("admin", "create", "kudo.dev", "instances", "")
	})
	if may("view", "patch", "settle.dev", "apps", "") || may("view", "get", "kudo.dev", "instances", "") {
		t.Error("view may change an App, or read an Instance's parameters")
	}
}
