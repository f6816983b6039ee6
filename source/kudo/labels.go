package kudo

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

const (
	operatorLabel = "kudo.dev/operator"
	instanceLabel = "kudo.dev/instance"

	versionAnnotation  = "kudo.dev/operator-version"
	hashAnnotation     = "kudo.dev/dependencies-hash"
	skipHashAnnotation = "kudo.dev/skip-hash-calculation"
	pipePodAnnotation  = "kudo.dev/pipepod"
)

// podTemplate returns a workload's pod template, or nil. A Job's cannot change, so a mark that
// exists to restart pods would only make the Job impossible to apply again.
func podTemplate(object *unstructured.Unstructured) (template map[string]any, canChange bool) {
	kind := object.GroupVersionKind()
	path := []string{"spec", "template"}
	switch {
	case !slices.Contains([]string{"", "apps", "batch", "extensions"}, kind.Group):
		return nil, false
	case kind.Kind == "CronJob":
		path = []string{"spec", "jobTemplate", "spec", "template"}
	case !slices.Contains([]string{"Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "ReplicationController", "Job"}, kind.Kind):
		return nil, false
	}
	template, _ = field(object.Object, path...).(map[string]any)
	return template, template != nil && kind.Kind != "Job"
}

func (in *instance) labels() map[string]string {
	return map[string]string{"heritage": "kudo", operatorLabel: in.pkg.Name.text, instanceLabel: in.name}
}

// label adds KUDO's labels, on which packages' own selectors rely.
func (in *instance) label(object *unstructured.Unstructured) error {
	holders := []map[string]any{object.Object}
	template, canChange := podTemplate(object)
	if template != nil {
		holders = append(holders, template)
		holders = append(holders, mapsIn(object.Object, "spec", "volumeClaimTemplates")...)
	}
	for _, holder := range holders {
		for key, value := range in.labels() {
			if err := setMetadata(holder, "labels", key, value); err != nil {
				return err
			}
		}
	}
	if canChange {
		return setMetadata(template, "annotations", versionAnnotation, in.pkg.OperatorVersion.text)
	}
	return nil
}

// setMetadata keeps the entries beside it whatever their types, where the setters of Unstructured would lose them all.
func setMetadata(holder map[string]any, section, key, value string) error {
	path := []string{"metadata", section}
	for i, name := range path {
		if holder[name] == nil {
			holder[name] = map[string]any{}
		}
		var isMap bool
		if holder, isMap = holder[name].(map[string]any); !isMap {
			return fmt.Errorf("%s must be a map", strings.Join(path[:i+1], "."))
		}
	}
	holder[key] = value
	return nil
}

// field returns nil for a path that leads nowhere.
func field(holder map[string]any, path ...string) any {
	value, _, _ := unstructured.NestedFieldNoCopy(holder, path...)
	return value
}

// mapsIn returns the maps of a list, not copies of them.
func mapsIn(holder map[string]any, path ...string) (found []map[string]any) {
	list, _ := field(holder, path...).([]any)
	for _, item := range list {
		if fields, ok := item.(map[string]any); ok {
			found = append(found, fields)
		}
	}
	return found
}
