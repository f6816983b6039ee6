package kudo

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// SkipCleanupAnnotation has an Instance uninstalled without its cleanup plan, if it is "true".
const SkipCleanupAnnotation = "settle.dev/skip-cleanup"

// Instance runs the plans of an OperatorVersion, as the settle app of the same name and namespace.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Version",type=string,JSONPath=`.spec.operatorVersion.name`
// +kubebuilder:printcolumn:name="Plan",type=string,JSONPath=`.status.execution.plan`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.execution.status`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:validation:XValidation:rule="size(self.metadata.name) <= 63",message="an Instance's name has at most 63 characters"
type Instance struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   InstanceSpec   `json:"spec"`
	Status InstanceStatus `json:"status,omitzero"`
}

// InstanceList is a list of Instances.
//
// +kubebuilder:object:root=true
type InstanceList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Instance `json:"items"`
}

// InstanceSpec is what the user asks for. The controller never writes it.
type InstanceSpec struct {
	// OperatorVersion is the package. Naming a higher version upgrades the Instance.
	OperatorVersion Reference `json:"operatorVersion"`
	// Parameters are all those that are given. One that is removed returns to its default, unless it is immutable.
	Parameters map[string]string `json:"parameters,omitempty"`
	// PlanExecution runs a plan, once, whenever its planName or uid changes.
	PlanExecution PlanExecution `json:"planExecution,omitzero"`
}

// PlanExecution asks for a plan to be run.
type PlanExecution struct {
	// +kubebuilder:validation:MaxLength=253
	PlanName string `json:"planName,omitempty"`
	// UID is any text that tells one request from the next.
	// +kubebuilder:validation:MaxLength=253
	UID string `json:"uid,omitempty"`
	// Status is not used.
	Status string `json:"status,omitempty"`
}

// The types of an Instance's conditions.
const (
	Accepted = "Accepted"
	Ready    = "Ready"
)

// InstanceStatus says what became of the spec, and how each plan last went.
type InstanceStatus struct {
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// ObservedPackages stands for the OperatorVersions with which a change was refused. It is judged again when they change.
	ObservedPackages string `json:"observedPackages,omitempty"`
	// HandledPlanExecution is the last spec.planExecution that was accepted or refused.
	HandledPlanExecution PlanExecution `json:"handledPlanExecution,omitzero"`
	// Conditions are Accepted, which is false for a change that is refused, and Ready, whose message is the headline.
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
	// Execution is the work for the last change that was accepted.
	Execution *Execution `json:"execution,omitempty"`
	// PlanStatus has an entry for every plan, by name.
	PlanStatus map[string]PlanStatus `json:"planStatus,omitempty"`
}

// Execution is the work for one change, through all restarts and retries.
type Execution struct {
	// ID is also in the app's history, in the description of each run.
	ID     types.UID `json:"id"`
	Plan   string    `json:"plan"`
	Status Status    `json:"status"`
	// Message says what the plan waits for, or why it failed.
	Message string `json:"message,omitempty"`
	// OperatorVersion is the name of the one that is run.
	OperatorVersion string `json:"operatorVersion,omitempty"`
	// SpecDigest stands for the version and the parameters that were accepted.
	SpecDigest string `json:"specDigest,omitempty"`
	// Triggered says that spec.planExecution asked for the plan.
	Triggered bool `json:"triggered,omitempty"`
	// NoTasks says that the plan's tasks do not run: the change has no effect, or cleanup is skipped.
	NoTasks bool `json:"noTasks,omitempty"`
}

// Status is that of a plan, a phase or a step.
type Status string

// The statuses.
const (
	NeverRun   Status = "NEVER_RUN"
	Pending    Status = "PENDING"
	InProgress Status = "IN_PROGRESS"
	// Error is for a plan that will be tried again, and FatalError for one that will not.
	Error      Status = "ERROR"
	FatalError Status = "FATAL_ERROR"
	Complete   Status = "COMPLETE"
)

// PlanStatus is how a plan last went.
type PlanStatus struct {
	Name string `json:"name,omitempty"`
	// Status is NEVER_RUN, IN_PROGRESS, ERROR while it waits to be tried again, FATAL_ERROR or COMPLETE.
	Status  Status `json:"status,omitempty"`
	Message string `json:"message,omitempty"`
	// UID is new for each change that is accepted.
	UID types.UID `json:"uid,omitempty"`
	// LastUpdatedTimestamp is when the status last changed. It is later than that of any plan which ran before.
	LastUpdatedTimestamp *metav1.Time  `json:"lastUpdatedTimestamp,omitempty"`
	Phases               []PhaseStatus `json:"phases,omitempty"`
}

// PhaseStatus is how a phase last went.
type PhaseStatus struct {
	Name    string       `json:"name,omitempty"`
	Status  Status       `json:"status,omitempty"`
	Message string       `json:"message,omitempty"`
	Steps   []StepStatus `json:"steps,omitempty"`
}

// StepStatus is how a step last went.
type StepStatus struct {
	Name    string `json:"name,omitempty"`
	Status  Status `json:"status,omitempty"`
	Message string `json:"message,omitempty"`
}
