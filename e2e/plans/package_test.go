package plans_test

import (
	"os"
	"strings"
	"testing"

	"github.com/settle/settle"
	"github.com/settle/settle/e2e/internal/scenario"
	"github.com/settle/settle/report"
	"github.com/settle/settle/source"
	"github.com/settle/settle/source/kudo"
)

// store is a package whose deploy plan ends in a Job with the image tag CHECK.
func store(version string) files {
	return files{
		"operator.yaml": `{name: store, operatorVersion: ` + version + `, tasks: [
  {name: config, kind: Apply, spec: {resources: [config.yaml]}}, {name: check, kind: Apply, spec: {resources: [check.yaml]}},
  {name: tidy, kind: Delete, spec: {resources: [check.yaml]}}, {name: mark, kind: Apply, spec: {resources: [mark.yaml]}},
  {name: never, kind: Dummy}, {name: nothing, kind: Dummy, spec: {done: true}}],
  plans: {deploy: ` + serial("config", "nothing", "check", "tidy") + `, resize: ` + serial("config", "mark") +
			`, upgrade: ` + serial("config", "mark") + `, not-allowed: ` + serial("never") + `}}`,
		"params.yaml": `parameters: [{name: COLOUR, default: red}, {name: SIZE, default: "1", type: integer, trigger: resize},
  {name: CHECK, default: good}, {name: ZONE, default: a, immutable: true}, {name: DISK, default: small, trigger: not-allowed}]`,
		"templates/config.yaml": scenario.ConfigMap("config", "{{ .OperatorVersion }} {{ .Params.COLOUR }} {{ .Params.SIZE }}"),
		"templates/check.yaml":  scenario.Job("check", "{{ .Params.CHECK }}"),
		"templates/mark.yaml":   scenario.ConfigMap("ran-{{ .PlanName }}", "x"),
	}
}

func TestParametersAreKeptAndChooseThePlan(t *testing.T) {
	s := scenario.New(t)
	ran(t, s.StartFrom(store("1.0.0").given("COLOUR=blue")), "deploy")
	ran(t, s.StartFrom(store("1.0.0").given("SIZE=2")), "resize")
	wantValue(t, s, "config", "1.0.0 blue 2")
	ran(t, s.StartFrom(store("1.0.0").given("COLOUR=green")), "deploy")
	ran(t, s.StartFrom(store("1.1.0").given()), "upgrade")
	wantValue(t, s, "config", "1.1.0 green 2")
	wantValue(t, s, "ran-resize", "x")

	s.StartFrom(store("1.1.0").given("COLOR=pink")).Ends(report.Refused, "COLOUR")
	s.StartFrom(store("1.1.0").given("ZONE=b")).Ends(report.Refused, "ZONE", "immutable")
	s.StartFrom(store("1.0.0").given()).Ends(report.Refused, "1.1.0")
	s.Rollback(1).Ends(report.Refused, "plan")

	s.DeleteApp().Settles()
	wantAbsent(t, s, "ConfigMap/config", "ConfigMap/ran-resize", "ConfigMap/ran-upgrade")
}

func TestIdleRerunWritesNothingAndKeepsTheLastPlansStatus(t *testing.T) {
	s := scenario.New(t)
	ran(t, s.StartFrom(store("1.0.0").given("COLOUR=blue")), "deploy")

	proxy := s.Proxy()
	ran(t, s.As(proxy.Config).StartFrom(store("1.0.0").given("COLOUR=blue")), "")
	if writes := proxy.Requests().Writes(); len(writes) > 0 {
		t.Errorf("an idle run wrote:\n%s", writes)
	}
	wantStatus(t, s, report.Settled, "deploy=COMPLETE main=COMPLETE config=COMPLETE nothing=COMPLETE check=COMPLETE tidy=COMPLETE")
}

func TestUnfinishedPlanRunsAgain(t *testing.T) {
	s := scenario.New(t)
	ran(t, s.StartFrom(store("1.0.0").given()), "deploy")
	s.StartFrom(store("1.0.0").given("CHECK=fail")).Ends(report.Failed, "check")
	s.StartFrom(store("1.0.0").given()).Ends(report.Failed, "check").Did(report.Replaced, "Job/check")

	run := s.StartFrom(store("1.0.0").given("CHECK=slow"))
	run.Sees(func(e settle.Event) bool { return e.Action == report.Replaced }).Cancel()
	run.Ends(report.Interrupted)
	ran(t, s.StartFrom(store("1.0.0").given()), "deploy")
	ran(t, s.StartFrom(store("1.0.0").given()), "")
}

func TestDummyThatCannotFinishFailsUntilTheChangeIsUndone(t *testing.T) {
	s := scenario.New(t)
	ran(t, s.StartFrom(store("1.0.0").given()), "deploy")
	s.StartFrom(store("1.0.0").given("DISK=large")).Fails(report.CauseTaskFailed, "can never finish")
	wantStatus(t, s, report.Failed, "not-allowed=FATAL_ERROR main=FATAL_ERROR never=FATAL_ERROR")

	ran(t, s.StartFrom(store("1.0.0").given("DISK=small")), "")
	if status := statusOf(t, s); status.Outcome != report.Settled || strings.Contains(tree(status.App.Run.Steps), "FATAL_ERROR") {
		t.Errorf("status is %s: %s", status.Outcome, tree(status.App.Run.Steps))
	}
}

