package instances_test

import (
	"encoding/json"
	"errors"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/settle/settle"
	"github.com/settle/settle/e2e/internal/controllertest"
	"github.com/settle/settle/e2e/internal/scenario"
	"github.com/settle/settle/internal/controller/api/kudo"
	"github.com/settle/settle/internal/testcluster"
	"github.com/settle/settle/report"
	"github.com/settle/settle/standard"
)

func TestTheLifeOfAnInstance(t *testing.T) {
	s := served(t)
	one := s.installed("SIZE: big").hasConfig("1.0.0 big red none")
	status := one.says("ResourcesReady", "the plan deploy is complete")
	if backup := status.PlanStatus["backup"]; len(status.PlanStatus) != 6 || backup.Status != kudo.NeverRun || len(backup.Phases) != 1 {
		t.Errorf("not every plan is listed: %+v", status.PlanStatus)
	}

	one.update("NOTE: hello").completes("update").hasConfig("1.0.0 big red hello")
	one.update("COLOUR: blue").completes("paint").hasConfig("1.0.0 big blue hello")
	one.update("COLOUR: null").completes("paint").hasConfig("1.0.0 big red hello")
	one.update(`NOTE: ""`).completes("update").hasConfig("1.0.0 big red ")
	one.trigger("backup").completes("backup")
	one.trigger("backup").completes("backup")
	one.update("COLOUR: red").completes("update")
	one.hasRun("backup=2 deploy=1 paint=2 update=2")

	s.Create(database("2.0.0"))
	one.upgrade("db-2.0.0").completes("upgrade").hasConfig("2.0.0 big red ")
	one.uninstall().isGone()
	one.hasConfig("").hasRun("backup=2 cleanup=1 deploy=1 paint=2 update=2 upgrade=1")
	if apps, err := s.Settle.List(t.Context(), settle.ListOptions{Namespace: s.Namespace}); err != nil || len(apps) > 0 {
		t.Errorf("got %v, %v", apps, err)
	}
}

func TestTheStatusIsInProgressBeforeAnyOtherWrite(t *testing.T) {
	s := served(t)
	one := s.installed("")
	var atFirstWrite atomic.Pointer[kudo.PlanStatus]
	s.Proxy.Intercept(func(r testcluster.Request) testcluster.Fault {
		if r.IsWrite() && !strings.Contains(r.Path, "/instances/") && !strings.Contains(r.Path, "/events") {
			atFirstWrite.CompareAndSwap(nil, new(one.get().Status.PlanStatus["paint"]))
		}
		return nil
	})
	one.update("COLOUR: blue").completes("paint")
	s.Proxy.Intercept(nil)
	if seen := atFirstWrite.Load(); seen.Status != kudo.InProgress || steps(*seen) != "PENDING PENDING PENDING PENDING" {
		t.Errorf("got %+v", seen)
	}
}

func TestAChangeForTheRunningPlanTakesItsPlace(t *testing.T) {
	s := served(t)
	one := s.install("one", "db-1.0.0", "HOLD: '[paint]'").completes("deploy")
	one.update("COLOUR: blue").isHeld("paint")
	one.update("COLOUR: pink").reaches("paint", kudo.InProgress)
	one.isHeld("paint").setGate("paint", "open").completes("paint").hasConfig("1.0.0 small pink none")
}

func TestAChangeThatIsTakenBackBeforeItsPlanBegins(t *testing.T) {
	s := served(t)
	one := s.installed("")
	isLock := func(r testcluster.Request) bool { return r.IsWrite() && strings.Contains(r.Path, "/leases") }
	s.Proxy.Intercept(testcluster.FirstN(1, isLock, testcluster.Delay(3*time.Second)))
	one.update("COLOUR: blue").reaches("paint", kudo.InProgress)
	one.update("COLOUR: red").completes("paint").hasConfig("1.0.0 small red none")
}

