package deploy

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/internal/record"
	"github.com/settle/settle/manifest"
	"github.com/settle/settle/plan"
	"github.com/settle/settle/source"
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

// withoutIdleDeletions returns the input's plan, less its deletions of cluster-scoped objects that the app never made.
// Packages toggle such objects off for users who may not even read them.
func (v *view) withoutIdleDeletions(in source.Input) *plan.Plan {
	if !hasWork(in.Plan) || v.store == nil {
		return in.Plan
	}
	r, err := v.record()
	if err != nil || v.takesOver(r) {
		return in.Plan
	}
	own := map[manifest.Ref]bool{}
	for _, member := range r.Members {
		own[member.Ref] = true
	}
	for _, object := range everyObject(in) {
		own[object.Ref()] = true
	}
	return mapPlan(in.Plan, func(objects []manifest.Object, deleting bool) []manifest.Object {
		return slices.DeleteFunc(slices.Clone(objects), func(o manifest.Object) bool { return deleting && o.GetNamespace() == "" && !own[o.Ref()] })
	})
}

// leftBy returns the objects that exist once the plan has run. If it has nothing to run, they are those that earlier plans left.
func (v *view) leftBy(p *plan.Plan) []manifest.Object {
	if p == nil || hasWork(p) {
		deleted := map[manifest.Ref]bool{}
		noteDeletions(p, deleted)
		return slices.DeleteFunc(lastOfEach(planObjects(p)), func(o manifest.Object) bool { return deleted[o.Ref()] })
	}
	r, err := v.record()
	if err != nil { // the source, which found nothing to run, has read the record already
		return nil
	}
	var left []manifest.Object
	for _, member := range r.Members {
		if member.Role == record.Step && !member.Pending && !member.Unawaited && !mayExpire(member) {
			object := &unstructured.Unstructured{}
			object.SetGroupVersionKind(member.GroupVersionKind())
			object.SetNamespace(member.Namespace)
			object.SetName(member.Name)
			left = append(left, manifest.Object{Unstructured: object})
		}
	}
	return left
}

// noteDeletions records, for each object of the plan, whether the last task that names it deletes it.
func noteDeletions(p *plan.Plan, deleted map[manifest.Ref]bool) {
	if p == nil {
		return
	}
	for _, phase := range p.Phases {
		for _, step := range phase.Steps {
			for _, task := range step.Tasks {
				for _, object := range slices.Concat(task.Apply, task.Delete) {
					deleted[object.Ref()] = len(task.Delete) > 0
				}
				if task.Pipe != nil {
					deleted[task.Pipe.Pod.Ref()] = true
				}
				noteDeletions(task.Plan, deleted)
			}
		}
	}
}