func TestFaultInALateStepStopsThePlanBeforeAnyWrite(t *testing.T) {
	s := scenario.New(t)
	f, proxy := store("1.0.0"), s.Proxy()
	f["templates/check.yaml"] = s.Custom("Unserved", "check")
	s.As(proxy.Config).StartFrom(f.given()).Ends(report.Refused, "check.yaml", "Unserved")
	if writes := proxy.Requests().Writes(); len(writes) > 0 {
		t.Errorf("a refused run wrote:\n%s", writes)
	}
}

func TestUnknownFieldIsDroppedWithAWarning(t *testing.T) {
	s := scenario.New(t)
	f := store("1.0.0")
	f["templates/check.yaml"] = scenario.Merged(scenario.Job("check", "1"), "spec: {retries: 3}")
	s.StartFrom(f.given()).Settles().Warns("retries")
}

func TestDiffShowsWhatThePlanWouldChange(t *testing.T) {
	s := scenario.New(t)
	ran(t, s.StartFrom(store("1.0.0").given()), "deploy")
	for parameter, want := range map[string]int{"SIZE=1": 0, "SIZE=2": 2} {
		diff, err := s.Settle.DiffFrom(t.Context(), store("1.0.0").given(parameter), s.Options)
		if err != nil || len(diff.Changes) != want {
			t.Errorf("with %s: %+v, %v; want %d changes", parameter, diff, err, want)
		}
	}
	wantValue(t, s, "config", "1.0.0 red 1")
}

func TestWaitOnAPackageAwaitsWhatItsPlansLeave(t *testing.T) {
	s := scenario.New(t)
	ran(t, s.StartFrom(store("1.0.0").given()), "deploy")
	for _, plan := range []string{"", "deploy"} {
		s.StartWait(settle.WaitOptions{App: scenario.App, Source: store("1.0.0").with(kudo.Options{Plan: plan})}).
			Settles().InSequence("ready ConfigMap/config").Without("Job/check")
	}
}

func TestLedgerExample(t *testing.T) {
	s := scenario.New(t)
	ledger := func(plan string, parameters ...string) source.Source {
		const dir = "../../examples/ledger"
		return kudo.New(os.DirFS(dir), dir, kudo.Options{Dir: dir, Plan: plan, Parameters: parameters})
	}
	ran(t, s.StartFrom(ledger("", "NODES=1", "AUDITOR=true")), "deploy").Did(report.Created, "Deployment/app-auditor")
	if instance := field(t, s, "Pod/app-0", "metadata", "labels", "kudo.dev/instance"); instance != "app" {
		t.Errorf("the pod's instance is %q", instance)
	}

	before := s.Get("Pod/app-0").GetUID()
	ran(t, s.StartFrom(ledger("", "INTERVAL=5")), "reconfigure")
	if s.Get("Pod/app-0").GetUID() == before {
		t.Error("the pod did not restart for its new configuration")
	}
	wantAbsent(t, s, "Pod/app-1")

	ran(t, s.StartFrom(ledger("", "AUDITOR=false")), "deploy").Did(report.Deleted, "Deployment/app-auditor").Did(report.Unchanged, "StatefulSet/app")
	for range 2 {
		ran(t, s.StartFrom(ledger("backup")), "backup").InSequence("created Job/app-backup", "ready Job/app-backup", "deleted Job/app-backup")
	}
	s.DeleteApp().Settles().InSequence("ready Job/app-cleanup", "COMPLETE cleanup", "deleted StatefulSet/app").Did(report.Kept, "PersistentVolumeClaim/app-backups")
	wantAbsent(t, s, "StatefulSet/app", "Service/app", "ConfigMap/app-config", "Job/app-cleanup")
}

func TestEditRoleCanRunAPackageThatTogglesOffAClusterRole(t *testing.T) {
	s := scenario.New(t)
	f := files{
		"operator.yaml": `{name: modest, operatorVersion: 1.0.0, plans: {deploy: ` + serial("role", "config") + `}, tasks: [
  {name: role, kind: Toggle, spec: {parameter: WIDE, resources: [role.yaml]}}, {name: config, kind: Apply, spec: {resources: [config.yaml]}}]}`,
		"params.yaml":           `parameters: [{name: WIDE, default: "false"}]`,
		"templates/role.yaml":   `{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: "{{ .Namespace }}"}}`,
		"templates/config.yaml": scenario.ConfigMap("config", "x"),
	}
	ran(t, s.As(s.ConfigFor("edit")).StartFrom(f.given()), "deploy").Did(report.Created, "ConfigMap/config")

	ran(t, s.StartFrom(f.given("WIDE=true")), "deploy").Did(report.Created, "ClusterRole/"+s.Namespace)
	ran(t, s.StartFrom(f.given("WIDE=false")), "deploy").Did(report.Deleted, "ClusterRole/"+s.Namespace)
}
