package plans_test

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/settle/settle"
	"github.com/settle/settle/e2e/internal/scenario"
	"github.com/settle/settle/internal/testcluster"
	"github.com/settle/settle/plan"
	"github.com/settle/settle/report"
	"github.com/settle/settle/source/kudo"
)

// release has every kind of task. Its last object mounts the Pipe's result, and so has a hash that depends on it.
var release = files{
	"operator.yaml": `{name: release, operatorVersion: 1.0.0,
  plans: {deploy: ` + serial("job", "tidy", "make", "db", "use") + `, cleanup: ` + serial("job", "tidy", "last") + `}, tasks: [
  {name: job, kind: Apply, spec: {resources: [job.yaml]}}, {name: tidy, kind: Delete, spec: {resources: [job.yaml]}},
  {name: make, kind: Pipe, spec: {pod: pod.yaml, pipe: [{file: /out/key, kind: Secret, key: a}]}},
  {name: db, kind: KudoOperator, spec: {package: ./db, operatorVersion: 1.0.0}},
  {name: use, kind: Apply, spec: {resources: [use.yaml]}}, {name: last, kind: Apply, spec: {resources: [last.yaml]}}]}`,
	"params.yaml":         "parameters: [{name: NOTE, default: none}]",
	"templates/job.yaml":  scenario.Job("{{ .PlanName }}", "1"),
	"templates/pod.yaml":  piping("")["templates/pod.yaml"],
	"templates/last.yaml": scenario.ConfigMap("last", "x"),
	"templates/use.yaml": `{apiVersion: apps/v1, kind: Deployment, metadata: {name: use}, spec: {replicas: 0, selector: {matchLabels: {app: use}}, template: {
  metadata: {labels: {app: use}}, spec: {containers: [{name: main, image: app}], volumes: [{name: key, secret: {secretName: "{{ .Pipes.a }}"}}]}}}}`,

	"db/operator.yaml": `{name: db, operatorVersion: 1.0.0, plans: {deploy: ` + serial("one", "two") + `}, tasks: [
  {name: one, kind: Apply, spec: {resources: [a.yaml]}}, {name: two, kind: Apply, spec: {resources: [a.yaml]}}]}`,
	"db/params.yaml":      "parameters: []",
	"db/templates/a.yaml": scenario.ConfigMap("db-{{ .StepName }}", "x"),
}

// stepWrites has, for each step of the two plans in turn, the requests that only it makes.
var stepWrites = map[string][][]string{
	"deploy": {
		{"PATCH jobs/deploy"}, {"DELETE jobs/deploy"}, {"pods/pipe-", "secrets/" + result},
		{"configmaps/db-one"}, {"configmaps/db-two"}, {"deployments/use"},
	},
	"cleanup": {{"PATCH jobs/cleanup"}, {"DELETE jobs/cleanup"}, {"PATCH configmaps/last"}},
}

// stepsWritten returns the number of the step, from 0, of each write that the proxy has seen since it was last asked.
func stepsWritten(proxy *testcluster.Proxy, planName string) []int {
	var steps []int
	for _, r := range proxy.Requests() {
		step := slices.IndexFunc(stepWrites[planName], func(writes []string) bool {
			return slices.ContainsFunc(writes, func(write string) bool {
				method, path, hasMethod := strings.Cut(write, " ")
				if !hasMethod {
					return strings.Contains(r.Path, write)
				}
				return r.Method == method && strings.Contains(r.Path, path)
			})
		})
		if r.IsWrite() && step >= 0 {
			steps = append(steps, step)
		}
	}
	proxy.Reset()
	return steps
}

func freeLock(s *scenario.Scenario) { s.Delete("Lease/settle.app." + scenario.App) }

func deployRelease(s *scenario.Scenario) *scenario.Run { return s.StartFrom(release.given()) }

func deleteRelease(s *scenario.Scenario) *scenario.Run { return s.StartDelete(settle.DeleteOptions{}) }

