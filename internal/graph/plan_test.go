package graph

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/settle/settle/internal/policy"
	"github.com/settle/settle/plan"
)

func onePhase(name string, steps ...plan.Step) *plan.Plan {
	return &plan.Plan{Name: name, Phases: []plan.Phase{{Name: "f", Steps: steps}}}
}

func step(name string, tasks ...plan.Task) plan.Step { return plan.Step{Name: name, Tasks: tasks} }

func TestPlan(t *testing.T) {
	apply := func(source string) plan.Task { return plan.Task{Apply: parse(t, source)} }
	pipe := &plan.Pipe{Pod: parse(t, "Pod a/pod")[0], Container: "c", Files: []plan.PipeFile{{Path: "/f", Into: parse(t, "ConfigMap a/config")[0]}}}
	g, err := Compile(Input{Items: items(t, "Secret a/item\nJob a/post | helm.sh/hook: post-install"), Moment: policy.Install, Plan: &plan.Plan{
		Name: "p", Phases: []plan.Phase{
			{Name: "serial", Steps: []plan.Step{
				step("one", apply("Secret a/first\nSecret a/second"), plan.Task{}, apply("Job a/job | settle.dev/depends-on: Secret/item")),
				step("two", plan.Task{Delete: parse(t, "Job a/job\nSecret a/kept | helm.sh/resource-policy: keep")}),
				step("pipe", plan.Task{Pipe: pipe}, apply("Secret a/free\nDeployment a/web || "+pods(mountsIt))),
			}},
			{Name: "parallel", Parallel: true, Steps: []plan.Step{
				step("left", apply("Secret a/twice\nWidget a/w")),
				step("right", apply("Secret a/twice\n"+crd)),
				step("children", plan.Task{Plan: onePhase("c", step("s", apply("Secret a/child")))}, plan.Task{Plan: onePhase("c", step("s", plan.Task{Fail: "no"}))}),
			}},
		},
	}})
	if err != nil {
		t.Fatal(err)
	}
	check(t, g, `item << [p << [p.serial << [p.serial.one << first < job << p.serial.one] << -job << pod << config << -pod << p.serial.pipe];
		first !< second < job; no -kept; pod < free; config !< free; config < web; p.serial] << twice << twice#2; w !< twice#2; crd << w;
		child << p.parallel.children] << p] << post; fail << p.parallel.children]; child !< fail`)

	var steps []string
	for _, s := range g.Steps {
		line := strings.Join(s.Path, ".")
		for _, ref := range s.Objects {
			line += " " + ref.Name
		}
		steps = append(steps, line)
	}
	if diff := cmp.Diff([]string{
		"p", "p.serial", "p.serial.one first second job", "p.serial.two job", "p.serial.pipe pod config free web",
		"p.parallel", "p.parallel.left twice w", "p.parallel.right twice crd", "p.parallel.children",
		"p.parallel.children.c", "p.parallel.children.c.f", "p.parallel.children.c.f.s child",
		"p.parallel.children.c (2)", "p.parallel.children.c (2).f", "p.parallel.children.c (2).f.s",
	}, steps); diff != "" {
		t.Error(diff)
	}
	for _, node := range g.Nodes {
		switch label(node) {
		case "job":
			if node.Item.Replace != policy.ReplaceWhenFailed || !node.Once || strings.Join(node.Step, ".") != "p.serial.one" {
				t.Errorf("got the Job %+v", node)
			}
		case "pod":
			if node.Item.Replace != policy.ReplaceEveryRun {
				t.Errorf("got the Pod %+v", node)
			}
		case "config":
			if node.Action != Pipe || node.From.Pod.Name != "pod" || node.From.Container != "c" || node.From.File.Path != "/f" {
				t.Errorf("got the pipe %+v", node)
			}
		}
	}
	if len(g.Warnings) != 1 || g.Warnings[0].Object.Name != "kept" {
		t.Errorf("got warnings %v", g.Warnings)
	}
}

func TestPlanWithNoPhasesAddsNothing(t *testing.T) {
	if g, err := Compile(Input{Plan: &plan.Plan{Name: "p"}}); err != nil || len(g.Nodes)+len(g.Steps) > 0 {
		t.Errorf("got %+v and %v", g, err)
	}
}

func TestDependencyOnLaterStepIsACycle(t *testing.T) {
	_, err := Compile(Input{Plan: onePhase("p",
		step("one", plan.Task{Apply: parse(t, "Secret a/one | settle.dev/depends-on: Secret/two")}),
		step("two", plan.Task{Apply: parse(t, "Secret a/two")}))})
	if err == nil || !strings.Contains(err.Error(), "Secret a/two waits for Secret a/one (the order of the plan)") {
		t.Errorf("got %v", err)
	}
}
