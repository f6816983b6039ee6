package status

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

func judgeNamespace(_ Subject, namespace *corev1.Namespace) Verdict {
	if namespace.Status.Phase == corev1.NamespaceTerminating {
		return Verdict{State: Terminating, Reason: "Terminating", Message: "being deleted"}
	}
	return Verdict{State: Ready}
}

// namespaceRemains says what keeps a Namespace from going, which its own finalizers do not.
func namespaceRemains(s Subject) string {
	if s.Object.GroupVersionKind().GroupKind() != (schema.GroupKind{Kind: "Namespace"}) {
		return ""
	}
	namespace, err := convert[withConditions](s.Object)
	if err != nil {
		return ""
	}
	var remains []string
	for _, c := range namespace.Status.Conditions {
		if c.holds() && c.Message != "" {
			remains = append(remains, c.Message)
		}
	}
	return strings.Join(remains, "; ")
}
