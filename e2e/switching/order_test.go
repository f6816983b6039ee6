package switching_test

import (
	"strings"
	"testing"

	"github.com/settle/settle"
	"github.com/settle/settle/e2e/internal/scenario"
	"github.com/settle/settle/report"
	"github.com/settle/settle/status"
)

// held has a finalizer, so that the test chooses when it is gone.
func held(document string) string {
	return scenario.Merged(document, "metadata: {finalizers: [example.com/hold]}")
}

// wantDeletedFirst lets a held object go, once sure that the other has waited for it.
func wantDeletedFirst(t *testing.T, s *scenario.Scenario, first, second string) {
	t.Helper()
	run := s.StartDelete(settle.DeleteOptions{}).Sees(in(status.Terminating, first))
	wantPresent(t, s, second)
	s.Patch(first, "metadata: {finalizers: null}")
	wantOrder(t, run.Settles(), in(status.Terminating, first), deleted(second))
	wantAbsent(t, s, first, second)
}

func TestStatedOrder(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		first, second []string
		config        string
	}{
		"settle":    {second: []string{"settle.dev/depends-on: Job/first"}},
		"cli-utils": {second: []string{"config.kubernetes.io/depends-on: batch/namespaces/NS/Job/first"}},
		"Argo CD":   {first: []string{argo + "sync-wave: -1"}, second: []string{argo + "sync-wave: 2"}},
		"kapp after": {
			first:  []string{kapp + "change-group: db/{name}"},
			second: []string{kapp + "change-rule: upsert after upserting db/first", kapp + "change-rule.down: delete before deleting db/first"},
		},
		"kapp before": {
			first:  []string{kapp + "change-rule: upsert before upserting web", kapp + "change-rule.down: delete after deleting web"},
			second: []string{kapp + "change-group.a: web"},
		},
		"kapp default group": {first: []string{
			kapp + "change-rule: upsert before upserting change-groups.kapp.k14s.io/pod-related",
			kapp + "change-rule.down: delete after deleting change-groups.kapp.k14s.io/pod-related",
		}},
		"kapp Config": {config: kappConfig(`
  changeGroupBindings: [{name: jobs, resourceMatchers: [{apiGroupKindMatcher: {apiGroup: batch, kind: Job}}]}],
  changeRuleBindings: [{rules: [upsert after upserting jobs, delete before deleting jobs], resourceMatchers: [{apiVersionKindMatcher: {apiVersion: v1, kind: ConfigMap}}]}]`)},
	} {
		t.Run(name, func(t *testing.T) {
			s := scenario.New(t)
			second := strings.ReplaceAll(marked(held(scenario.ConfigMap("second", "1")), c.second...), "/NS/", "/"+s.Namespace+"/")
			run := s.Apply(second, marked(scenario.Job("first", "1"), c.first...), c.config).Settles()
			wantOrder(t, run, in(status.Ready, "Job/first"), written("ConfigMap/second"))
			wantDeletedFirst(t, s, "ConfigMap/second", "Job/first")
		})
	}
}

func TestADependantOfAFailureIsNotWritten(t *testing.T) {
	s := scenario.New(t)
	s.Apply(scenario.Job("first", "fail"), marked(scenario.ConfigMap("second", "1"), "settle.dev/depends-on: Job/first")).Ends(report.Failed)
	wantAbsent(t, s, "ConfigMap/second")
}

func TestAnOrderThatCannotHoldIsRefused(t *testing.T) {
	s := scenario.New(t)
	a := marked(scenario.ConfigMap("a", "1"), "settle.dev/depends-on: ConfigMap/b")
	s.Apply(a).Ends(report.Refused, "not in the input")
	s.Apply(a, marked(scenario.ConfigMap("b", "1"), argo+"sync-wave: 1")).Ends(report.Refused, "cycle", "depends-on", "sync wave")
	wantAbsent(t, s, "ConfigMap/a", "ConfigMap/b")
}

