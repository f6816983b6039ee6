package status

import (
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Crossplane, Cluster API and AWS Controllers for Kubernetes have thousands of kinds in
// groups that no catalogue could list, so their objects are known by their shape.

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

// isFrameworkSettings recognises a Crossplane provider's settings and a Cluster API
// provider's templates, which declare a status that is seldom or never written.
func isFrameworkSettings(object *unstructured.Unstructured) bool {
	kind := object.GroupVersionKind()
	crossplane := strings.HasSuffix(kind.Group, ".crossplane.io") || strings.HasSuffix(kind.Group, ".upbound.io")
	clusterAPI := strings.HasSuffix(kind.Group, ".cluster.x-k8s.io")
	return (crossplane && strings.Contains(kind.Kind, "ProviderConfig") || clusterAPI && strings.HasSuffix(kind.Kind, "Template")) &&
		len(looseFields(object.Object).child("status").conditions()) == 0
}
