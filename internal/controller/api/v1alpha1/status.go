package v1alpha1

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/settle/settle/report"
)

// The types of an App's conditions. Reconciling and Stalled are there only while they are true.
const (
	Ready       = "Ready"
	Reconciling = "Reconciling"
	Stalled     = "Stalled"
)

// AppStatus says how the App's current input has fared.
type AppStatus struct {
	// +optional
	ObservedGeneration int64 `json:"observedGeneration"`
	// ObservedInputs are the ConfigMaps and Secrets that the conditions are about, as they were last read.
	ObservedInputs []Input `json:"observedInputs,omitempty"`
	// Conditions are Ready, Reconciling and Stalled. Ready's message is the headline.
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
	// LastHandledRequest echoes the annotation settle.dev/requested-at.
	LastHandledRequest string `json:"lastHandledRequest,omitempty"`

	// Attempted is the input of the last run, and how that went.
	// +optional
	Attempted Attempt `json:"attempted,omitzero"`
	// Applied is the last input that settled.
	// +optional
	Applied Revision `json:"applied,omitzero"`
	// +optional
	Progress Progress `json:"progress,omitzero"`

	// Failures are those of settle's JSON result. While a run lasts, they are the troubles that it sees.
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:pruning:PreserveUnknownFields
	Failures Failures `json:"failures,omitempty"`
	// Warnings are those of the last run.
	Warnings []string `json:"warnings,omitempty"`
}

// Input is one version of a ConfigMap or a Secret.
type Input struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
	// ResourceVersion is empty for one that did not exist.
	ResourceVersion string `json:"resourceVersion,omitempty"`
}

// Revision identifies an input.
type Revision struct {
	// Revision is the number that settle history shows. An input that was refused has none.
	Revision int `json:"revision,omitempty"`
	// Digest covers the source, the values and the options that bear on what is deployed.
	Digest string `json:"digest,omitempty"`
	// Source is the version that the url gave, or the revision of Flux's artifact.
	Source string `json:"source,omitempty"`
}

// Attempt is an input and what came of it.
type Attempt struct {
	Revision `json:",inline"`
	Outcome  Outcome `json:"outcome,omitempty"`
	// Reason and Message are those of the Ready condition, unless something else is in the way.
	Reason  string `json:"reason,omitempty"`
	Message string `json:"message,omitempty"`
}

// Outcome is Pending, Running, Settled, Failed, Retrying or Drifted.
type Outcome string

// The outcomes.
const (
	// Pending says that a run is due, as someone has asked for one or the App has been suspended.
	Pending Outcome = "Pending"
	Running Outcome = "Running"
	Settled Outcome = "Settled"
	// Failed lasts until the input changes, or someone asks for a run.
	Failed Outcome = "Failed"
	// Retrying follows a fault that trying again can mend.
	Retrying Outcome = "Retrying"
	// Drifted is for an input that settled, until its objects have been repaired.
	Drifted Outcome = "Drifted"
)

// Progress counts the objects of the last run.
type Progress struct {
	// Done is how many have settled.
	Done  int `json:"done"`
	Total int `json:"total"`
}

// Failures have the form that package report gives them.
//
// +kubebuilder:object:generate=false
type Failures []report.Failure

// DeepCopy shares what the failures point to, which nothing changes once they are made.
func (f Failures) DeepCopy() Failures { return slices.Clone(f) }
