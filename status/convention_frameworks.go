package status

import (
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Crossplane and AWS Controllers for Kubernetes generate thousands of kinds in groups
// that no catalogue could list, so their objects are known by their shape.

// awaitedCondition names the condition that the object's framework always ends with, if there is one.
func awaitedCondition(object looseFields) string {
	spec, status := object.child("spec"), object.child("status")
	switch {
	case spec["forProvider"] != nil, status["atProvider"] != nil, spec["compositionRef"] != nil, spec["crossplane"] != nil:
		return "Ready"
	case status["ackResourceMetadata"] != nil:
		return "ACK.ResourceSynced"
	}
	return ""
}

// isProviderConfig recognises the settings of a Crossplane provider, which declare conditions that nothing writes.
func isProviderConfig(object *unstructured.Unstructured) bool {
	kind := object.GroupVersionKind()
	return strings.Contains(kind.Kind, "ProviderConfig") &&
		(strings.HasSuffix(kind.Group, ".crossplane.io") || strings.HasSuffix(kind.Group, ".upbound.io")) &&
		len(looseFields(object.Object).child("status").conditions()) == 0
}
