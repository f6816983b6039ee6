package instance

import (
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/settle/settle/internal/controller/api/kudo"
)

// The reasons of conditions and Events. They are KUDO's, where it has one.
const (
	reasonAccepted       = "ChangeAccepted"
	reasonRefused        = "ChangeRefused"
	reasonInvalidVersion = "InvalidOperatorVersion"
	reasonForeignVersion = "ForeignOperatorVersion"
	reasonNoAccount      = "ServiceAccountNotFound"

	reasonInProgress = "PlanInProgress"
	reasonRetrying   = "Retrying"
	reasonFatal      = "PlanInFatalError"
	reasonReady      = "ResourcesReady"

	reasonStarted     = "PlanStarted"
	reasonTrouble     = "PlanInTrouble"
	reasonWarning     = "PlanWarning"
	reasonFinished    = "PlanFinished"
	reasonUninstalled = "Uninstalled"
)

// setReady sums up the rest of the status. Ready is true only if the spec is in effect.
func (u *update) setReady() {
	accepted := meta.FindStatusCondition(u.Conditions, kudo.Accepted)
	if accepted == nil {
		return
	}
	set := func(status metav1.ConditionStatus, reason, message string) {
		meta.SetStatusCondition(&u.Conditions, u.condition(kudo.Ready, status, reason, message))
	}
	deployed := latestPlan(u.PlanStatus, func(p kudo.PlanStatus) bool { return deploys(p.Name) })
	switch {
	case u.Execution == nil || accepted.Status != metav1.ConditionTrue && !isCleanup(u.Execution):
		set(accepted.Status, accepted.Reason, accepted.Message)
	case u.Execution.Status == kudo.InProgress:
		set(metav1.ConditionUnknown, reasonInProgress, u.headline())
	case u.Execution.Status == kudo.Error:
		set(metav1.ConditionUnknown, reasonRetrying, u.headline())
	case u.Execution.Status == kudo.FatalError:
		set(metav1.ConditionFalse, reasonFatal, u.headline())
	case deployed.Status == kudo.FatalError:
		// A backup that works does not mend an update that failed.
		set(metav1.ConditionFalse, reasonFatal, "the plan "+deployed.Name+" failed: "+deployed.Message)
	default:
		set(metav1.ConditionTrue, reasonReady, u.headline())
	}
}

// headline says in one line how the execution stands.
func (u *update) headline() string {
	e := u.Execution
	subject := "the plan " + e.Plan
	switch {
	case isCleanup(e) && e.Status == kudo.FatalError:
		return subject + " failed: " + e.Message + "; trigger it again, or annotate the Instance " + kudo.SkipCleanupAnnotation + "=true"
	case isCleanup(e):
		subject = "the uninstall"
	case e.NoTasks:
		subject = "the check of a change that needs no plan"
	}
	switch {
	case e.Status == kudo.Complete:
		return subject + " is complete"
	case e.Status == kudo.FatalError:
		return subject + " failed: " + e.Message
	case e.Status == kudo.Error:
		return subject + " will be tried again: " + e.Message
	case e.Message != "":
		return subject + " is waiting for " + e.Message
	}
	return subject + " is running"
}

func (u *update) condition(kind string, status metav1.ConditionStatus, reason, message string) metav1.Condition {
	return metav1.Condition{
		Type:               kind,
		Status:             status,
		Reason:             reason,
		Message:            shown(message),
		ObservedGeneration: u.ObservedGeneration,
		LastTransitionTime: metav1.NewTime(u.now),
	}
}
