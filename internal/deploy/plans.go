package deploy

import (
	"slices"

	"github.com/settle/settle/manifest"
	"github.com/settle/settle/plan"
)

// mapPlan returns a copy of the plan in which each task's objects have passed through change.
func mapPlan(p *plan.Plan, change func(objects []manifest.Object, deleting bool) []manifest.Object) *plan.Plan {
	if p == nil {
		return nil
	}
	mapped := *p
	mapped.Phases = slices.Clone(p.Phases)
	for i := range mapped.Phases {
		phase := &mapped.Phases[i]
		phase.Steps = slices.Clone(phase.Steps)
		for j := range phase.Steps {
			step := &phase.Steps[j]
			step.Tasks = slices.Clone(step.Tasks)
			for k := range step.Tasks {
				mapTask(&step.Tasks[k], change)
			}
		}
	}
	return &mapped
}

func mapTask(task *plan.Task, change func([]manifest.Object, bool) []manifest.Object) {
	one := func(object manifest.Object) manifest.Object {
		if changed := change([]manifest.Object{object}, false); len(changed) == 1 {
			return changed[0]
		}
		return object
	}
	task.Apply, task.Delete, task.Plan = change(task.Apply, false), change(task.Delete, true), mapPlan(task.Plan, change)
	if task.Pipe == nil {
		return
	}
	pipe := *task.Pipe
	pipe.Pod, pipe.Files = one(pipe.Pod), slices.Clone(pipe.Files)
	for i := range pipe.Files {
		pipe.Files[i].Into = one(pipe.Files[i].Into)
	}
	task.Pipe = &pipe
}

// planObjects returns what the plan writes, in order.
func planObjects(p *plan.Plan) []manifest.Object {
	var all []manifest.Object
	mapPlan(p, func(objects []manifest.Object, deleting bool) []manifest.Object {
		if !deleting {
			all = append(all, objects...)
		}
		return objects
	})
	return all
}
