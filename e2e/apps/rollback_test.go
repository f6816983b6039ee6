package apps_test

import (
	"testing"

	"github.com/settle/settle"
	"github.com/settle/settle/e2e/internal/scenario"
	"github.com/settle/settle/report"
)

func TestRollback(t *testing.T) {
	s := scenario.New(t)
	s.Rollback(0).Ends(report.Refused, "there is no app")
	s.Apply(a).Settles()
	s.Rollback(0).Ends(report.Refused, "no good revision")
	s.Apply(scenario.ConfigMap("a", "2"), b).Settles()
	s.Rollback(7).Ends(report.Refused, "no revision 7")
	s.Rollback(0).Settles()
	has(t, s, "ConfigMap/a", "data.value", "1")
	absent(t, s, "ConfigMap/b")
	s.Rollback(2).Settles()
	has(t, s, "ConfigMap/a", "data.value", "2")
	equal(t, "the history", history(t, s), "1 settled install, 2 settled upgrade, 3 settled rollback to 1, 4 settled rollback to 2")
}

func TestRollbackOnFailure(t *testing.T) {
	s := scenario.New(t).With(func(o *settle.ApplyOptions) { o.RollbackOnFailure = true })
	s.Apply(a, scenario.Deployment("web", "1")).Settles()
	run := s.Apply(b, scenario.Deployment("web", "missing")).Ends(report.Failed)
	equal(t, "the restored revision", run.Result.RolledBackTo, 1)
	present(t, s, "ConfigMap/a")
	absent(t, s, "ConfigMap/b", lease)
	equal(t, "the history", history(t, s), "1 settled install, 2 failed upgrade, 3 settled rollback to 1")
	equal(t, "the outcome", statusOf(t, s).Outcome, report.Settled)
}

func TestHistoryIsTrimmedButForTheLastGoodRevision(t *testing.T) {
	s := scenario.New(t).With(func(o *settle.ApplyOptions) { o.History = 2 })
	s.Apply(b).Settles()
	s.Apply(a).Settles()
	for _, name := range []string{"p", "q", "r", "r"} {
		s.Apply(scenario.Merged(scenario.Service(name), "spec: {ports: [{port: 70000}]}")).Ends(report.Failed)
	}
	equal(t, "the history", history(t, s), "2 settled upgrade, 4 failed upgrade, 5 failed upgrade")
	equal(t, "settle's Secrets", stored(s), 1+3)
	s.Rollback(0).Settles()
	equal(t, "settle's Secrets", stored(s), 1+2)
}

func TestRollbackAfterAFailureRemovesOnlyWhatThatRunMade(t *testing.T) {
	s := scenario.New(t)
	s.Apply(a, b).Settles()
	s.With(func(o *settle.ApplyOptions) { o.NoPrune = true }).Apply(a).Settles()
	s.Create(scenario.ConfigMap("adopted", "1"))
	careful := s.With(func(o *settle.ApplyOptions) { o.RollbackOnFailure, o.Adopt = true, true })
	run := careful.Apply(a, scenario.ConfigMap("adopted", "1"), scenario.Job("bad", "fail")).Ends(report.Failed)
	equal(t, "the revision restored", run.Result.RolledBackTo, 2)
	present(t, s, "ConfigMap/b", "ConfigMap/adopted")
	absent(t, s, "Job/bad")
	s.With(func(o *settle.ApplyOptions) { o.NoPrune = true }).Rollback(0).Settles().Warns("nothing is undone")

	equal(t, "the revision restored after a rollback", careful.Rollback(3).Ends(report.Failed).Result.RolledBackTo, 4)
}

func TestRollbackPrefersARevisionThatWasSeenToWork(t *testing.T) {
	s := scenario.New(t)
	hasty, version := s.With(func(o *settle.ApplyOptions) { o.NoWait = true }), func(value string) string { return scenario.ConfigMap("a", value) }
	hasty.Apply(version("verified later")).Settles()
	s.Apply(version("verified later")).Settles()
	hasty.Apply(version("unverified")).Settles()
	s.Apply(version("last")).Settles()
	s.Rollback(0).Settles()
	has(t, s, "ConfigMap/a", "data.value", "verified later")
}
