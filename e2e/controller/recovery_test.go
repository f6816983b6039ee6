package controller_test

import (
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle"
	"github.com/settle/settle/e2e/internal/controllertest"
	"github.com/settle/settle/e2e/internal/scenario"
	"github.com/settle/settle/internal/controller/api/v1alpha1"
	"github.com/settle/settle/internal/testcluster"
	"github.com/settle/settle/report"
)

// TestAKillAtEveryWrite has a successor finish each change. It goes on until a controller gets through the change unharmed.
func TestAKillAtEveryWrite(t *testing.T) {
	first := manifests(scenario.ConfigMap("kept", "1"), scenario.ConfigMap("dropped", "1"))
	for name, c := range map[string]struct {
		// change is made while no controller runs. An App that is installed has settled at the first source.
		isInstalled bool
		change      func(s *controllertest.Scenario)
		// revision is zero for an App that goes. Want has the values of kept, dropped and added.
		revision int
		want     string
	}{
		"install": {change: func(*controllertest.Scenario) {}, revision: 1, want: "1,1,"},
		"upgrade": {isInstalled: true, revision: 2, want: "2,,2", change: func(s *controllertest.Scenario) {
			s.SetSource(app, manifests(scenario.ConfigMap("kept", "2"), scenario.ConfigMap("added", "2")))
		}},
		"repair": {isInstalled: true, revision: 1, want: "1,1,", change: func(s *controllertest.Scenario) {
			s.Delete("ConfigMap/dropped")
			s.Edit("kubectl-edit", "ConfigMap/kept", "data: {value: mine}")
		}},
		"delete": {isInstalled: true, want: ",,", change: func(s *controllertest.Scenario) { s.Delete(appRef) }},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for write, wasCut := 1, true; wasCut && !t.Failed(); write++ {
				// A subtest that is skipped must end the loop.
				wasCut = false
				t.Run(fmt.Sprint(write), func(t *testing.T) {
					s := controllertest.On(t, scenario.On(t, testcluster.New(t)))
					s.SetSource(app, first)
					s.CreateApp(app, "deletionPolicy: Delete")
					if c.isInstalled {
						installer := s.StartController()
						s.AwaitReady(app, 1)
						installer.Kill()
					}
					c.change(s)

					isDone := func() bool {
						values := strings.Join([]string{valueOf(s, "kept"), valueOf(s, "dropped"), valueOf(s, "added")}, ",")
						return values == c.want && hasEnded(t, s, c.revision)
					}
					wasCut = s.KillAtWrite(write, isDone)
					if wasCut {
						s.StartController()
					} else if write < 5 {
						t.Fatal("the change took too few writes for this test to mean anything")
					}
					s.Eventually(isDone)
				})
			}
		})
	}
}

// hasEnded reports whether the App and its record agree that this revision has settled, or with zero that both are gone.
func hasEnded(t *testing.T, s *controllertest.Scenario, revision int) bool {
	now := s.App(app)
	if revision == 0 {
		return now == nil && len(s.List("Secret")) == 0
	}
	found, err := s.Settle.Status(t.Context(), settle.StatusOptions{App: app})
	return err == nil && found.Outcome == report.Settled && found.App.Run.Revision == revision && len(now.Finalizers) == 1 &&
		readyOf(now.Status).Status == "True" && now.Status.Applied.Revision == revision
}

func TestANewLeaderFinishesTheRun(t *testing.T) {
	for name, c := range map[string]struct {
		end  func(*controllertest.Process)
		want report.Outcome
	}{
		"killed": {(*controllertest.Process).Kill, report.Abandoned},
		"stopped": {func(p *controllertest.Process) {
			if code := p.Stop(); code != 0 {
				t.Errorf("a clean stop exits with %d", code)
			}
		}, report.Interrupted},
	} {
		t.Run(name, func(t *testing.T) {
			s := controllertest.New(t)
			s.InstallShard()
			leader := s.StartController("--leader-elect")
			s.SetSource(app, manifests(scenario.Annotated(scenario.ConfigMap("gate", "closed"), "settle.dev/ready-when", "'open' in data")))
			s.CreateApp(app, "")
			s.AwaitSaying(app, v1alpha1.Reconciling, "gate")
			standby := s.StartController("--leader-elect")
			s.Eventually(func() bool { return strings.Contains(strings.ToLower(standby.Log()), "attempting to acquire") })
			firstHolder := holderOf(s, "settle-controller-"+s.Namespace)

			c.end(leader)
			if c.want == report.Interrupted && holderOf(s, "settle-controller-"+s.Namespace) == firstHolder {
				t.Error("a clean stop has kept the leader's Lease")
			}
			s.Patch("ConfigMap/gate", "data: {open: 'yes'}")
			s.AwaitReady(app, 1)
			history, err := s.Settle.History(t.Context(), settle.HistoryOptions{App: app})
			if err != nil || len(history[0].Details.Attempts) != 2 || history[0].Details.Attempts[0].Outcome != c.want {
				t.Errorf("the history is %+v, %v", history[0].Details, err)
			}
		})
	}
}

func holderOf(s *controllertest.Scenario, lease string) string {
	holder, _, _ := unstructured.NestedString(s.Get("Lease/"+lease).Object, "spec", "holderIdentity")
	return holder
}

func TestALeaderThatIsCutOffExits(t *testing.T) {
	s := controllertest.New(t)
	s.InstallShard()
	leader := s.StartController("--leader-elect")
	s.SetSource(app, manifests(scenario.ConfigMap("settings", "1")))
	s.CreateApp(app, "")
	s.AwaitReady(app, 1)
	s.Proxy.SetDown(true)
	if code := leader.Wait(); code != 1 || !strings.Contains(leader.Log(), "leader election lost") {
		t.Errorf("it exits with %d", code)
	}
}

func TestChangesDuringAnOutageAreNoticedAfterIt(t *testing.T) {
	s := deployed(t, "", scenario.ConfigMap("settings", "1"))
	s.SetSource("other", manifests(scenario.ConfigMap("other", "1")))
	s.CreateApp("other", "")
	s.AwaitReady("other", 1)

	s.Proxy.SetDown(true)
	s.SetSource(app, manifests(scenario.ConfigMap("settings", "2")))
	s.Delete("ConfigMap/other")
	s.Proxy.SetDown(false)
	s.AwaitReady(app, 2)
	s.Eventually(func() bool { return valueOf(s, "other") == "1" })
}
