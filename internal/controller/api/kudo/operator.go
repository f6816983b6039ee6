package kudo

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Operator describes a package, whatever its version. Only KUDO's client reads it.
//
// +kubebuilder:object:root=true
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Description",type=string,JSONPath=`.spec.description`
type Operator struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   OperatorSpec `json:"spec,omitzero"`
	Status NoStatus     `json:"status,omitzero"`
}

// OperatorList is a list of Operators.
//
// +kubebuilder:object:root=true
type OperatorList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Operator `json:"items"`
}

// OperatorSpec is the heading of a package's operator.yaml.
type OperatorSpec struct {
	Description string `json:"description,omitempty"`
	KudoVersion string `json:"kudoVersion,omitempty"`
	// KubernetesVersion is the oldest on which KUDO's client installs the package.
	KubernetesVersion string       `json:"kubernetesVersion,omitempty"`
	Maintainers       []Maintainer `json:"maintainers,omitempty"`
	URL               string       `json:"url,omitempty"`
	// NamespaceManifest names the template from which KUDO's client makes a namespace, when it is asked to.
	NamespaceManifest string `json:"namespaceManifest,omitempty"`
}

// Maintainer is someone who looks after a package.
type Maintainer struct {
	Name  string `json:"name,omitempty"`
	Email string `json:"email,omitempty"`
}
