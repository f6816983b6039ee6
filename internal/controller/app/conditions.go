package app

import (
	"regexp"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/settle/settle/internal/controller/api/v1alpha1"
	"github.com/settle/settle/report"
	"github.com/settle/settle/status"
)

// The reasons of conditions and Events. An object's trouble has its cause as the reason instead, such as ImagePull.
const (
	reasonSettled           = "Settled"
	reasonProgressing       = "Progressing"
	reasonSuspended         = "Suspended"
	reasonDeleting          = "Deleting"
	reasonDrifted           = "Drifted"
	reasonOrphaned          = "Orphaned"
	reasonAccountMissing    = "ServiceAccountMissing"
	reasonSourceMissing     = "SourceMissing"
	reasonSourceUnavailable = "SourceUnavailable"
	reasonSourceRefused     = "SourceRefused"
	reasonNeedNotReady      = "NeedNotReady"
	reasonNeedsCycle        = "NeedsCycle"
	reasonForbidden         = string(report.CauseForbidden)
	reasonRefused           = "Refused"
	reasonTimedOut          = "TimedOut"
	reasonFailed            = "Failed"
)

var validReason = regexp.MustCompile(`^[A-Za-z]\w{0,100}$`)

// reasonOfCause guards against a rule's own cause, as the server would refuse the whole status for a bad reason.
func reasonOfCause(cause status.Cause) string {
	if !validReason.MatchString(string(cause)) {
		return reasonFailed
	}
	return string(cause)
}

// obstacle is what keeps the current input from being deployed. While it lasts, the conditions show it in place of the last attempt.
type obstacle struct {
	reason, message string
	weight          weight
}

// weight says how the conditions show a state of affairs.
type weight int

const (
	settled weight = iota
	// brief is waiting that is worth showing only if it drags on.
	brief
	waiting
	// paused is waiting that the controller will not end.
	paused
	// troubled may still end by itself, and stalled will not.
	troubled
	stalled
	// gone is for an App that has been let go, and gets no more status.
	gone
)

var weightOf = map[v1alpha1.Outcome]weight{
	v1alpha1.Pending:  waiting,
	v1alpha1.Running:  waiting,
	v1alpha1.Settled:  settled,
	v1alpha1.Failed:   stalled,
	v1alpha1.Retrying: troubled,
	v1alpha1.Drifted:  troubled,
}

// setConditions shows the obstacle, or else the last attempt, as observed at this generation.
func setConditions(s *v1alpha1.AppStatus, generation int64, inTheWay *obstacle) {
	shown := obstacle{reason: s.Attempted.Reason, message: s.Attempted.Message, weight: weightOf[s.Attempted.Outcome]}
	if inTheWay != nil {
		shown = *inTheWay
	}
	set := func(conditionType string, value metav1.ConditionStatus) {
		meta.SetStatusCondition(&s.Conditions, metav1.Condition{
			Type:               conditionType,
			Status:             value,
			ObservedGeneration: generation,
			Reason:             shown.reason,
			Message:            shown.message,
		})
	}
	setOnlyIf := func(conditionType string, isTrue bool) {
		if isTrue {
			set(conditionType, metav1.ConditionTrue)
		} else {
			meta.RemoveStatusCondition(&s.Conditions, conditionType)
		}
	}

	s.ObservedGeneration = generation
	switch shown.weight {
	case settled:
		set(v1alpha1.Ready, metav1.ConditionTrue)
	case troubled, stalled:
		set(v1alpha1.Ready, metav1.ConditionFalse)
	default:
		set(v1alpha1.Ready, metav1.ConditionUnknown)
	}
	setOnlyIf(v1alpha1.Reconciling, shown.weight == brief || shown.weight == waiting || shown.weight == troubled)
	setOnlyIf(v1alpha1.Stalled, shown.weight == stalled)
}

// readyOf returns the zero condition for a status that has none yet.
func readyOf(s v1alpha1.AppStatus) metav1.Condition {
	if ready := meta.FindStatusCondition(s.Conditions, v1alpha1.Ready); ready != nil {
		return *ready
	}
	return metav1.Condition{}
}