// Once a step has sent a write, no step before it runs again.
func TestPlanCutOffAtEveryWrite(t *testing.T) {
	// The plan has some 20 writes, and each lane takes every fourth.
	const lanes = 4
	for lane := range lanes {
		t.Run(fmt.Sprint("lane ", lane), func(t *testing.T) {
			s := scenario.New(t)
			proxy := s.Proxy()
			for write := lane + 1; ; write += lanes {
				proxy.Reset()
				wasCut := cutOffTwice(t, s, proxy, "deploy", write, deployRelease)
				if !wasCut && write < 15 {
					t.Fatalf("the run had fewer than %d writes", write)
				}
				wantDeployed(t, s)
				cutOffTwice(t, s, proxy, "cleanup", write, deleteRelease)
				wantAbsent(t, s, "Job/deploy", "Job/cleanup", "Secret/"+result+"a", "ConfigMap/db-one", "ConfigMap/db-two", "ConfigMap/last", "Deployment/use")
				if !wasCut {
					return
				}
			}
		})
	}
}

// cutOffTwice kills a run at one write, kills the next soon after it has begun, and lets the third end.
func cutOffTwice(t *testing.T, s *scenario.Scenario, proxy *testcluster.Proxy, planName string, write int, begin func(*scenario.Scenario) *scenario.Run) bool {
	t.Helper()
	reached := 0
	check := func() {
		t.Helper()
		steps := stepsWritten(proxy, planName)
		if len(steps) > 0 && slices.Min(steps) < reached {
			t.Fatalf("%s, write %d: step %d had begun, and the next run wrote for steps %v", planName, write, reached, steps)
		}
		reached = slices.Max(append(steps, reached))
	}
	proxy.Reset()
	if !s.CutOff(proxy, write, write%2 == 0, begin) {
		return false
	}
	check()
	freeLock(s)
	if s.CutOff(proxy, 5, true, begin) {
		check()
		freeLock(s)
		proxy.Intercept(nil)
		begin(s.As(proxy.Config)).Settles()
	}
	check()
	return true
}

// wantDeployed expects the plan's objects to be members, and nothing to be left to do.
func wantDeployed(t *testing.T, s *scenario.Scenario) {
	t.Helper()
	if run := ran(t, deployRelease(s), ""); len(run.Result.Objects) != 4 {
		t.Fatalf("the app does not have the plan's four objects\n%s", run)
	}
	if app := statusOf(t, s).App; app.Members != 4 || app.Run.Steps[0].Status != report.StepComplete {
		t.Fatalf("the app has %d members, and its steps are %s", app.Members, tree(app.Run.Steps))
	}
}

// stopAtLastStep starts the release, and returns when its last write has been answered with this fault.
func stopAtLastStep(s *scenario.Scenario, options kudo.Options, fault testcluster.Fault) *scenario.Run {
	proxy := s.Proxy()
	proxy.Intercept(func(r testcluster.Request) testcluster.Fault {
		if r.IsWrite() && strings.Contains(r.Path, "deployments/use") {
			return fault
		}
		return nil
	})
	return s.As(proxy.Config).StartFrom(release.with(options)).Sees(func(e settle.Event) bool {
		return e.Step != nil && slices.Contains(e.Step.Path, "use")
	})
}

func interrupt(s *scenario.Scenario, options kudo.Options) {
	run := stopAtLastStep(s, options, testcluster.Status(http.StatusServiceUnavailable))
	run.Cancel()
	run.Ends(report.Interrupted)
}

func hashOfUse(t *testing.T, s *scenario.Scenario) string {
	return field(t, s, "Deployment/use", "spec", "template", "metadata", "annotations", "kudo.dev/dependencies-hash")
}

func TestInterruptedPlanGoesOn(t *testing.T) {
	s := scenario.New(t)
	interrupt(s, kudo.Options{})

	diff, err := s.Settle.DiffFrom(t.Context(), release.given(), settle.ApplyOptions{App: scenario.App})
	if err != nil || len(diff.Changes) != 1 || diff.Changes[0].Object.Name != "use" {
		t.Fatalf("the diff is %+v, %v", diff, err)
	}
	run := deployRelease(s).Settles().Warns("the plan deploy was cut off").Without("Job/", "Pod/", "IN_PROGRESS deploy/main/db")
	first := run.Events()[slices.IndexFunc(run.Events(), func(e settle.Event) bool { return e.Plan != nil })]
	if steps := tree(first.Plan.Steps); !strings.Contains(steps, "make=COMPLETE db=COMPLETE app-db/deploy=COMPLETE") {
		t.Errorf("the run began with %s", steps)
	}
	wantDeployed(t, s)

	// A plan that is asked for by name goes on too, and its pods still restart for the Pipe that ran before the cut.
	before, named := hashOfUse(t, s), kudo.Options{Plan: "deploy"}
	interrupt(s, named)
	s.StartFrom(release.with(named)).Settles().Without("Job/", "Pod/")
	if hashOfUse(t, s) == before {
		t.Error("the hash did not change, though the Pipe has run")
	}
	s.StartFrom(release.with(named)).Settles().InSequence("created Job/deploy")
}

