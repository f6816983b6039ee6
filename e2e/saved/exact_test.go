package saved_test

import (
	"net/http"
	"strings"
	"testing"
	"testing/fstest"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/settle/settle"
	"github.com/settle/settle/e2e/internal/scenario"
	"github.com/settle/settle/internal/testcluster"
	"github.com/settle/settle/report"
	"github.com/settle/settle/source"
	"github.com/settle/settle/source/helm"
	"github.com/settle/settle/source/kudo"
)

func files(contents map[string]string) fstest.MapFS {
	fsys := fstest.MapFS{}
	for name, content := range contents {
		fsys[name] = &fstest.MapFile{Data: []byte(content)}
	}
	return fsys
}

// generated is a Job that has only the start of a name.
func generated(prefix string) string {
	return scenario.Merged(scenario.Job("job", "1"), "metadata: {name: null, generateName: "+prefix+"}")
}

// chart differs each time that it is rendered.
func chart(set ...string) source.Source {
	return helm.NewFS(files(map[string]string{
		"Chart.yaml":            "{apiVersion: v2, name: db, version: 1.2.3}",
		"templates/secret.yaml": `{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {password: "p{{ randAlphaNum 20 }}"}}`,
		"templates/size.yaml":   scenario.ConfigMap("size", "{{ .Values.size }}"),
		"templates/hook.yaml":   scenario.Annotated(generated("migrate-"), "helm.sh/hook", "pre-install,pre-upgrade"),
		"templates/bye.yaml":    scenario.Annotated(generated("bye-"), "helm.sh/hook", "pre-delete"),
		"templates/NOTES.txt":   "The size is {{ .Values.size }}.",
	}), "db", helm.Options{Set: set, ReuseValues: len(set) == 0})
}

func changeTo(t *testing.T, change *settle.Change, kind string) report.Change {
	t.Helper()
	for _, c := range change.Diff().Changes {
		if c.Object.Kind == kind {
			return c
		}
	}
	t.Fatalf("the diff has no %s", kind)
	return report.Change{}
}

func TestChartIsNotRenderedAgain(t *testing.T) {
	s := scenario.New(t)
	change := prepareFrom(t, s, chart("size=large"))
	absent(t, s, "Secret/db")

	run := apply(s, change).Settles()
	has(t, s.Get("Secret/db"), "data.password", valueAt(changeTo(t, change, "Secret").After, "data.password"))
	if jobs := s.List("Job"); len(jobs) != 1 || !strings.HasPrefix(jobs[0].GetName(), "migrate-") {
		t.Errorf("want one run of the hook, got %v", jobs)
	}
	if !strings.Contains(run.Result.Notes, "The size is large.") {
		t.Errorf("the notes are %q", run.Result.Notes)
	}
	history, err := s.Settle.History(t.Context(), settle.HistoryOptions{App: scenario.App})
	must(t, err)
	if sources := history[0].Details.Sources; len(sources) != 1 || sources[0].Version != "1.2.3" {
		t.Errorf("the history has the sources %+v", sources)
	}
	refused(t, s, change, "has already been applied", "revision 1")

	// The values were stored, and so was the hook of the delete.
	apply(s, prepareFrom(t, s, chart())).Settles()
	has(t, s.Get("ConfigMap/size"), "data.value", "large")
	deletion, err := s.Settle.PrepareDelete(t.Context(), settle.DeleteOptions{App: scenario.App})
	must(t, err)
	apply(s, savedAndRead(t, deletion)).Settles().Sees(func(e settle.Event) bool {
		return e.Action == report.Created && strings.HasPrefix(e.Object.Name, "bye-")
	})
	absent(t, s, "Secret/db")
}

func TestPlainRunAfterSavedOneWritesNothing(t *testing.T) {
	s := scenario.New(t)
	documents := []string{
		scenario.Secret("s", "<&>\u2028\r\n"),
		scenario.Deployment("web", "1"),
		scenario.Annotated(scenario.ConfigMap("versioned", "1"), "kapp.k14s.io/versioned", ""),
	}
	apply(s, prepare(t, s, documents...)).Settles()

	again := prepare(t, s, documents...)
	proxy := s.Proxy()
	s.As(proxy.Config).Apply(documents...).Settles()
	apply(s.As(proxy.Config), again).Settles()
	if writes := proxy.Requests().Writes(); len(writes) > 0 || !again.IsEmpty() {
		t.Fatalf("IsEmpty is %t, and the runs wrote:\n%s", again.IsEmpty(), writes)
	}
}

func TestRandomChoicesAreTheSavedOnes(t *testing.T) {
	s := scenario.New(t)
	const nonce = "kapp.k14s.io/nonce"
	change := prepare(t, s, scenario.Annotated(scenario.ConfigMap("a", "1"), nonce, ""), generated("seed-"))
	var file strings.Builder
	must(t, change.Save(&file))
	apply(s, change).Settles()
	for _, choice := range []string{s.Get("ConfigMap/a").GetAnnotations()[nonce], s.List("Job")[0].GetName()} {
		if choice == "" || !strings.Contains(file.String(), choice) {
			t.Errorf("the run chose %q, which was not saved", choice)
		}
	}
}

