package instance

import (
	"cmp"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/uuid"

	"github.com/settle/settle/internal/controller/api/kudo"
)

// update is a status on its way to the cluster. Its methods do no I/O.
type update struct {
	kudo.InstanceStatus
	now time.Time
	// notices become Events once the status is stored.
	notices []notice
}

type notice struct{ severity, reason, message string }

func newUpdate(seen *observed) *update {
	return &update{InstanceStatus: *seen.Status.DeepCopy(), now: time.Now()}
}

func (u *update) tell(severity, reason, message string) {
	u.notices = append(u.notices, notice{severity: severity, reason: reason, message: shown(message)})
}

// takeUnjudged shows what keeps the spec from being judged, if anything does.
func (u *update) takeUnjudged(seen *observed) {
	found, missing := seen.wantedPackages()
	if missing == nil {
		return
	}
	if u.Execution == nil && found.root != nil {
		u.listPlans(found.root)
	}
	u.setAccepted(seen.Generation, metav1.ConditionFalse, missing.reason, missing.message)
}

func (u *update) takeJudgement(c *change, j judgement) {
	if u.Execution == nil {
		u.listPlans(c.packages.root)
	}
	if j.fault != "" {
		u.setAccepted(c.generation, metav1.ConditionUnknown, reasonRetrying, "the change could not be checked, and will be tried again: "+j.fault)
		return
	}
	u.HandledPlanExecution = c.planExecution
	if j.refusal != "" {
		u.ObservedPackages = c.packages.digest()
		u.setAccepted(c.generation, metav1.ConditionFalse, reasonRefused, "the change is refused: "+j.refusal)
		return
	}
	u.ObservedPackages = ""
	u.setAccepted(c.generation, metav1.ConditionTrue, reasonAccepted, "")

	switch {
	case u.Execution != nil && u.Execution.ID == c.id:
		// The last write of the status was carried out, though its answer was lost.
	case u.Execution != nil && j.plan == "" && (!c.isEdit || c.running != nil):
		// What has run or is running serves this spec too. The new uid is what KUDO's client waits for.
		u.Execution.SpecDigest = c.specDigest
		u.editPlan(u.Execution.Plan, func(p *kudo.PlanStatus) { p.UID = c.id })
	default:
		u.giveUp("a later change took its place")
		u.listPlans(c.packages.root)
		plan := cmp.Or(j.plan, u.lastDeployed())
		u.begin(&kudo.Execution{
			ID:              c.id,
			Plan:            plan,
			OperatorVersion: c.packages.root.Name,
			SpecDigest:      c.specDigest,
			Triggered:       c.trigger != "",
			NoTasks:         j.plan == "",
		})
	}
}

// lastDeployed names the plan that stands for a change which needs none, as KUDO's client can only wait for a plan.
func (u *update) lastDeployed() string {
	last := latestPlan(u.PlanStatus, func(p kudo.PlanStatus) bool { return deploys(p.Name) && p.Status == kudo.Complete })
	return cmp.Or(last.Name, deployPlan)
}

// takeDeletion begins the uninstall, or begins it again if the user has asked. It returns the ID of an execution that it began.
func (u *update) takeDeletion(instance *kudo.Instance) types.UID {
	request := planExecutionOf(instance)
	isTriggered := request != u.HandledPlanExecution && request.PlanName == cleanupPlan
	skipsCleanup := instance.Annotations[kudo.SkipCleanupAnnotation] == "true"
	isUnderWay := isCleanup(u.Execution) && u.Execution.NoTasks == skipsCleanup

	u.HandledPlanExecution = request
	switch {
	case !isUnderWay || isTriggered:
		u.setAccepted(instance.Generation, metav1.ConditionTrue, reasonAccepted, "")
	case u.ObservedGeneration != instance.Generation:
		u.setAccepted(instance.Generation, metav1.ConditionFalse, reasonRefused, "the change is refused: the Instance is being deleted")
		return ""
	default:
		return ""
	}
	u.giveUp("the Instance is being deleted")
	u.begin(&kudo.Execution{ID: uuid.NewUUID(), Plan: cleanupPlan, NoTasks: skipsCleanup})
	return u.Execution.ID
}

// takeAttempt takes in an attempt's progress, unless another execution has taken its place. It reports whether the attempt has ended.
func (u *update) takeAttempt(a *attempt) bool {
	if a == nil {
		return false
	}
	latest, ended := a.latest()
	if isUnfinished(u.Execution) && u.Execution.ID == a.execution.ID && latest.status != "" {
		u.take(latest)
	}
	return ended
}

// setAccepted says what has become of a generation of the spec.
func (u *update) setAccepted(generation int64, status metav1.ConditionStatus, reason, message string) {
	u.ObservedGeneration = generation
	isNews := meta.SetStatusCondition(&u.Conditions, u.condition(kudo.Accepted, status, reason, message))
	if isNews && status != metav1.ConditionTrue {
		u.tell(corev1.EventTypeWarning, reason, message)
	}
}
