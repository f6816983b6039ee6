package status

import (
	"cmp"
	"slices"

	"github.com/settle/settle/internal/kube"
)

const skipWaitAdvice = `the annotation settle.dev/wait: "false" skips the wait`

func awaiting(reason, message string) Verdict {
	return Verdict{State: Progressing, Reason: reason, Message: message}
}

// controllerLags reports whether a status describes an earlier generation, or none.
func controllerLags(s Subject, observed int64) bool {
	return observed < max(s.Object.GetGeneration(), 1)
}

func awaitingController() Verdict {
	return awaiting("NotObserved", "waiting for its controller to see this generation")
}

// troubledBy adds troubles to a verdict, which then speaks of the gravest.
func (v Verdict) troubledBy(troubles ...Trouble) Verdict {
	if len(troubles) == 0 {
		return v
	}
	v.Troubles = slices.Concat(v.Troubles, troubles)
	slices.SortStableFunc(v.Troubles, byGravity)
	gravest := v.Troubles[0]
	v.State = Progressing
	v.Reason = string(gravest.Cause)
	v.Message = gravest.Message
	if gravest.Class == Certain {
		v.State = Failed
	}
	return v
}

// byGravity is a total order, so that a verdict does not depend on the order in which pods are listed.
func byGravity(a, b Trouble) int {
	return cmp.Or(cmp.Compare(gravityRank(a), gravityRank(b)), cmp.Compare(a.Cause, b.Cause),
		cmp.Compare(a.Container, b.Container), cmp.Compare(a.Message, b.Message))
}

func gravityRank(t Trouble) int {
	switch {
	case t.Class == Certain:
		return 0
	case t.Class == Suspect:
		return 1
	case t.Cause == ProbeFailing: // every slow start has it
		return 3
	case t.Cause == Evicted || t.Cause == DeadlineExceeded || t.Missing != nil: // these are past, and the rest present
		return 4
	}
	return 2
}

// manifestPauses reports whether the pause that a field of the spec asks for was wanted.
func manifestPauses(s Subject, field string) bool {
	return s.Manifest == nil || kube.Of(s.Manifest).Bool("spec", field)
}

// withDetail appends a cluster's own words, when there are any.
func withDetail(message, detail string) string {
	if detail == "" {
		return message
	}
	return message + ": " + detail
}
