package kube

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/settle/settle/manifest"
)

// References returns the objects that this one names and needs, some perhaps more than once.
func References(object *unstructured.Unstructured) []manifest.Ref {
	var refs []manifest.Ref
	VisitReferences(object, func(ref manifest.Ref, _ Fields, _ string) { refs = append(refs, ref) })
	return refs
}

// referenceWalker finds the fields that name other objects.
type referenceWalker struct {
	namespace string
	visit     func(ref manifest.Ref, holder Fields, key string)
}

// VisitReferences calls visit with each reference, and with the field that holds its name, so that visit can change it.
func VisitReferences(object *unstructured.Unstructured, visit func(ref manifest.Ref, holder Fields, key string)) {
	w, spec := referenceWalker{object.GetNamespace(), visit}, Of(object).Map("spec")
	switch KindOf(object) {
	case ServiceAccount:
		w.each(Secret, Of(object).Maps("imagePullSecrets"))
		w.each(Secret, Of(object).Maps("secrets"))
	case RoleBinding, ClusterBinding:
		role := Of(object).Map("roleRef")
		if role.Text("kind") == Role.Kind {
			w.local(Role, role, "name")
		} else {
			w.global(ClusterRole, role, "name")
		}
	case Claim:
		w.global(StorageClass, spec, "storageClassName")
		w.global(Volume, spec, "volumeName")
	case Ingress:
		w.global(IngressClass, spec, "ingressClassName")
	case ControllerApp:
		w.local(ServiceAccount, spec, "serviceAccountName")
		w.local(ConfigMap, spec.Map("source", "configMapRef"), "name")
		w.local(Secret, spec.Map("source", "secretRef"), "name")
		for _, values := range spec.Maps("valuesFrom") {
			w.local(schema.GroupKind{Kind: values.Text("kind")}, values, "name")
		}
	case CarvelApp, PackageInstall, PackageRepository:
		w.local(ServiceAccount, spec, "serviceAccountName")
		w.carvel(spec)
	default:
		if template := PodTemplate(object); template != nil {
			w.pod(template.Map("spec"))
			for _, claim := range spec.Maps("volumeClaimTemplates") {
				w.global(StorageClass, claim.Map("spec"), "storageClassName")
			}
		}
	}
}

func (w referenceWalker) pod(spec Fields) {
	switch {
	case spec.Text("serviceAccountName") != "":
		w.local(ServiceAccount, spec, "serviceAccountName")
	case spec.Text("serviceAccount") != "":
		w.local(ServiceAccount, spec, "serviceAccount")
	default:
		w.local(ServiceAccount, Fields{"name": "default"}, "name")
	}
	w.global(PriorityClass, spec, "priorityClassName")
	w.global(RuntimeClass, spec, "runtimeClassName")
	w.each(Secret, spec.Maps("imagePullSecrets"))
	for _, container := range append(spec.Maps("initContainers"), spec.Maps("containers")...) {
		for _, variable := range container.Maps("env") {
			w.local(ConfigMap, variable.Map("valueFrom", "configMapKeyRef"), "name")
			w.local(Secret, variable.Map("valueFrom", "secretKeyRef"), "name")
		}
		for _, source := range container.Maps("envFrom") {
			w.local(ConfigMap, source.Map("configMapRef"), "name")
			w.local(Secret, source.Map("secretRef"), "name")
		}
	}
	for _, volume := range spec.Maps("volumes") {
		w.local(ConfigMap, volume.Map("configMap"), "name")
		w.local(Secret, volume.Map("secret"), "secretName")
		w.local(Secret, volume.Map("csi", "nodePublishSecretRef"), "name")
		w.local(Claim, volume.Map("persistentVolumeClaim"), "claimName")
		w.global(StorageClass, volume.Map("ephemeral", "volumeClaimTemplate", "spec"), "storageClassName")
		for _, source := range volume.Maps("projected", "sources") {
			w.local(ConfigMap, source.Map("configMap"), "name")
			w.local(Secret, source.Map("secret"), "name")
		}
	}
}

// carvel goes by field name, as kapp-controller uses the same few in dozens of places.
func (w referenceWalker) carvel(fields Fields) {
	w.local(ConfigMap, fields.Map("configMapRef"), "name")
	for _, key := range []string{"secretRef", "kubeconfigSecretRef", "privateKeySecretRef", "privateKeysSecretRef"} {
		w.local(Secret, fields.Map(key), "name")
	}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if inner := fields.Map(key); inner != nil {
			w.carvel(inner)
		}
		for _, inner := range fields.Maps(key) {
			w.carvel(inner)
		}
	}
}

func (w referenceWalker) each(kind schema.GroupKind, holders []Fields) {
	for _, holder := range holders {
		w.local(kind, holder, "name")
	}
}

func (w referenceWalker) local(kind schema.GroupKind, holder Fields, key string) {
	if name := holder.Text(key); name != "" {
		w.visit(manifest.Ref{Group: kind.Group, Kind: kind.Kind, Namespace: w.namespace, Name: name}, holder, key)
	}
}

func (w referenceWalker) global(kind schema.GroupKind, holder Fields, key string) {
	w.namespace = ""
	w.local(kind, holder, key)
}
