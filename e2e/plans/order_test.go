package plans_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/settle/settle"
	"github.com/settle/settle/e2e/internal/scenario"
	"github.com/settle/settle/internal/testcluster"
	"github.com/settle/settle/plan"
	"github.com/settle/settle/report"
	"github.com/settle/settle/source"
)

func applying(s *scenario.Scenario, name string, documents ...string) plan.Step {
	return plan.Step{Name: name, Tasks: []plan.Task{{Name: name, Apply: s.Parse(documents...)}}}
}

func inSeries(steps ...plan.Step) source.Source {
	return source.Plan(plan.Plan{Name: "deploy", Phases: []plan.Phase{{Name: "main", Steps: steps}}})
}

// gate is a Widget that is not ready until the test opens it.
func gate(s *scenario.Scenario, name string) (document string, open func()) {
	return s.Custom("Widget", name), func() {
		s.Eventually(func() bool { return s.Get("Widget."+s.Group()+"/"+name) != nil })
		s.SetStatus("Widget."+s.Group()+"/"+name, `conditions: [{type: Ready, status: "True"}]`)
	}
}

func TestLargePlanIsInProgressBeforeAnyObjectAndAsksDiscoveryOnce(t *testing.T) {
	s := scenario.New(t)
	var documents []string
	for i := range 16 {
		name := fmt.Sprint("member-", i)
		documents = append(documents, scenario.ConfigMap(name, "x"), scenario.Secret(name, "hunter2"), scenario.Service(name), s.Custom("Widget", name))
	}
	f := files{
		"operator.yaml": `{name: large, operatorVersion: 1.0.0, plans: {deploy: ` + serial("crd", "rest") + `}, tasks: [
  {name: crd, kind: Apply, spec: {resources: [crd.yaml]}}, {name: rest, kind: Apply, spec: {resources: [rest.yaml]}}]}`,
		"templates/crd.yaml":  s.CRD("Widget", false),
		"templates/rest.yaml": strings.Join(append(documents, scenario.Deployment("member-web", "1")), "\n---\n"),
	}
	proxy, held, release := s.Proxy(), make(chan struct{}), make(chan struct{})
	hold, letGo := sync.OnceFunc(func() { close(held) }), sync.OnceFunc(func() { close(release) })
	defer letGo()
	proxy.Intercept(func(r testcluster.Request) testcluster.Fault {
		if r.IsWrite() && (strings.Contains(r.Path, "/member-") || strings.Contains(r.Path, "/customresourcedefinitions")) {
			hold()
			<-release
		}
		return nil
	})

	run := s.As(proxy.Config).StartFrom(f.given())
	go func() { run.Wait(); hold() }()
	<-held
	if steps := tree(statusOf(t, s).App.Run.Steps); steps != "deploy=IN_PROGRESS main=IN_PROGRESS crd=IN_PROGRESS rest=PENDING" {
		t.Errorf("as the first object was sent, the record said %s", steps)
	}
	letGo()

	if n := len(run.Settles().Result.Objects); n != 66 {
		t.Errorf("%d objects", n)
	}
	if asked := proxy.Requests().Discovery(); len(asked) > 4 {
		t.Errorf("%d discovery requests:\n%s", len(asked), asked)
	}
}

func TestSerialStepsWaitAndStatusFollowsThem(t *testing.T) {
	s := scenario.New(t)
	widget, open := gate(s, "gate")
	run := s.StartFrom(inSeries(applying(s, "crd", s.CRD("Widget", true)), applying(s, "gate", widget), applying(s, "last", scenario.ConfigMap("last", "x"))))

	const waiting = "deploy=IN_PROGRESS main=IN_PROGRESS crd=COMPLETE gate=IN_PROGRESS last=PENDING"
	run.Sees(func(e settle.Event) bool { return e.Action == report.Created && e.Object.Name == "gate" })
	s.Eventually(func() bool { return tree(statusOf(t, s).App.Run.Steps) == waiting })
	wantStatus(t, s, report.Running, waiting)
	wantAbsent(t, s, "ConfigMap/last")

	open()
	run.Settles().InSequence("ready Widget/gate", "COMPLETE deploy/main/gate", "IN_PROGRESS deploy/main/last", "created ConfigMap/last", "COMPLETE deploy")
	wantStatus(t, s, report.Settled, "deploy=COMPLETE main=COMPLETE crd=COMPLETE gate=COMPLETE last=COMPLETE")
}

func TestParallelPartsDoNotWaitForEachOther(t *testing.T) {
	s := scenario.New(t)
	s.Create(s.CRD("Widget", true) + "\n---\n" + s.Custom("Widget", "served"))
	widget, open := gate(s, "gate")
	blocked := applying(s, "blocked", widget)
	blocked.Tasks = append(blocked.Tasks, plan.Task{Name: "next", Apply: s.Parse(scenario.ConfigMap("task", "x"))})
	run := s.StartFrom(source.Plan(plan.Plan{Name: "deploy", Parallel: true, Phases: []plan.Phase{
		{Name: "one", Parallel: true, Steps: []plan.Step{blocked, applying(s, "free", scenario.ConfigMap("step", "x"))}},
		{Name: "two", Steps: []plan.Step{applying(s, "free", scenario.ConfigMap("phase", "x"))}},
	}}))

	for _, name := range []string{"task", "step", "phase"} {
		run.Sees(func(e settle.Event) bool { return e.Action == report.Created && e.Object.Name == name })
	}
	open()
	run.Settles()
}

