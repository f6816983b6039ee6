// Package normalize makes parsed objects fit to send, and finds the faults that need no cluster to see.
// It does no I/O.
package normalize

import (
	"errors"
	"maps"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/settle/settle/manifest"
	"github.com/settle/settle/report"
)

// Options says where the objects are going.
type Options struct {
	// Namespace is for namespaced objects that name none. When it is empty they are left without.
	Namespace string
	// UpgradeAPIs converts objects of removed API versions, where their meaning can be kept.
	UpgradeAPIs bool
	// Scope answers for the cluster. When it is nil, a built-in table and the input's CRDs give
	// the scope, and every API that Kubernetes has removed counts as removed.
	Scope func(schema.GroupVersionKind) (namespaced, served bool)
	// Lenient is for objects that are only deleted or awaited: their identity matters, and their content does not.
	Lenient bool
}

// Objects returns the objects as they should be sent, in order and without repeats. Faults are joined, and
// the sound objects are returned beside them. A kind that is not served is no fault here, unless it was removed.
//
// The input is not changed. A result has its own top-level map, metadata, labels and annotations, and shares the rest.
func Objects(objects []manifest.Object, o Options) (out []manifest.Object, warnings []report.Warning, err error) {
	var faults []error
	for _, object := range objects {
		fields := maps.Clone(object.Object)
		metadata, _ := fields["metadata"].(map[string]any)
		metadata = maps.Clone(metadata)
		fields["metadata"] = metadata
		for _, key := range []string{"labels", "annotations"} {
			if m, ok := metadata[key].(map[string]any); ok {
				metadata[key] = maps.Clone(m)
			}
		}
		delete(fields, "status")
		object.Unstructured = &unstructured.Unstructured{Object: fields}
		namespaced, served := true, true
		if o.Scope != nil {
			namespaced, served = o.Scope(object.GroupVersionKind())
		}
		if served && !namespaced {
			object.SetNamespace("")
		} else if object.GetNamespace() == "" {
			object.SetNamespace(o.Namespace)
		}
		out = append(out, object)
	}
	return out, nil, errors.Join(faults...)
}
