package instances_test

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/settle/settle/e2e/internal/scenario"
	"github.com/settle/settle/internal/controller/api/kudo"
	"github.com/settle/settle/internal/testcluster"
)

// isRefused also asserts that no plan's status has changed.
func (i *instance) isRefused(reason, words string) {
	i.t.Helper()
	status := i.says(reason, words)
	if !meta.IsStatusConditionFalse(status.Conditions, kudo.Accepted) || !equality.Semantic.DeepEqual(status.PlanStatus, i.before.PlanStatus) {
		i.t.Errorf("after %q, got %+v", words, status)
	}
}

func TestWhatKUDOsWebhookRefusesChangesNothing(t *testing.T) {
	s := served(t)
	s.Create(database("0.9.0"))
	s.Create(database("2.0.0"))
	one := s.installed("")
	s.Proxy.Reset()

	const original = "operatorVersion: {name: db-1.0.0, namespace: null}, parameters: null, planExecution: null"
	for _, c := range []struct{ spec, reason, words string }{
		{"parameters: {COLOR: blue}", "ChangeRefused", `spec.parameters: db has no parameter COLOR; did you mean "COLOUR"?`},
		{"parameters: {COUNT: many}", "ChangeRefused", "COUNT must be a whole number"},
		{"parameters: {SIZE: big}", "ChangeRefused", "SIZE is immutable"},
		{"parameters: {COLOUR: blue, TARGET: tape}", "ChangeRefused", "trigger different plans"},
		{"planExecution: {planName: restore}", "ChangeRefused", `has no plan "restore"`},
		{"planExecution: {planName: cleanup}", "ChangeRefused", "runs only when the app is deleted"},
		{"planExecution: {planName: backup}, parameters: {NOTE: hello}", "ChangeRefused", "the rest of the spec calls for update"},
		{"planExecution: {planName: backup}, operatorVersion: {name: db-2.0.0}", "ChangeRefused", "the rest of the spec calls for upgrade"},
		{"operatorVersion: {name: db-2.0.0}, parameters: {COLOUR: blue}", "ChangeRefused", "the change to COLOUR triggers paint"},
		{"operatorVersion: {name: db-0.9.0}", "ChangeRefused", "cannot go back to 0.9.0"},
		{"operatorVersion: {name: db-3.0.0}", "InvalidOperatorVersion", "there is no OperatorVersion db-3.0.0"},
		{"operatorVersion: {namespace: default}", "ForeignOperatorVersion", "is in namespace default"},
	} {
		one.change(c.spec).isRefused(c.reason, c.words)
		s.AwaitEvent("one", c.words)
		one.change(original).completes("deploy").says("ResourcesReady", "")
	}
	others := s.Proxy.Requests().Writes().Where(func(r testcluster.Request) bool {
		return !strings.HasSuffix(r.Path, "/instances/one/status") && !strings.Contains(r.Path, "/events")
	})
	if len(others) > 0 {
		t.Errorf("got:\n%s", others)
	}
}

func TestARefusedChangeLeavesTheRunningPlanAlone(t *testing.T) {
	s := served(t)
	s.Create(database("2.0.0"))
	one := s.install("one", "db-1.0.0", "HOLD: '[deploy]'").isHeld("deploy")

	one.trigger("backup").isRefused("ChangeRefused", "backup was triggered while deploy was running")
	one.update("SIZE: big").isRefused("ChangeRefused", "SIZE is immutable")
	one.update("SIZE: null").reaches("deploy", kudo.InProgress)
	one.upgrade("db-2.0.0").isRefused("ChangeRefused", "the upgrade came while the plan deploy was running")
	one.upgrade("db-1.0.0").reaches("deploy", kudo.InProgress)
	one.update("COLOUR: blue").isRefused("ChangeRefused", "once that has ended, trigger paint")

	one.setGate("deploy", "open").await(func(s kudo.InstanceStatus) bool { return s.PlanStatus["deploy"].Status == kudo.Complete })
	one.says("ChangeRefused", "trigger paint")
	one.hasConfig("1.0.0 small red none").hasRun("deploy=1")
	if attempts := one.attempts(); len(attempts) != 1 {
		t.Errorf("the plan was interrupted: %+v", attempts)
	}
	one.trigger("paint").completes("paint").hasConfig("1.0.0 small blue none")
}

func TestARefusedPackageIsJudgedAgainOnceItIsMended(t *testing.T) {
	s := newTenant(t)
	s.Delete("OperatorVersion.kudo.dev/db-1.0.0")
	s.Create(withConfig("kind: {{ .Params.KIND }}"))
	s.start()
	one := s.install("one", "db-1.0.0", "")
	status := one.says("ChangeRefused", "db-1.0.0/templates/config.yaml:1: db has no parameter KIND")
	if status.PlanStatus["deploy"].Status != kudo.NeverRun || len(one.get().Finalizers) > 0 {
		t.Errorf("got %+v", one.get())
	}
	s.Patch("OperatorVersion.kudo.dev/db-1.0.0", "spec: {templates: {config.yaml: '"+scenario.ConfigMap("one-config", "mended")+"'}}")
	one.completes("deploy").hasConfig("mended")
}