func TestPlanStartsAgain(t *testing.T) {
	for name, again := range map[string]func(*scenario.Scenario) *scenario.Run{
		"with Reapply": func(s *scenario.Scenario) *scenario.Run {
			interrupt(s, kudo.Options{})
			return deployRelease(s.With(func(o *settle.ApplyOptions) { o.Reapply = true }))
		},
		"with another parameter": func(s *scenario.Scenario) *scenario.Run {
			interrupt(s, kudo.Options{})
			return s.StartFrom(release.given("NOTE=other"))
		},
		"after a failure": func(s *scenario.Scenario) *scenario.Run {
			stopAtLastStep(s, kudo.Options{}, testcluster.Status(http.StatusBadRequest)).Ends(report.Failed)
			return deployRelease(s)
		},
	} {
		t.Run(name, func(t *testing.T) {
			again(scenario.New(t)).Settles().InSequence("created Job/deploy", "created Deployment/use").NeverSays("cut off")
		})
	}
}

func TestPlanGoesOnAfterAnOutage(t *testing.T) {
	s := scenario.New(t)
	stopAtLastStep(s, kudo.Options{}, testcluster.Status(http.StatusNotImplemented)).Fails(report.CauseUnreachable)
	deployRelease(s).Settles().Without("Job/", "Pod/")
}

func TestPlanGoesBackToTheStepWhoseObjectIsGone(t *testing.T) {
	s := scenario.New(t)
	interrupt(s, kudo.Options{})
	s.Delete("ConfigMap/db-one")
	deployRelease(s).Settles().Warns("goes back to that step").Without("Job/", "Pod/").InSequence("created ConfigMap/db-one", "created Deployment/use")
	wantDeployed(t, s)
}

func TestResumedPlanFailsIfWhatACompleteStepMadeGoesMeanwhile(t *testing.T) {
	s := scenario.New(t)
	widget, open := gate(s, "gate")
	steps := []plan.Step{applying(s, "first", s.CRD("Widget", true), scenario.ConfigMap("first", "x")), applying(s, "gate", widget)}
	atGate := func(e settle.Event) bool { return e.Action != "" && e.Object.Name == "gate" }
	run := s.StartFrom(inSeries(steps...)).Sees(atGate)
	run.Cancel()
	run.Ends(report.Interrupted)

	run = s.StartFrom(inSeries(steps...)).Sees(atGate)
	s.Delete("ConfigMap/first")
	open()
	run.Fails(report.CauseVanished, "first")
	s.StartFrom(inSeries(steps...)).Settles().Did(report.Created, "ConfigMap/first")
}

// The webhook's backend may be what a later step deploys.
func TestWebhookThatRefusesTheRecordDoesNotHoldUpTheNextStep(t *testing.T) {
	s := scenario.New(t)
	down := apierrors.NewInternalError(errors.New(`failed calling webhook "guard.example.com": failed to call webhook: no endpoints available for service "guard"`))
	var isDown atomic.Bool
	proxy := s.Proxy()
	proxy.Intercept(func(r testcluster.Request) testcluster.Fault {
		switch {
		case !r.IsWrite():
		case strings.Contains(r.Path, "/configmaps/"):
			isDown.Store(strings.HasSuffix(r.Path, "/guard"))
		case isDown.Load() && strings.Contains(r.Path, "/secrets/settle.app."):
			return testcluster.Refuse(down)
		}
		return nil
	})
	steps := inSeries(applying(s, "guard", scenario.ConfigMap("guard", "x")), applying(s, "backend", scenario.ConfigMap("backend", "x")))
	s.As(proxy.Config).StartFrom(steps).Settles()
}
