package normalize

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/settle/settle/manifest"
)

// scopes asks the cluster first, then the input's CRDs, then the table of built-in kinds.
type scopes struct {
	cluster func(schema.GroupVersionKind) (namespaced, served bool)
	custom  map[schema.GroupKind]bool
}

func newScopes(objects []manifest.Object, cluster func(schema.GroupVersionKind) (namespaced, served bool)) scopes {
	custom := map[schema.GroupKind]bool{}
	for _, object := range objects {
		if object.Unstructured == nil || object.Object["kind"] != "CustomResourceDefinition" {
			continue
		}
		spec := object.Object["spec"]
		custom[schema.GroupKind{Group: stringAt(spec, "group"), Kind: stringAt(spec, "names", "kind")}] = stringAt(spec, "scope") != "Cluster"
	}
	return scopes{cluster: cluster, custom: custom}
}

func (s scopes) served(kind schema.GroupVersionKind) bool {
	if s.cluster == nil {
		return false
	}
	_, served := s.cluster(kind)
	return served
}

// namespaced is true for a kind that nothing knows.
func (s scopes) namespaced(kind schema.GroupVersionKind) bool {
	if s.cluster != nil {
		if namespaced, served := s.cluster(kind); served {
			return namespaced
		}
	}
	if namespaced, defined := s.custom[kind.GroupKind()]; defined {
		return namespaced
	}
	return !slices.Contains(clusterScoped(kind.Group), kind.Kind)
}

func clusterScoped(group string) (kinds []string) {
	switch group {
	case "":
		return []string{"ComponentStatus", "Namespace", "Node", "PersistentVolume"}
	case "admissionregistration.k8s.io":
		return []string{
			"MutatingAdmissionPolicy", "MutatingAdmissionPolicyBinding", "MutatingWebhookConfiguration",
			"ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding", "ValidatingWebhookConfiguration",
		}
	case "apiextensions.k8s.io":
		return []string{"CustomResourceDefinition"}
	case "apiregistration.k8s.io":
		return []string{"APIService"}
	case "authentication.k8s.io":
		return []string{"SelfSubjectReview", "TokenReview"}
	case "authorization.k8s.io":
		return []string{"SelfSubjectAccessReview", "SelfSubjectRulesReview", "SubjectAccessReview"}
	case "certificates.k8s.io":
		return []string{"CertificateSigningRequest", "ClusterTrustBundle"}
	case "extensions", "policy":
		return []string{"PodSecurityPolicy"}
	case "flowcontrol.apiserver.k8s.io":
		return []string{"FlowSchema", "PriorityLevelConfiguration"}
	case "internal.apiserver.k8s.io":
		return []string{"StorageVersion"}
	case "networking.k8s.io":
		return []string{"IPAddress", "IngressClass", "ServiceCIDR"}
	case "node.k8s.io":
		return []string{"RuntimeClass"}
	case "rbac.authorization.k8s.io":
		return []string{"ClusterRole", "ClusterRoleBinding"}
	case "resource.k8s.io":
		return []string{"DeviceClass", "DeviceTaintRule", "ResourcePoolStatusRequest", "ResourceSlice"}
	case "scheduling.k8s.io":
		return []string{"PriorityClass"}
	case "storage.k8s.io":
		return []string{"CSIDriver", "CSINode", "StorageClass", "VolumeAttachment", "VolumeAttributesClass"}
	case "storagemigration.k8s.io":
		return []string{"StorageVersionMigration"}
	}
	return nil
}