func TestAPlanStopsWhenItsAccountGoes(t *testing.T) {
	s := served(t)
	one := s.install("one", "db-1.0.0", "HOLD: '[deploy]'").isHeld("deploy")
	s.Delete("ServiceAccount/" + controllertest.Account)
	one.says("Retrying", "there is no ServiceAccount")
	s.Create("{apiVersion: v1, kind: ServiceAccount, metadata: {name: " + controllertest.Account + "}}")
	one.setGate("deploy", "open").completes("deploy").hasRun("deploy=1")
}

func TestAFailedPlanIsNotRepeatedUntilSomeoneAsks(t *testing.T) {
	s := newTenant(t)
	first := s.start()
	one := s.install("one", "db-1.0.0", "HOLD: '[deploy]'").isHeld("deploy").setGate("deploy", "broken")
	failed := one.reaches("deploy", kudo.FatalError)
	const cause = "one-gate-deploy failed"
	if steps(failed) != "COMPLETE COMPLETE FATAL_ERROR PENDING" || !strings.Contains(failed.Message, cause) || failed.Phases[0].Steps[2].Message == "" {
		t.Errorf("got %+v", failed)
	}
	one.says("PlanInFatalError", cause)
	s.AwaitEvent("one", cause)

	// Neither a restart nor an edit of the package or of the labels runs it. The other Instance shows that they have been seen.
	first.Stop()
	s.Patch("OperatorVersion.kudo.dev/db-1.0.0", "spec: {connectionString: x}")
	s.Patch(one.ref(), "metadata: {labels: {team: a}}")
	s.start()
	s.install("other", "db-1.0.0", "").completes("deploy")
	one.hasRun("deploy=1")

	one.setGate("deploy", "open").trigger("deploy").completes("deploy").hasRun("deploy=2")
}

func TestWhatMayPassIsTriedAgain(t *testing.T) {
	s := served(t)
	one := s.installed("")
	denied := testcluster.Refuse(apierrors.NewForbidden(corev1.Resource("things"), "one", errors.New(`User "deployer" cannot patch resource "things"`)))
	s.Proxy.Intercept(func(r testcluster.Request) testcluster.Fault {
		if strings.Contains(r.Path, "/secrets") {
			return denied
		}
		return nil
	})
	one.update("NOTE: hello").says("Retrying", "could not be checked")

	s.Proxy.Intercept(func(r testcluster.Request) testcluster.Fault {
		if r.IsWrite() && strings.HasSuffix(r.Path, "/one-config") {
			return denied
		}
		return nil
	})
	if retrying := one.reaches("update", kudo.Error); !strings.Contains(retrying.Message, "one-config") {
		t.Errorf("got %+v", retrying)
	}
	s.Proxy.Intercept(nil)
	one.completes("update").hasConfig("1.0.0 small red hello")
}

func TestPlansRunAsTheNamespacesAccount(t *testing.T) {
	s := newTenant(t)
	s.Delete("OperatorVersion.kudo.dev/db-1.0.0")
	s.Create(withConfig("{apiVersion: v1, kind: ResourceQuota, metadata: {name: quota}}"))
	s.Delete("ServiceAccount/" + controllertest.Account)
	s.start()
	one := s.install("one", "db-1.0.0", "")
	one.says("ServiceAccountNotFound", s.Namespace+"/"+controllertest.Account)
	one.hasRun("")

	s.Create("{apiVersion: v1, kind: ServiceAccount, metadata: {name: " + controllertest.Account + "}}")
	one.says("Retrying", "resourcequotas")
	if s.Get("ResourceQuota/quota") != nil {
		t.Error("the plan has made what its account may not")
	}

	// The steps before the denial are not repeated until the permission is there.
	denied := one.get().Status.Execution.Message
	one.await(func(s kudo.InstanceStatus) bool {
		return s.Execution.Status == kudo.Error && s.Execution.Message != denied
	})
	one.hasRun("deploy=1")
	s.Create(`{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: all},
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}, subjects: [{kind: ServiceAccount, name: deployer}]}`)
	one.completes("deploy").hasRun("deploy=2")
}

