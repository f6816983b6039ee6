// Package v1alpha1 holds the type of App. The comments on its fields are what kubectl explain prints.
//
// +kubebuilder:object:generate=true
// +groupName=settle.dev
package v1alpha1

//go:generate go run sigs.k8s.io/controller-tools/cmd/controller-gen@v0.23.0 object crd paths=. output:crd:dir=../../../../deploy/chart/crds

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion is that of App.
var GroupVersion = schema.GroupVersion{Group: "settle.dev", Version: "v1alpha1"}

// AddToScheme registers App.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion, &App{}, &AppList{})
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}
