package kube

import (
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

const rbacGroup = "rbac.authorization.k8s.io"

// Kinds that settle singles out.
var (
	Claim             = schema.GroupKind{Kind: "PersistentVolumeClaim"}
	ConfigMap         = schema.GroupKind{Kind: "ConfigMap"}
	LimitRange        = schema.GroupKind{Kind: "LimitRange"}
	Namespace         = schema.GroupKind{Kind: "Namespace"}
	Pod               = schema.GroupKind{Kind: "Pod"}
	ResourceQuota     = schema.GroupKind{Kind: "ResourceQuota"}
	Secret            = schema.GroupKind{Kind: "Secret"}
	Service           = schema.GroupKind{Kind: "Service"}
	ServiceAccount    = schema.GroupKind{Kind: "ServiceAccount"}
	Volume            = schema.GroupKind{Kind: "PersistentVolume"}
	CronJob           = schema.GroupKind{Group: "batch", Kind: "CronJob"}
	Job               = schema.GroupKind{Group: "batch", Kind: "Job"}
	StatefulSet       = schema.GroupKind{Group: "apps", Kind: "StatefulSet"}
	Ingress           = schema.GroupKind{Group: "networking.k8s.io", Kind: "Ingress"}
	IngressClass      = schema.GroupKind{Group: "networking.k8s.io", Kind: "IngressClass"}
	PriorityClass     = schema.GroupKind{Group: "scheduling.k8s.io", Kind: "PriorityClass"}
	RuntimeClass      = schema.GroupKind{Group: "node.k8s.io", Kind: "RuntimeClass"}
	StorageClass      = schema.GroupKind{Group: "storage.k8s.io", Kind: "StorageClass"}
	Role              = schema.GroupKind{Group: rbacGroup, Kind: "Role"}
	RoleBinding       = schema.GroupKind{Group: rbacGroup, Kind: "RoleBinding"}
	ClusterRole       = schema.GroupKind{Group: rbacGroup, Kind: "ClusterRole"}
	ClusterBinding    = schema.GroupKind{Group: rbacGroup, Kind: "ClusterRoleBinding"}
	CRD               = schema.GroupKind{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition"}
	APIService        = schema.GroupKind{Group: "apiregistration.k8s.io", Kind: "APIService"}
	MutatingWebhook   = schema.GroupKind{Group: "admissionregistration.k8s.io", Kind: "MutatingWebhookConfiguration"}
	ValidatingWebhook = schema.GroupKind{Group: "admissionregistration.k8s.io", Kind: "ValidatingWebhookConfiguration"}
	ControllerApp     = schema.GroupKind{Group: "settle.dev", Kind: "App"}
	CarvelApp         = schema.GroupKind{Group: "kappctrl.k14s.io", Kind: "App"}
	CarvelPackage     = schema.GroupKind{Group: "data.packaging.carvel.dev", Kind: "Package"}
	PackageInstall    = schema.GroupKind{Group: "packaging.carvel.dev", Kind: "PackageInstall"}
	PackageRepository = schema.GroupKind{Group: "packaging.carvel.dev", Kind: "PackageRepository"}
)

// ClaimSize is the path of the storage that a PersistentVolumeClaim asks for.
var ClaimSize = []string{"spec", "resources", "requests", "storage"}

// HoldsData reports whether deleting an object of this kind destroys more than the object itself.
func HoldsData(kind schema.GroupKind) bool {
	return kind == Namespace || kind == CRD || kind == Claim || kind == Volume
}

// GuessPlural returns the usual name of a kind's resource, for when neither the server nor a CRD can be asked.
func GuessPlural(kind string) string {
	// The library's guess makes "gatewaies" of Gateway.
	if lower := strings.ToLower(kind); strings.HasSuffix(lower, "ay") || strings.HasSuffix(lower, "ey") {
		return lower + "s"
	}
	plural, _ := meta.UnsafeGuessKindToResource(schema.GroupVersionKind{Kind: kind})
	return plural.Resource
}
