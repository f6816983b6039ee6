// Package controllertest runs the real controller for an end-to-end test, as a shard of the test's own and with the chart's permissions.
package controllertest

import (
	"context"
	"fmt"
	"path/filepath"
	"runtime"
	"sync"
	"testing"

	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/settle/settle"
	"github.com/settle/settle/e2e/internal/scenario"
	"github.com/settle/settle/internal/controller"
	"github.com/settle/settle/internal/testcluster"
	"github.com/settle/settle/source/helm"
)

// Account is the tenant's ServiceAccount, which is an admin of the test's namespace.
const Account = "deployer"

// system is the namespace of the chart's release that all the tests share.
const system = "settle-system"

// Scenario is one test's tenant. Its controllers serve the objects whose label settle.dev/shard is the namespace's name.
type Scenario struct {
	*scenario.Scenario
	// Proxy is the controllers' way to the cluster.
	Proxy *testcluster.Proxy

	t testing.TB
}

// New marks the test as parallel. It starts no controller.
func New(t *testing.T) *Scenario {
	t.Helper()
	return On(t, scenario.New(t))
}

// On is [New] for a scenario in the package's shared cluster.
func On(t testing.TB, base *scenario.Scenario) *Scenario {
	t.Helper()
	s := &Scenario{Scenario: base, t: t}
	s.check(installShared())
	s.CreateAccount(Account)
	s.actAs(system, controller.Name)
	return s
}

var installShared = sync.OnceValue(func() error { return install(system, "kudo.enabled=true") })

// InstallShard gives later controllers a release of their own in the test's namespace, which they need for a Lease.
func (s *Scenario) InstallShard() {
	s.t.Helper()
	s.check(install(s.Namespace, "kudo.enabled=true", "shard="+s.Namespace))
	s.actAs(s.Namespace, controller.Name+"-"+s.Namespace)
}

// install deploys the chart with no pods, as the sandbox only simulates those.
func install(namespace string, values ...string) error {
	config, err := testcluster.SharedConfig()
	if err != nil {
		return err
	}
	client, err := settle.New(config)
	if err != nil {
		return err
	}
	_, file, _, _ := runtime.Caller(0)
	chart := helm.New(filepath.Join(filepath.Dir(file), "../../../deploy/chart"), helm.Options{Set: append(values, "replicas=0")})
	_, err = client.ApplyFrom(context.Background(), chart, settle.ApplyOptions{App: controller.Name, Namespace: namespace, CreateNamespace: true})
	return err
}

func (s *Scenario) actAs(namespace, account string) {
	s.t.Helper()
	s.awaitPermission(namespace, account, authorizationv1.ResourceAttributes{Verb: "impersonate", Resource: "serviceaccounts"})
	asController := s.In(s.Namespace)
	asController.Config = s.In(namespace).ConfigOf(account)
	s.Proxy = asController.Proxy()
}

// CreateAccount makes a ServiceAccount that is an admin of the namespace, with a RoleBinding of the same name.
func (s *Scenario) CreateAccount(name string) {
	s.t.Helper()
	s.Create(fmt.Sprintf(`apiVersion: v1
kind: ServiceAccount
metadata: {name: %s}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: %[1]s}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: admin}
subjects: [{kind: ServiceAccount, name: %[1]s, namespace: %s}]`, name, s.Namespace))
	s.awaitPermission(s.Namespace, name, authorizationv1.ResourceAttributes{Namespace: s.Namespace, Verb: "create", Resource: "secrets"})
}

// awaitPermission waits for the authorizer, which learns of bindings through a watch.
func (s *Scenario) awaitPermission(namespace, account string, action authorizationv1.ResourceAttributes) {
	s.t.Helper()
	question := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
		User:               "system:serviceaccount:" + namespace + ":" + account,
		ResourceAttributes: &action,
	}}
	s.Eventually(func() bool {
		answer, err := s.Client.AuthorizationV1().SubjectAccessReviews().Create(s.t.Context(), question, metav1.CreateOptions{})
		return err == nil && answer.Status.Allowed
	})
}

func (s *Scenario) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}
