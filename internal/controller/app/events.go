package app

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/settle/settle/internal/controller/api/v1alpha1"
	"github.com/settle/settle/internal/text"
	"github.com/settle/settle/report"
	"github.com/settle/settle/status"
)

// longestEvent is a little under the 1 KiB above which the server refuses an Event.
const longestEvent = 1000

type event struct {
	eventType, reason, message string
	// related is the object in trouble, or nil. Without it, the recorder would fold two troubles of one cause into the first.
	related runtime.Object
}

// eventsBetween returns an Event for each trouble that a run has newly seen, or else one for a new verdict.
func eventsBetween(before, after v1alpha1.AppStatus) []event {
	var news []event
	add := func(isWarning bool, reason, message string, related runtime.Object) {
		eventType := corev1.EventTypeNormal
		if isWarning {
			eventType = corev1.EventTypeWarning
		}
		news = append(news, event{eventType: eventType, reason: reason, message: text.Cut(message, longestEvent), related: related})
	}

	was, ready := readyOf(before), readyOf(after)
	if ready.Status != metav1.ConditionUnknown || ready.Reason == reasonSuspended {
		if was.Status != ready.Status || was.Reason != ready.Reason || before.Attempted.Revision != after.Attempted.Revision {
			add(ready.Status == metav1.ConditionFalse, ready.Reason, ready.Message, nil)
		}
		return news
	}
	for _, failure := range after.Failures {
		isKnown := slices.ContainsFunc(before.Failures, func(f report.Failure) bool { return isSameTrouble(f, failure) })
		if !isKnown {
			related := &corev1.ObjectReference{Kind: failure.Object.Kind, Namespace: failure.Object.Namespace, Name: failure.Object.Name}
			add(failure.Class != status.Passing, reasonOfCause(failure.Cause), describeTrouble(failure), related)
		}
	}
	return news
}

func isSameTrouble(a, b report.Failure) bool { return a.Object == b.Object && a.Cause == b.Cause }
