package instances_test

import (
	"testing"

	"github.com/settle/settle"
	"github.com/settle/settle/e2e/internal/controllertest"
	"github.com/settle/settle/e2e/internal/scenario"
	"github.com/settle/settle/internal/controller/api/kudo"
)

func TestUninstallStopsTheRunningPlanAndNeedsNoOperatorVersion(t *testing.T) {
	s := served(t)
	one := s.installed("HOLD: '[backup, cleanup]'")
	one.trigger("backup").isHeld("backup")
	s.Delete("OperatorVersion.kudo.dev/db-1.0.0")

	one.uninstall().isHeld("cleanup").reaches("cleanup", kudo.InProgress)
	if backup := one.get().Status.PlanStatus["backup"]; backup.Status != kudo.FatalError {
		t.Errorf("got %+v", backup)
	}
	one.setGate("cleanup", "open").isGone()
	one.hasConfig("").hasRun("backup=1 cleanup=1 deploy=1")
}

func TestUninstallDoesNotWaitForAnAccountThatIsGone(t *testing.T) {
	s := served(t)
	one := s.installed("HOLD: '[cleanup]'")
	one.uninstall().isHeld("cleanup")
	s.Delete("ServiceAccount/" + controllertest.Account)
	one.isGone()
	s.AwaitEvent("one", "remove them with settle delete -a one")

	one.hasConfig("1.0.0 small red none")
	s.Delete("Lease/settle.app.one") // rather than wait for it to expire
	one.deleteApp().Settles()
	one.hasConfig("")
}

func TestACleanupThatFailsCanBeTriggeredOrSkipped(t *testing.T) {
	s := served(t)
	one := s.installed("HOLD: '[cleanup]'")
	one.uninstall().isHeld("cleanup").setGate("cleanup", "broken")
	one.says("PlanInFatalError", kudo.SkipCleanupAnnotation)

	one.update("NOTE: late").says("PlanInFatalError", "")
	s.AwaitEvent("one", "the change is refused: the Instance is being deleted")
	one.hasRun("cleanup=1 deploy=1")
	one.trigger("cleanup").reaches("cleanup", kudo.FatalError)
	one.hasConfig("1.0.0 small red none").hasRun("cleanup=2 deploy=1")

	s.Patch(one.ref(), "metadata: {annotations: {"+kudo.SkipCleanupAnnotation+": 'true'}}")
	one.isGone()
	one.hasConfig("").hasRun("cleanup=2 deploy=1")
}

func TestUninstallSparesWhatTheInstanceNeverHad(t *testing.T) {
	s := served(t)
	s.Apply(scenario.ConfigMap("kept", "the app's")).Settles()
	s.Create(scenario.ConfigMap(scenario.App+"-config", "a stranger's"))

	namesake := s.install(scenario.App, "db-1.0.0", "")
	namesake.says("PlanInFatalError", "app-config: it exists")
	namesake.uninstall().isGone()
	if s.valueOf("kept") != "the app's" {
		t.Error("the app of the same name was deleted")
	}
	namesake.hasConfig("a stranger's").hasRun("")
}

func TestDeletingTheNamespaceDoesNotHang(t *testing.T) {
	s := served(t)
	one := s.installed("")
	s.Delete("Namespace/" + s.Namespace)
	one.isGone()
}

// deleteApp does as settle delete --no-hooks does.
func (i *instance) deleteApp() *scenario.Run {
	return i.With(func(o *settle.ApplyOptions) { o.App = i.name }).StartDelete(settle.DeleteOptions{NoHooks: true})
}