func TestPlanOfPackageSurvives(t *testing.T) {
	s := scenario.New(t)
	operator := func(parameters ...string) source.Source {
		return kudo.New(files(map[string]string{
			"operator.yaml": `{apiVersion: kudo.dev/v1beta1, name: db, operatorVersion: 1.0.0,
tasks: [{name: config, kind: Apply, spec: {resources: [config.yaml]}}, {name: job, kind: Apply, spec: {resources: [job.yaml]}}],
plans: {deploy: {phases: [{name: main, steps: [{name: first, tasks: [config]}, {name: second, tasks: [job]}]}]}}}`,
			"params.yaml":           "parameters: [{name: SIZE, default: small}]",
			"templates/config.yaml": scenario.ConfigMap("size", "{{ .Params.SIZE }}"),
			"templates/job.yaml":    scenario.Job("seed", "1"),
		}), "db", kudo.Options{Parameters: parameters})
	}
	apply(s, prepareFrom(t, s, operator("SIZE=large"))).Settles().Did(report.Created, "Job/seed")
	has(t, s.Get("ConfigMap/size"), "data.value", "large")
	if next := prepareFrom(t, s, operator()); !next.IsEmpty() {
		t.Errorf("the package did not remember its parameter: %+v", next.Diff())
	}
}

func TestRollbackAndDelete(t *testing.T) {
	s := scenario.New(t)
	s.Apply(scenario.ConfigMap("a", "1")).Settles()
	s.Apply(scenario.ConfigMap("a", "2"), scenario.ConfigMap("b", "2")).Settles()

	rollback, err := s.Settle.PrepareRollback(t.Context(), 0, s.Options)
	must(t, err)
	stale, err := s.Settle.PrepareDelete(t.Context(), settle.DeleteOptions{App: scenario.App})
	must(t, err)
	shows(t, rollback, "configured a, deleted b")
	shows(t, stale, "deleted a, deleted b")
	has(t, changeTo(t, rollback, "ConfigMap").Before, "data.value", "2")
	has(t, changeTo(t, rollback, "ConfigMap").After, "data.value", "1")

	apply(s, savedAndRead(t, rollback)).Settles()
	has(t, s.Get("ConfigMap/a"), "data.value", "1")
	absent(t, s, "ConfigMap/b")
	refused(t, s, stale, "has moved on", "rollback")

	deletion, err := s.Settle.PrepareDelete(t.Context(), settle.DeleteOptions{App: scenario.App})
	must(t, err)
	apply(s, deletion).Settles()
	absent(t, s, "ConfigMap/a")
	refused(t, s, deletion, "has already been applied")
}

func TestDeleteOfNoAppSparesOneThatCameSince(t *testing.T) {
	s := scenario.New(t)
	deletion, err := s.Settle.PrepareDelete(t.Context(), settle.DeleteOptions{App: scenario.App})
	must(t, err)
	apply(s, deletion).Settles().Warns("nothing was deleted")
	s.Apply(scenario.ConfigMap("a", "1")).Settles()
	refused(t, s, deletion, "it did not exist")
}

func TestOptionsOfTheReviewHold(t *testing.T) {
	s := scenario.New(t)
	s.Apply(scenario.ConfigMap("a", "1"), scenario.ConfigMap("b", "1")).Settles()
	s.Create(scenario.ConfigMap("stranger", "0"))
	reviewer := s.With(func(o *settle.ApplyOptions) {
		o.NoPrune = true
		o.Adopt = true
	})
	apply(s, prepare(t, reviewer, scenario.ConfigMap("a", "2"), scenario.ConfigMap("stranger", "2"))).Settles()
	has(t, s.Get("ConfigMap/b"), "data.value", "1")
	has(t, s.Get("ConfigMap/stranger"), "data.value", "2")
}

func TestAppMakesItsOwnNamespace(t *testing.T) {
	s := scenario.New(t)
	home := s.Namespace + "-home"
	s = s.With(func(o *settle.ApplyOptions) { o.Namespace = home })
	apply(s, prepare(t, s, scenario.Namespace(home), scenario.ConfigMap("a", "1"))).Settles()
	has(t, s.In(home).Get("ConfigMap/a"), "data.value", "1")
}

func TestReviewerNeedsOnlyToRead(t *testing.T) {
	s := scenario.New(t)
	s.Apply(scenario.Deployment("web", "1"), scenario.ConfigMap("old", "1")).Settles()
	reader := s.ConfigWith(rbacv1.PolicyRule{APIGroups: []string{"*"}, Resources: []string{"*"}, Verbs: []string{"get", "list"}})
	change := prepare(t, s.As(reader), scenario.Deployment("web", "2"), scenario.Secret("new", "1"))
	shows(t, change, "configured web, created new, deleted old")
	apply(s, change).Settles().Did(report.Configured, "Deployment/web").Did(report.Deleted, "ConfigMap/old")
}

func TestDiffLeavesOutAnothersConcurrentWrite(t *testing.T) {
	s := scenario.New(t)
	s.Apply(scenario.ConfigMap("config", "1")).Settles()
	proxy := s.Proxy()
	isDryRun := func(r testcluster.Request) bool { return r.Method == http.MethodPatch && r.Query.Has("dryRun") }
	proxy.Intercept(testcluster.FirstN(1, isDryRun, func(w http.ResponseWriter, r *http.Request, forward http.Handler) {
		s.Edit("operator", "ConfigMap/config", "data: {theirs: new}")
		forward.ServeHTTP(w, r)
	}))

	change := prepare(t, s.As(proxy.Config), scenario.ConfigMap("config", "2"))
	shown := changeTo(t, change, "ConfigMap")
	has(t, shown.Before, "data", "map[theirs:new value:1]")
	has(t, shown.After, "data", "map[theirs:new value:2]")
	apply(s, change).Settles()
}
