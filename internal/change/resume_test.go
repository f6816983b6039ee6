package change

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/settle/settle/internal/record"
	"github.com/settle/settle/manifest"
	"github.com/settle/settle/plan"
	"github.com/settle/settle/report"
)

func applyStep(name string, objects ...manifest.Object) plan.Step {
	return plan.Step{Name: name, Tasks: []plan.Task{{Name: name, Apply: objects}}}
}

func tidyStep(objects ...manifest.Object) plan.Step {
	return plan.Step{Name: "tidy", Tasks: []plan.Task{{Name: "tidy", Delete: objects}}}
}

func inSeries(name string, steps ...plan.Step) *plan.Plan {
	return &plan.Plan{Name: name, Phases: []plan.Phase{{Name: "main", Steps: steps}}}
}

// killedAfter leaves the scene as a run would that completed the steps of these names, and then died.
func (s *scene) killedAfter(names ...string) Change {
	in := must(s.intent())
	decision, _, err := s.decideFor(in)
	c := must(decision.Change, err)
	rules := NewRules(in, c, record.NewLedger(c.Contents.Members))
	for _, task := range c.Tasks {
		switch node := decision.Graph.Nodes[task.Node]; {
		case len(node.Step) == 0 || !slices.Contains(names, node.Step[len(node.Step)-1]):
		case node.Writes():
			s.write(rules, node.Item)
		default:
			delete(s.cluster, node.Ref)
		}
	}
	c.BeginAttempt(&s.record.Summary, Caller{By: "tester"}, time.Time{})
	s.record.Contents = c.Contents
	s.record.Run.Steps = slices.Clone(decision.Graph.Steps)
	for i, step := range s.record.Run.Steps {
		if slices.Contains(names, step.Path[len(step.Path)-1]) {
			s.record.Run.Steps[i].Status = report.StepComplete
		}
	}
	return c
}

