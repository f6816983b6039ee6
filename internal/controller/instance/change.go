package instance

import (
	"fmt"
	"maps"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/uuid"

	"github.com/settle/settle/internal/controller/api/kudo"
)

// change is one generation of a spec, and how it differs from the last that was accepted.
type change struct {
	// id becomes that of the execution. It is chosen first, so that storing a judgement twice starts one plan.
	id         types.UID
	key        types.NamespacedName
	generation int64

	packages      packages
	parameters    map[string]string
	specDigest    string
	planExecution kudo.PlanExecution

	// isEdit says that the version or the parameters have changed.
	isEdit bool
	// trigger is a plan that spec.planExecution newly asks for.
	trigger string
	// running is nil unless a plan is in progress. One that waits to be tried again is in nobody's way, as the change may be its fix.
	running *kudo.Execution
}

func newChange(instance *kudo.Instance, found packages) *change {
	c := &change{
		id:            uuid.NewUUID(),
		key:           types.NamespacedName{Namespace: instance.Namespace, Name: instance.Name},
		generation:    instance.Generation,
		packages:      found,
		parameters:    maps.Clone(instance.Spec.Parameters),
		specDigest:    specDigest(instance),
		planExecution: planExecutionOf(instance),
		isEdit:        true,
	}
	last := instance.Status.Execution
	if last == nil {
		// An Instance that is restored from a backup still has its last request, which must not run again.
		return c
	}
	c.isEdit = c.specDigest != last.SpecDigest
	if c.planExecution != instance.Status.HandledPlanExecution {
		c.trigger = c.planExecution.PlanName
	}
	if last.Status == kudo.InProgress && !last.NoTasks {
		c.running = last.DeepCopy()
	}
	return c
}

func planExecutionOf(instance *kudo.Instance) kudo.PlanExecution {
	return kudo.PlanExecution{PlanName: instance.Spec.PlanExecution.PlanName, UID: instance.Spec.PlanExecution.UID}
}

// conflict says why KUDO's webhook would refuse a change that is sound in itself, or returns "".
// The edit's plan is the one that its version and parameters call for, if any.
func (c *change) conflict(editPlan string) string {
	switch {
	case c.trigger != "" && editPlan != "" && c.trigger != editPlan:
		return fmt.Sprintf("spec.planExecution asks for the plan %s, and the rest of the spec calls for %s; trigger %[2]s first, or take that change back",
			c.trigger, editPlan)
	case c.running == nil:
		return ""
	case c.packages.root.Name != c.running.OperatorVersion:
		return fmt.Sprintf("the upgrade came while the plan %s was running; once that has ended, trigger %s", c.running.Plan, editPlan)
	case editPlan != "" && editPlan != c.running.Plan:
		return fmt.Sprintf("the change calls for the plan %s, and came while %s was running; once that has ended, trigger %[1]s", editPlan, c.running.Plan)
	case c.trigger != "" && c.trigger != c.running.Plan:
		return fmt.Sprintf("the plan %s was triggered while %s was running; once that has ended, trigger it again", c.trigger, c.running.Plan)
	}
	return ""
}