func TestFailedStepIsFatalAndDiagnosed(t *testing.T) {
	s := scenario.New(t)
	run := s.StartFrom(inSeries(applying(s, "first", scenario.ConfigMap("first", "x")),
		applying(s, "migrate", scenario.Job("migrate", "fail")), applying(s, "last", scenario.ConfigMap("last", "x")))).Ends(report.Failed, "migrate")

	if failure := run.Result.Failures[0]; strings.Join(failure.Step, "/") != "deploy/main/migrate" || len(failure.Logs) == 0 {
		t.Errorf("the failure lacks its step or logs\n%s", run)
	}
	wantStatus(t, s, report.Failed, "deploy=FATAL_ERROR main=FATAL_ERROR first=COMPLETE migrate=FATAL_ERROR last=PENDING")
	wantAbsent(t, s, "ConfigMap/last")
}

func TestGoPlanRunsEveryTime(t *testing.T) {
	s := scenario.New(t)
	job := scenario.Job("migrate", "1")
	release := inSeries(applying(s, "before", scenario.ConfigMap("mode", "maintenance")), applying(s, "migrate", job),
		plan.Step{Name: "tidy", Tasks: []plan.Task{{Name: "job", Delete: s.Parse(job)}}}, applying(s, "after", scenario.ConfigMap("mode", "serving")))

	for range 2 {
		s.StartFrom(release).Settles().InSequence("created Job/migrate", "ready Job/migrate", "deleted Job/migrate", "configured ConfigMap/mode")
		wantValue(t, s, "mode", "serving")
		wantStatus(t, s, report.Settled, "deploy=COMPLETE main=COMPLETE before=COMPLETE migrate=COMPLETE tidy=COMPLETE after=COMPLETE")
	}
}

func TestDeleteTaskLeavesAStrangersObject(t *testing.T) {
	s := scenario.New(t)
	theirs := scenario.ConfigMap("theirs", "precious")
	s.Create(theirs)
	s.StartFrom(inSeries(plan.Step{Name: "tidy", Tasks: []plan.Task{{Name: "all", Delete: s.Parse(theirs, s.Custom("Unserved", "x"))}}})).Settles().Did(report.Kept, "ConfigMap/theirs")
	wantValue(t, s, "theirs", "precious")
}

func TestMalformedGoPlansAreRefused(t *testing.T) {
	s := scenario.New(t)
	objects := s.Parse(scenario.ConfigMap("a", "x"))
	pod := s.Parse("{apiVersion: v1, kind: Pod, metadata: {name: maker}, spec: {containers: [{name: main, image: app}]}}")[0]
	endless := &plan.Plan{Name: "endless", Phases: []plan.Phase{{Name: "main", Steps: []plan.Step{{Name: "again", Tasks: make([]plan.Task, 1)}}}}}
	endless.Phases[0].Steps[0].Tasks[0].Plan = endless

	for complaint, task := range map[string]plan.Task{
		"more than one of":       {Apply: objects, Delete: objects},
		"must be a Pod":          {Pipe: &plan.Pipe{Pod: objects[0]}},
		"a Secret or ConfigMap":  {Pipe: &plan.Pipe{Pod: pod, Files: []plan.PipeFile{{Path: "/a", Into: pod}}}},
		"a plan that it is part": {Plan: endless},
	} {
		task.Name = "odd"
		s.StartFrom(inSeries(plan.Step{Name: "only", Tasks: []plan.Task{task}})).Ends(report.Refused, "deploy/main/only", complaint)
	}
}

func TestStepThatRunsOutOfTimeIsFatal(t *testing.T) {
	s := scenario.New(t)
	stuck := scenario.Annotated(scenario.Deployment("web", "unready"), "settle.dev/timeout", "1s")
	if run := s.StartFrom(inSeries(applying(s, "web", stuck))).Wait(); run.Err == nil || !run.Result.Failures[0].TimedOut {
		t.Fatalf("the step did not time out\n%s", run)
	}
	wantStatus(t, s, report.Failed, "deploy=FATAL_ERROR main=FATAL_ERROR web=FATAL_ERROR")
}

func TestStepCanDeleteAnObjectAndTheNextMakeItAgain(t *testing.T) {
	s := scenario.New(t)
	job := scenario.Job("backup", "1")
	backup := inSeries(plan.Step{Name: "clear", Tasks: []plan.Task{{Name: "job", Delete: s.Parse(job)}}}, applying(s, "copy", job))
	s.StartFrom(backup).Settles().Without("deleted")
	s.StartFrom(backup).Settles().InSequence("deleted Job/backup", "absent Job/backup", "created Job/backup", "ready Job/backup")

	s.DeleteApp().Settles()
	wantAbsent(t, s, "Job/backup")
}
