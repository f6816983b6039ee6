package kube

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// TemplatePath returns the path to the pod template of a built-in workload, and nil for any other kind, a Pod included.
func TemplatePath(kind schema.GroupKind) []string {
	if IsCustom(kind) {
		return nil
	}
	switch kind.Kind {
	case "DaemonSet", "Deployment", "Job", "ReplicaSet", "ReplicationController", "StatefulSet":
		return []string{"spec", "template"}
	case "CronJob":
		return []string{"spec", "jobTemplate", "spec", "template"}
	}
	return nil
}

// PodTemplate returns the pod that an object is or makes, with its metadata and spec, or nil.
// Custom resources count when they keep a template where a Deployment does.
func PodTemplate(object *unstructured.Unstructured) Fields {
	kind := KindOf(object)
	path := TemplatePath(kind)
	if path == nil && kind != Pod {
		path = []string{"spec", "template"}
	}
	template := Of(object).Map(path...)
	if template.Value("spec", "containers") == nil {
		return nil
	}
	return template
}

// KeepsRunning reports whether an object is a Pod, or makes pods other than through Jobs.
func KeepsRunning(object *unstructured.Unstructured) bool {
	kind := KindOf(object)
	return PodTemplate(object) != nil && kind != Job && kind != CronJob
}

// IsWorkload is [KeepsRunning] less a bare Pod. The object may be nil.
func IsWorkload(object *unstructured.Unstructured) bool {
	return object != nil && KeepsRunning(object) && KindOf(object) != Pod
}
