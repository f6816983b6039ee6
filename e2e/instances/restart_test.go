package instances_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/settle/settle"
	"github.com/settle/settle/internal/controller/api/kudo"
	"github.com/settle/settle/internal/testcluster"
	"github.com/settle/settle/report"
)

// attempts returns the runs in the history of the Instance's app.
func (i *instance) attempts() []report.Attempt {
	i.t.Helper()
	revisions, err := i.Settle.History(i.t.Context(), settle.HistoryOptions{App: i.name, Namespace: i.Namespace})
	i.check(err)
	var attempts []report.Attempt
	for _, revision := range revisions {
		attempts = append(attempts, revision.Details.Attempts...)
	}
	return attempts
}

func TestAPlanGoesOnAfterAKillWithTheParametersThatWereAccepted(t *testing.T) {
	s := newTenant(t)
	first := s.start()
	one := s.install("one", "db-1.0.0", "HOLD: '[deploy]', NOTE: accepted").isHeld("deploy")
	uid := one.get().Status.PlanStatus["deploy"].UID
	first.Kill()
	s.Delete("Lease/settle.app.one") // rather than wait for it to expire

	one.update("NOTE: refused, COUNT: many")
	s.start()
	one.says("ChangeRefused", "COUNT")
	status := one.setGate("deploy", "open").await(func(s kudo.InstanceStatus) bool { return s.PlanStatus["deploy"].Status == kudo.Complete })
	if status.PlanStatus["deploy"].UID != uid {
		t.Error("the plan has a new uid")
	}
	one.hasConfig("1.0.0 small red accepted").hasRun("deploy=1")
}

func TestAPlanGoesOnUnderANewLeader(t *testing.T) {
	s := newTenant(t)
	s.InstallShard()
	flags := append([]string{"--leader-elect", "--leader-election-namespace", s.Namespace}, kudoFlags...)
	leader := s.StartController(flags...)
	one := s.install("one", "db-1.0.0", "HOLD: '[deploy]'").isHeld("deploy")
	s.StartController(flags...)
	if code := leader.Stop(); code != 0 {
		t.Errorf("the leader's exit code is %d", code)
	}
	one.setGate("deploy", "open").completes("deploy").hasRun("deploy=1")
}

func TestAnEndThatTheStatusMissedIsTakenFromTheRecord(t *testing.T) {
	for _, c := range []struct {
		plan, gate string
		want       kudo.Status
	}{
		{"backup", "open", kudo.Complete},
		{"backup", "broken", kudo.FatalError},
		{"cleanup", "broken", kudo.FatalError},
	} {
		t.Run(c.plan+" "+c.gate, func(t *testing.T) {
			s := newTenant(t)
			first := s.start()
			one := s.installed("HOLD: '[" + c.plan + "]'")
			if c.plan == "cleanup" {
				one.uninstall()
			} else {
				one.trigger(c.plan)
			}
			one.isHeld(c.plan)
			s.Proxy.Intercept(func(r testcluster.Request) testcluster.Fault {
				if strings.HasSuffix(r.Path, "/instances/one/status") {
					return testcluster.Status(http.StatusServiceUnavailable)
				}
				return nil
			})
			one.setGate(c.plan, c.gate)
			s.Eventually(func() bool { return s.Get("Lease/settle.app.one") == nil })
			first.Kill()
			s.Proxy.Intercept(nil)

			s.start()
			one.reaches(c.plan, c.want)
			one.hasRun(c.plan + "=1 deploy=1")
		})
	}
}

func TestAStaleCacheRunsNoPlanTwice(t *testing.T) {
	s := newTenant(t)
	one := s.install("one", "db-1.0.0", "")
	first := s.start()
	one.completes("deploy")
	first.Stop()
	one.trigger("backup")

	// The controller lists the Instances, and hears no more of them. So its cache has a trigger that was never handled.
	s.Proxy.Intercept(func(r testcluster.Request) testcluster.Fault {
		switch {
		case !r.IsWatch() || !strings.HasSuffix(r.Path, "/instances"):
			return nil
		case r.Query.Has("sendInitialEvents"):
			return testcluster.Status(http.StatusBadRequest)
		}
		return func(_ http.ResponseWriter, r *http.Request, _ http.Handler) { <-r.Context().Done() }
	})
	s.start()
	one.completes("backup")

	// Each edit has the Instance reconciled. By the last, whatever the first has started would have shown.
	isRead := func(r testcluster.Request) bool { return !r.IsWrite() && strings.HasSuffix(r.Path, "/instances/one") }
	for n := range 5 {
		s.Proxy.Reset()
		s.Patch("OperatorVersion.kudo.dev/db-1.0.0", fmt.Sprintf("metadata: {labels: {edit: '%d'}}", n))
		s.Eventually(func() bool { return len(s.Proxy.Requests().Where(isRead)) > 0 })
	}
	if status := one.get().Status; status.Execution.Status != kudo.Complete || len(one.attempts()) != 2 {
		t.Errorf("got %+v", status.Execution)
	}
	one.hasRun("backup=1 deploy=1")
}

// killAtEveryWrite kills a controller at the first write of an operation, then one at the second, and so on, each time for a new Instance.
func killAtEveryWrite(t *testing.T, prepare func(s *tenant, name string) *instance, ask, expect func(*instance), isDone func(*instance) bool) {
	s := newTenant(t)
	mender := s.start()
	for write := 1; ; write++ {
		one := prepare(s, fmt.Sprint("cut", write))
		mender.Stop()
		ask(one)
		wasCut := s.KillAtWrite(write, func() bool { return isDone(one) }, kudoFlags...)
		if wasCut {
			mender = s.start()
		}
		expect(one)
		if !wasCut {
			t.Logf("it takes %d writes", write-1)
			return
		}
	}
}

func TestAKillAtEveryWriteOfAnInstall(t *testing.T) {
	killAtEveryWrite(t,
		func(s *tenant, name string) *instance { return &instance{tenant: s, name: name} },
		func(one *instance) { *one = *one.install(one.name, "db-1.0.0", "NOTE: hello") },
		func(one *instance) { one.completes("deploy").hasConfig("1.0.0 small red hello").hasRun("deploy=1") },
		func(one *instance) bool { return one.lastPlan(one.get().Status).Status == kudo.Complete })
}

func deployed(s *tenant, name string) *instance {
	return s.install(name, "db-1.0.0", "").completes("deploy")
}

func TestAKillAtEveryWriteOfATriggeredPlan(t *testing.T) {
	killAtEveryWrite(t, deployed,
		func(one *instance) { one.trigger("backup") },
		func(one *instance) { one.completes("backup").hasRun("backup=1 deploy=1") },
		func(one *instance) bool { return one.lastPlan(one.get().Status).Status == kudo.Complete })
}

func TestAKillAtEveryWriteOfAnUninstall(t *testing.T) {
	killAtEveryWrite(t, deployed,
		func(one *instance) { one.uninstall() },
		func(one *instance) {
			one.isGone()
			one.hasConfig("").hasRun("cleanup=1 deploy=1")
		},
		func(one *instance) bool { return one.get() == nil })
}
