package instance

import (
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/settle/settle/internal/controller/api/kudo"
)

const (
	deployPlan  = "deploy"
	cleanupPlan = "cleanup"
)

// deploys reports whether a plan is one of those that bring the whole spec into effect.
func deploys(plan string) bool { return plan == deployPlan || plan == "update" || plan == "upgrade" }

func isCleanup(e *kudo.Execution) bool { return e != nil && e.Plan == cleanupPlan }

func isUnfinished(e *kudo.Execution) bool {
	return e != nil && (e.Status == kudo.InProgress || e.Status == kudo.Error)
}

// listPlans gives every plan an entry, as KUDO's client notices a new uid only in one that it has seen before.
func (u *update) listPlans(version *kudo.OperatorVersion) {
	listed := map[string]kudo.PlanStatus{}
	for name, plan := range version.Spec.Plans {
		entry, isKnown := u.PlanStatus[name]
		if !isKnown || entry.Status == kudo.NeverRun {
			entry = kudo.PlanStatus{Name: name, Status: kudo.NeverRun, Phases: phasesOf(plan)}
		}
		listed[name] = entry
	}
	u.PlanStatus = listed
}

func phasesOf(plan kudo.Plan) []kudo.PhaseStatus {
	var phases []kudo.PhaseStatus
	for _, phase := range plan.Phases {
		entry := kudo.PhaseStatus{Name: phase.Name, Status: kudo.NeverRun}
		for _, step := range phase.Steps {
			entry.Steps = append(entry.Steps, kudo.StepStatus{Name: step.Name, Status: kudo.NeverRun})
		}
		phases = append(phases, entry)
	}
	return phases
}

// editPlan does nothing for a plan that is not listed, such as the cleanup of a package that has none.
func (u *update) editPlan(name string, edit func(*kudo.PlanStatus)) {
	if entry, isListed := u.PlanStatus[name]; isListed {
		edit(&entry)
		u.PlanStatus[name] = entry
	}
}

func (u *update) begin(execution *kudo.Execution) {
	u.Execution = execution
	u.editPlan(execution.Plan, func(p *kudo.PlanStatus) {
		p.UID = execution.ID
		if !execution.NoTasks {
			setAll(p.Phases, kudo.Pending)
		}
	})
	u.take(progress{status: kudo.InProgress})
	u.tell(corev1.EventTypeNormal, reasonStarted, u.headline())
}

// giveUp ends an unfinished execution. A plan that stayed IN_PROGRESS would hide all later ones from KUDO's client.
func (u *update) giveUp(why string) {
	switch {
	case !isUnfinished(u.Execution):
	case u.Execution.NoTasks && !isCleanup(u.Execution):
		// It only stood for a change, and had completed before.
		u.setStatus(kudo.Complete, "")
	default:
		u.setStatus(kudo.FatalError, "it was stopped, as "+why)
		u.editPlan(u.Execution.Plan, func(p *kudo.PlanStatus) { stopSteps(p.Phases) })
	}
}

// take shows how the execution stands.
func (u *update) take(p progress) {
	before := *u.Execution
	if p.status == kudo.Complete && before.NoTasks {
		p.message = "the last change had no effect, so no task ran again"
	}
	u.setStatus(p.status, p.message)
	u.editPlan(before.Plan, func(entry *kudo.PlanStatus) {
		if len(p.steps) > 0 {
			entry.Phases = phasesFrom(p.steps)
		}
		switch p.status {
		case kudo.Complete:
			setAll(entry.Phases, kudo.Complete)
		case kudo.FatalError, kudo.Error:
			stopSteps(entry.Phases)
			blame(entry.Phases, p)
		}
	})

	if p.status == before.Status && p.message == before.Message {
		return
	}
	if len(p.warnings) > 0 {
		// Events that differ only in their message count as one, so these share one.
		u.tell(corev1.EventTypeWarning, reasonWarning, strings.Join(p.warnings, "; "))
	}
	switch {
	case p.status == kudo.Complete:
		u.tell(corev1.EventTypeNormal, reasonFinished, u.headline())
	case p.status == kudo.FatalError:
		u.tell(corev1.EventTypeWarning, reasonFatal, u.headline())
	case p.status == kudo.Error:
		u.tell(corev1.EventTypeWarning, reasonRetrying, u.headline())
	case p.message != "":
		u.tell(corev1.EventTypeWarning, reasonTrouble, u.headline())
	}
}

func (u *update) setStatus(status kudo.Status, message string) {
	execution := u.Execution
	isNew := execution.Status != status
	execution.Status = status
	execution.Message = message

	// KUDO's client takes the plan with the latest time for the last, and times have whole seconds.
	at := u.now.Truncate(time.Second)
	other := latestPlan(u.PlanStatus, func(p kudo.PlanStatus) bool { return p.Name != execution.Plan })
	if other.LastUpdatedTimestamp != nil && !at.After(other.LastUpdatedTimestamp.Time) {
		at = other.LastUpdatedTimestamp.Add(time.Second)
	}
	u.editPlan(execution.Plan, func(p *kudo.PlanStatus) {
		p.Status = status
		p.Message = message
		if isNew {
			p.LastUpdatedTimestamp = &metav1.Time{Time: at}
		}
	})
}

// latestPlan returns the last to run of the plans that match. It is zero if none has run.
func latestPlan(plans map[string]kudo.PlanStatus, matches func(kudo.PlanStatus) bool) kudo.PlanStatus {
	var latest kudo.PlanStatus
	for _, name := range slices.Sorted(maps.Keys(plans)) {
		p := plans[name]
		if p.LastUpdatedTimestamp != nil && matches(p) && (latest.LastUpdatedTimestamp == nil || latest.LastUpdatedTimestamp.Before(p.LastUpdatedTimestamp)) {
			latest = p
		}
	}
	return latest
}
