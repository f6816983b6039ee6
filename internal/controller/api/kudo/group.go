// Package kudo holds the types of KUDO's three kinds, as its client sends and reads them.
// The comments on their fields are what kubectl explain prints.
//
// +kubebuilder:object:generate=true
// +groupName=kudo.dev
// +versionName=v1beta1
package kudo

//go:generate go run sigs.k8s.io/controller-tools/cmd/controller-gen@v0.23.0 object crd paths=. output:crd:dir=../../../../deploy/chart/kudo

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion is that of all three kinds.
var GroupVersion = schema.GroupVersion{Group: "kudo.dev", Version: "v1beta1"}

// AddToScheme registers Operator, OperatorVersion and Instance.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion, &Operator{}, &OperatorList{}, &OperatorVersion{}, &OperatorVersionList{}, &Instance{}, &InstanceList{})
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}

// Reference names an Operator or an OperatorVersion.
type Reference struct {
	APIVersion string `json:"apiVersion,omitempty"`
	Kind       string `json:"kind,omitempty"`
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name"`
	// Namespace may only be that of the object which refers.
	// +kubebuilder:validation:MaxLength=63
	Namespace string `json:"namespace,omitempty"`
}

// NoStatus is the empty status that KUDO's client sends with an Operator or an OperatorVersion.
type NoStatus struct{}
