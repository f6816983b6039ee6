package status

import "k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

// judgeCronJob never waits: the next run may be a month away.
func judgeCronJob(s Subject) Verdict {
	suspended, _, _ := unstructured.NestedBool(s.Object.Object, "spec", "suspend")
	switch {
	case !suspended:
		return Verdict{State: Ready}
	case manifestPauses(s, "suspend"):
		return Verdict{State: Suspended, Reason: "Suspended", Message: "its schedule is suspended"}
	}
	return Verdict{State: Ready, Reason: "Suspended", Message: "someone has suspended its schedule"}
}