func TestResume(t *testing.T) {
	config, job, web := object("ConfigMap/config"), object("Job/migrate"), object("Deployment/web")
	release := inSeries("deploy", applyStep("config", config), applyStep("migrate", job), tidyStep(job), applyStep("web", web))
	killed := func(s *scene) Change {
		s.input.Plan = release
		return s.killedAfter("config", "migrate", "tidy")
	}
	ended := func(outcome report.Outcome, failures ...*report.Failure) func(*scene) {
		return func(s *scene) { killed(s).EndAttempt(&s.record.Summary, outcome, "", failures, time.Time{}) }
	}
	unreachable, notReady := &report.Failure{}, &report.Failure{}
	unreachable.Cause = report.CauseUnreachable
	notReady.Cause = report.CauseNotReady
	const (
		rest  = "create Deployment/web"
		again = "update ConfigMap/config, create Job/migrate, delete Job/migrate, create Deployment/web"
	)
	check(t, []row{
		{name: "killed", set: func(s *scene) { killed(s) }, want: rest},
		{name: "interrupted", set: ended(report.Interrupted), want: rest},
		{name: "ended by an outage", set: ended(report.TimedOut, unreachable), want: rest},
		{name: "timed out on an object", set: ended(report.TimedOut, notReady), want: again},
		{name: "failed beside an outage", set: ended(report.Failed, notReady, unreachable), want: again},
		{name: "interrupted after a failure", set: ended(report.Interrupted, notReady), want: again},
		{name: "settled", set: ended(report.Settled), want: again},
		{name: "killed twice", want: "create Deployment/web", set: func(s *scene) {
			s.input.Plan = release
			s.killedAfter("config")
			s.killedAfter("migrate", "tidy")
		}},
		{name: "Reapply", want: again, set: func(s *scene) {
			killed(s)
			s.options.Reapply = true
		}},
		{name: "another parameter, though no object differs", want: again, set: func(s *scene) {
			killed(s)
			s.input.Parameters = map[string]string{"NODES": "3"}
		}},
		{name: "another object in a later step", want: again, set: func(s *scene) {
			killed(s)
			s.input.Plan = inSeries("deploy", append(release.Phases[0].Steps[:3:3], applyStep("web", object("Deployment/web", "spec: {replicas: 2}")))...)
		}},
		{name: "a record of the first release", want: again, set: func(s *scene) {
			killed(s)
			s.record.Resumable = record.Resumable{}
		}},
		{name: "the last run did not wait, and this one does", want: again, set: func(s *scene) {
			s.options.NoWait = true
			killed(s)
			s.options.NoWait = false
		}},
		{name: "the last run waited, and this one does not", want: rest, set: func(s *scene) {
			killed(s)
			s.options.NoWait = true
		}},
		{name: "a Job has been cleared away", want: "forget Job/migrate, create Deployment/web", set: func(s *scene) {
			s.input.Plan = release
			s.killedAfter("config", "migrate")
			delete(s.cluster, job.Ref())
		}},
		{name: "what a step made is gone", want: "create ConfigMap/config, create Job/migrate, delete Job/migrate, create Deployment/web", set: func(s *scene) {
			killed(s)
			delete(s.cluster, config.Ref())
		}},
		{name: "what a step made is a stranger's now", refused: true, because: "it exists and belongs to someone",
			want: "refuse ConfigMap/config, create Job/migrate, delete Job/migrate, create Deployment/web", set: func(s *scene) {
				killed(s)
				s.exists(config)
			}},
		{name: "steps before the one that lost an object stay complete", want: "create ConfigMap/config, create Deployment/web", set: func(s *scene) {
			s.input.Plan = inSeries("deploy", applyStep("migrate", job), applyStep("config", config), applyStep("web", web))
			s.killedAfter("migrate", "config")
			delete(s.cluster, config.Ref())
		}},
		{name: "and so do steps beside it", want: "create ConfigMap/config, create Deployment/web", set: func(s *scene) {
			s.input.Plan = inSeries("deploy", applyStep("config", config), applyStep("migrate", job), applyStep("web", web))
			s.input.Plan.Phases[0].Parallel = true
			s.killedAfter("migrate", "config")
			delete(s.cluster, config.Ref())
		}},
		{name: "the step that was cut off may have deleted it", want: "forget ConfigMap/config", set: func(s *scene) {
			s.input.Plan = inSeries("deploy", applyStep("config", config), applyStep("migrate", job), tidyStep(config))
			s.killedAfter("config", "migrate")
			delete(s.cluster, config.Ref())
		}},
		{name: "a step that had not started cannot have", want: "create ConfigMap/config, create Job/migrate, delete ConfigMap/config", set: func(s *scene) {
			s.input.Plan = inSeries("deploy", applyStep("config", config), applyStep("migrate", job), tidyStep(config))
			s.killedAfter("config")
			delete(s.cluster, config.Ref())
		}},
		{name: "within a child", want: rest, set: func(s *scene) {
			child := inSeries("db/deploy", applyStep("migrate", job), applyStep("web", web))
			s.input.Plan = inSeries("deploy", plan.Step{Name: "db", Tasks: []plan.Task{{Name: "db", Plan: child}}})
			s.killedAfter("migrate")
		}},
		{name: "a cleanup plan", want: "create Job/farewell, delete Job/farewell, delete ConfigMap/config, forget Job/farewell, delete Job/migrate", set: func(s *scene) {
			s.input.Cleanup = inSeries("cleanup", applyStep("first", job), applyStep("last", object("Job/farewell")))
			s.deployed(config).deleting().killedAfter("first")
		}},
	})
}

func TestResumeRecordsWhatTheCompleteStepsDid(t *testing.T) {
	old, config, web := object("Secret/old"), object("ConfigMap/config"), object("Deployment/web")
	s := newScene()
	s.input.Plan = inSeries("deploy", applyStep("old", old))
	s.deployed()
	s.input.Plan = inSeries("upgrade", applyStep("config", config), tidyStep(old), applyStep("web", web))
	s.killedAfter("config", "tidy")

	decision, _, err := s.decideFor(must(s.intent()))
	c := must(decision.Change, err)
	var got []string
	for _, member := range c.Contents.Members {
		if member.Pending {
			got = append(got, "pending "+idOf(member.Ref))
		} else {
			got = append(got, string(member.UID))
		}
	}
	for _, step := range decision.Graph.Steps {
		got = append(got, string(step.Status))
	}
	const want = "uid of ConfigMap/config, pending Deployment/web, PENDING, PENDING, COMPLETE, COMPLETE, PENDING"
	if got := strings.Join(got, ", "); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if !slices.Equal(c.Resumed.Made, []manifest.Ref{config.Ref()}) {
		t.Errorf("the objects to confirm are %v", c.Resumed.Made)
	}
}
