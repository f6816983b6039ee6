package normalize

import (
	"fmt"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// checkContent finds what the server would refuse only after other objects had been written.
// Of a custom resource it knows the metadata alone.
func (d *draft) checkContent() {
	d.checkMetadata(path{"metadata"})
	d.checkUnique(path{"metadata", "finalizers"}, "", func(entry any) string { return quoted("finalizer", stringAt(entry)) })
	d.checkUnique(path{"metadata", "ownerReferences"}, "", by("uid", "owner"))

	templates := templatePaths(d.kind)
	for _, template := range templates {
		d.checkMetadata(template.to("metadata"))
	}
	if len(templates) > 0 {
		d.checkPodSpec(templates[len(templates)-1].to("spec"))
		d.checkStringMap(path{"spec", "selector", "matchLabels"})
		d.checkNumber(path{"spec", "replicas"})
	}

	switch {
	case d.is("", "ConfigMap"):
		d.checkStringMap(path{"data"})
		d.checkBase64("binaryData", "data")
	case d.is("", "Secret"):
		d.checkSecret()
	case d.is("", "Pod"):
		d.checkPodSpec(path{"spec"})
	case d.is("", "Service"):
		d.checkStringMap(path{"spec", "selector"})
		d.checkPorts(path{"spec", "ports"}, "", "port")
	case d.is("", "ServiceAccount"):
		d.checkUnique(path{"secrets"}, "", by("name", "Secret"))
	case d.kind.Group == "admissionregistration.k8s.io":
		d.checkUnique(path{"webhooks"}, "", by("name", "webhook"))
		d.checkUnique(path{"spec", "matchConditions"}, "", by("name", "match condition"))
		d.checkUnique(path{"spec", "variables"}, "", by("name", "variable"))
	}
}

// templatePaths returns the templates within a built-in kind, the pod's last.
func templatePaths(kind schema.GroupVersionKind) []path {
	switch kind.GroupKind() {
	case schema.GroupKind{Group: "apps", Kind: "Deployment"}, schema.GroupKind{Group: "apps", Kind: "StatefulSet"},
		schema.GroupKind{Group: "apps", Kind: "DaemonSet"}, schema.GroupKind{Group: "apps", Kind: "ReplicaSet"},
		schema.GroupKind{Group: "batch", Kind: "Job"}, schema.GroupKind{Kind: "ReplicationController"}:
		return []path{{"spec", "template"}}
	case schema.GroupKind{Group: "batch", Kind: "CronJob"}:
		return []path{{"spec", "jobTemplate"}, {"spec", "jobTemplate", "spec", "template"}}
	case schema.GroupKind{Kind: "PodTemplate"}:
		return []path{{"template"}}
	}
	return nil
}

func (d *draft) checkMetadata(at path) {
	d.checkStringMap(at.to("labels"))
	d.checkStringMap(at.to("annotations"))
}

func (d *draft) checkPodSpec(spec path) {
	d.checkStringMap(spec.to("nodeSelector"))
	d.checkUnique(spec.to("volumes"), "", by("name", "volume"))
	d.checkUnique(spec.to("imagePullSecrets"), "", by("name", "image pull Secret"))
	d.checkUnique(spec.to("hostAliases"), "", by("ip", "host alias"))
	d.checkUnique(spec.to("resourceClaims"), "", by("name", "resource claim"))
	d.checkUnique(spec.to("schedulingGates"), "", by("name", "scheduling gate"))
	d.checkUnique(spec.to("topologySpreadConstraints"), "", func(entry any) string {
		return quoted("spread constraint", stringAt(entry, "topologyKey")+", "+stringAt(entry, "whenUnsatisfiable"))
	})
	for _, key := range []string{"initContainers", "containers"} {
		list := spec.to(key)
		d.checkUnique(list, "", by("name", "container"))
		for i, container := range listAt(d.root, list...) {
			d.checkContainer(list.index(i), mapAt(container))
		}
	}
}

func (d *draft) checkContainer(at path, container fields) {
	within := quoted("container", stringAt(container, "name"))
	d.checkPorts(at.to("ports"), within, "containerPort")
	d.checkUnique(at.to("env"), within, by("name", "env variable"))
	d.checkUnique(at.to("volumeMounts"), within, by("mountPath", "mount path"))
	d.checkUnique(at.to("volumeDevices"), within, by("devicePath", "device path"))
	d.checkUnique(at.to("resources", "claims"), within, by("name", "resource claim"))

	for i, variable := range listAt(container, "env") {
		if value := valueAt(variable, "value"); !isStringOrNull(value) {
			d.failNotString(at.to("env").index(i).to("value"), fmt.Sprintf("env variable %.80q of %s", stringAt(variable, "name"), within), value)
		}
	}
	for _, key := range []string{"command", "args"} {
		for i, word := range listAt(container, key) {
			if !isStringOrNull(word) {
				d.failNotString(at.to(key).index(i), fmt.Sprintf("%s[%d] of %s", key, i, within), word)
			}
		}
	}
}

func (d *draft) checkPorts(at path, within, numberKey string) {
	d.checkUnique(at, within, byPort(numberKey))
	for i := range listAt(d.root, at...) {
		d.checkNumber(at.index(i).to(numberKey))
	}
}

// checkNumber is for the numbers that templates most often put in quotes.
func (d *draft) checkNumber(at path) {
	if _, isString := valueAt(d.root, at...).(string); isString {
		d.failf(at, "%s is a string, and must be a number without quotes", at)
	}
}