func TestCarvelOrder(t *testing.T) {
	s := scenario.New(t)
	for kind, names := range map[string][2]string{
		"App": {"apps", "kappctrl.k14s.io"}, "PackageInstall": {"packageinstalls", "packaging.carvel.dev"}, "PackageRepository": {"packagerepositories", "packaging.carvel.dev"},
	} {
		if name := names[0] + "." + names[1]; s.Get("CustomResourceDefinition/"+name) == nil {
			s.Create(scenario.Merged(strings.Replace(s.CRD(kind, true), "name: v1,", "name: v1alpha1,", 1), "{metadata: {name: "+name+"}, spec: {group: "+names[1]+", names: {plural: "+names[0]+"}}}"))
		}
		s.Eventually(func() bool {
			return strings.Contains(field(s.Get("CustomResourceDefinition/"+names[0]+"."+names[1]), "status.conditions"), "InitialNamesAccepted")
		})
	}
	const unawaited = "settle.dev/wait: false"
	run := s.Start(
		marked("{apiVersion: packaging.carvel.dev/v1alpha1, kind: PackageInstall, metadata: {name: install}, spec: {}}", unawaited),
		"{apiVersion: packaging.carvel.dev/v1alpha1, kind: PackageRepository, metadata: {name: repo}, spec: {}}",
		held(marked("{apiVersion: kappctrl.k14s.io/v1alpha1, kind: App, metadata: {name: app}, spec: {serviceAccountName: deployer}}", unawaited)),
		"{apiVersion: v1, kind: ServiceAccount, metadata: {name: deployer}}",
	).Sees(in(status.Progressing, "PackageRepository/repo")).Sees(written("App/app"))
	wantAbsent(t, s, "PackageInstall/install")
	s.SetStatus("PackageRepository/repo", `{observedGeneration: 1, conditions: [{type: ReconcileSucceeded, status: "True"}]}`)
	wantOrder(t, run.Settles(), in(status.Ready, "PackageRepository/repo"), written("PackageInstall/install"))
	wantDeletedFirst(t, s, "App/app", "ServiceAccount/deployer")
}

func TestArgoHooks(t *testing.T) {
	s := scenario.New(t)
	hook := func(name, tag, phase string, more ...string) string {
		return marked(scenario.Job(name, tag), append(more, argo+"hook: "+phase)...)
	}
	input := func(value, tag string) []string {
		return []string{
			hook("post", "1", "PostSync", argo+"hook-delete-policy: HookSucceeded"),
			hook("sync", tag, "Sync", argo+"sync-wave: 1", argo+"hook-delete-policy: HookFailed"),
			hook("pre", "1", "PreSync", argo+"hook-delete-policy: BeforeHookCreation"),
			hook("alarm", "1", "SyncFail"), hook("skipped", "1", "Skip"), hook("farewell", "1", "PreDelete"), hook("sweep", "1", "PostDelete"),
			scenario.ConfigMap("main", value),
		}
	}
	wantOrder(t, s.Apply(input("1", "1")...).Settles(),
		in(status.Ready, "Job/pre"), written("ConfigMap/main"), written("Job/sync"), in(status.Ready, "Job/sync"), written("Job/post"))
	wantPresent(t, s, "Job/pre", "Job/sync")
	wantAbsent(t, s, "Job/post", "Job/alarm", "Job/skipped", "Job/farewell", "Job/sweep")

	s.Apply(input("2", "fail")...).Ends(report.Failed).Did(report.Replaced, "Job/pre")
	wantPresent(t, s, "Job/alarm")
	s.Eventually(func() bool { return s.Get("Job/sync") == nil })
	wantAbsent(t, s, "Job/post")

	wantOrder(t, s.DeleteApp().Settles(), in(status.Ready, "Job/farewell"), deleted("ConfigMap/main"), written("Job/sweep"))
}