func TestChildrenComeFromOperatorVersions(t *testing.T) {
	s := served(t)
	s.Delete("OperatorVersion.kudo.dev/db-1.0.0")
	s.Create(database("2.0.0"))
	s.Create(shop)
	one := s.install("one", "shop-1.0.0", "")
	one.says("InvalidOperatorVersion", "needs an OperatorVersion for db-1.0.0")

	s.Create(database("1.0.0"))
	one.completes("deploy")
	one.update("THEME: gold").completes("deploy")
	if got := s.valueOf("one-db-config"); got != "1.0.0 small gold none" {
		t.Errorf("the child has %q", got)
	}
	one.uninstall().isGone()
	one.hasRun("db/cleanup=1 db/deploy=1 db/paint=1")
}

func TestParameterValuesAreNotShown(t *testing.T) {
	const value = "Quite_Private"
	s := newTenant(t)
	s.Delete("OperatorVersion.kudo.dev/db-1.0.0")
	s.Create(withConfig(`{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {ports: [{port: 80, name: "{{ .Params.NOTE }}"}]}}
{{- if eq .Params.COUNT "2" }}{{ fail .Params.NOTE }}{{ end }}`))
	controller := s.start()

	one := s.install("one", "db-1.0.0", "NOTE: "+value)
	failed := one.says("PlanInFatalError", `Invalid value: "***"`)
	refused := one.update(`COUNT: "2"`).says("ChangeRefused", "fail: ***")
	s.AwaitEvent("one", "fail: ***")
	shown, err := json.Marshal([]any{failed, refused, s.Events(), controller.Log()})
	if err != nil || strings.Contains(string(shown), value) {
		t.Errorf("got %v in %s", err, shown)
	}
}

func TestTheCLIReadsAnInstancesAppAndCannotChangeIt(t *testing.T) {
	s := served(t)
	rules, err := standard.Rules()
	s.check(err)
	cli := s.As(s.Config, settle.WithRules(rules))
	wait := func() *scenario.Run {
		return cli.StartWait(settle.WaitOptions{Namespace: s.Namespace, Names: []string{"instance/one"}})
	}

	one := s.install("one", "db-1.0.0", "HOLD: '[deploy]', NOTE: hello").isHeld("deploy")
	waiting := wait().Says("the plan deploy is running")
	one.setGate("deploy", "open")
	waiting.Settles()
	one.update("SIZE: big")
	wait().Ends(report.Failed, "SIZE is immutable")

	status, err := s.Settle.Status(t.Context(), settle.StatusOptions{App: "one", Namespace: s.Namespace})
	if err != nil || status.Outcome != report.Settled || len(status.Objects) != 2 {
		t.Errorf("got %+v, %v", status, err)
	}
	history, err := s.Settle.History(t.Context(), settle.HistoryOptions{App: "one", Namespace: s.Namespace})
	if err != nil || len(history) != 1 || !strings.HasPrefix(history[0].Description, "plan deploy") {
		t.Errorf("got %+v, %v", history, err)
	}
	input, err := s.Settle.Get(t.Context(), settle.GetOptions{App: "one", Namespace: s.Namespace})
	if err != nil || input.Parameters["NOTE"] != "hello" {
		t.Errorf("got %+v, %v", input, err)
	}
	one.deleteApp().Ends(report.Refused, "Instance one")
}

func TestInstancesAtRestOrOfAnotherShardCauseNoRequest(t *testing.T) {
	s := newTenant(t)
	first := s.start()
	one := s.installed("")
	s.install("refused", "db-1.0.0", "COUNT: many").says("ChangeRefused", "COUNT")
	first.Stop()
	moved := s.install("moved", "db-1.0.0", "")
	s.Patch(moved.ref(), "metadata: {labels: {settle.dev/shard: elsewhere}}")

	s.Proxy.Reset()
	s.start()
	s.Patch("OperatorVersion.kudo.dev/db-1.0.0", "metadata: {labels: {seen: again}}")
	s.install("last", "db-1.0.0", "").completes("deploy")
	about := s.Proxy.Requests().Where(func(r testcluster.Request) bool {
		return strings.Contains(r.Path, ".one") || strings.Contains(r.Path, "/one") || strings.Contains(r.Path, "refused") || strings.Contains(r.Path, "moved")
	})
	if len(about) > 0 {
		t.Errorf("got:\n%s", about)
	}
	one.hasRun("deploy=1")
}
