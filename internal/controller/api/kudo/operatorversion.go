package kudo

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// OperatorVersion is one version of a package, with all its templates.
//
// +kubebuilder:object:root=true
// +kubebuilder:printcolumn:name="Operator",type=string,JSONPath=`.spec.operator.name`
// +kubebuilder:printcolumn:name="Version",type=string,JSONPath=`.spec.version`
// +kubebuilder:printcolumn:name="App Version",type=string,JSONPath=`.spec.appVersion`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type OperatorVersion struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   OperatorVersionSpec `json:"spec"`
	Status NoStatus            `json:"status,omitzero"`
}

// OperatorVersionList is a list of OperatorVersions.
//
// +kubebuilder:object:root=true
type OperatorVersionList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []OperatorVersion `json:"items"`
}

// OperatorVersionSpec holds a package's operator.yaml, params.yaml and templates.
type OperatorVersionSpec struct {
	// Operator gives the package its name.
	Operator Reference `json:"operator"`
	// Version is that of the package, such as 1.2.0.
	Version string `json:"version"`
	// AppVersion is that of the software which the package deploys.
	AppVersion string `json:"appVersion,omitempty"`
	// Templates are the files of the package's templates folder, by name.
	Templates  map[string]string `json:"templates,omitempty"`
	Tasks      []Task            `json:"tasks,omitempty"`
	Parameters []Parameter       `json:"parameters,omitempty"`
	// Plans are keyed by name. An Instance is installed by the plan deploy.
	Plans map[string]Plan `json:"plans,omitempty"`
	// ConnectionString is not used.
	ConnectionString string `json:"connectionString,omitempty"`
	// UpgradableFrom is not used.
	UpgradableFrom []Reference `json:"upgradableFrom,omitempty"`
}

// Parameter is a value that an Instance may set.
type Parameter struct {
	Name        string `json:"name"`
	DisplayName string `json:"displayName,omitempty"`
	Description string `json:"description,omitempty"`
	// Type is string, integer, number, boolean, array or map. The default is string.
	Type string `json:"value-type,omitempty"`
	// Default is YAML for an array or a map.
	Default *string `json:"default,omitempty"`
	// Required asks for a value that is not empty, if there is no default.
	Required bool `json:"required,omitempty"`
	// Immutable fixes the value once the Instance is installed.
	Immutable bool `json:"immutable,omitempty"`
	// Trigger names the plan that a change runs.
	Trigger string `json:"trigger,omitempty"`
	// Enum lists the values that are allowed.
	Enum []string `json:"enum,omitempty"`
}

// Plan is a named operation, such as deploy or backup.
type Plan struct {
	// Strategy is serial if the phases wait for each other, and otherwise parallel.
	Strategy string  `json:"strategy,omitempty"`
	Phases   []Phase `json:"phases,omitempty"`
}

// Phase is a group of steps.
type Phase struct {
	Name string `json:"name"`
	// Strategy is serial if the steps wait for each other, and otherwise parallel.
	Strategy string `json:"strategy,omitempty"`
	Steps    []Step `json:"steps,omitempty"`
}

// Step is complete when all its tasks are.
type Step struct {
	Name  string   `json:"name"`
	Tasks []string `json:"tasks,omitempty"`
}

// Task is one piece of work, which steps name.
type Task struct {
	Name string `json:"name"`
	// Kind is Apply, Delete, Toggle, Dummy, Pipe or KudoOperator.
	Kind string   `json:"kind"`
	Spec TaskSpec `json:"spec,omitzero"`
}

// TaskSpec has the fields of every kind of task.
type TaskSpec struct {
	// Resources are the templates of an Apply, a Delete or a Toggle.
	Resources []string `json:"resources,omitempty"`
	// Parameter makes a Toggle apply when it is true, and delete when it is false.
	Parameter string `json:"parameter,omitempty"`

	// Done makes a Dummy succeed.
	Done bool `json:"done,omitempty"`
	// WantErr makes a Dummy fail.
	WantErr bool `json:"wantErr,omitempty"`
	// Fatal is not used, as every failure of a Dummy ends its plan.
	Fatal bool `json:"fatal,omitempty"`

	// Pod is the template of the pod from which a Pipe copies files.
	Pod  string     `json:"pod,omitempty"`
	Pipe []PipeFile `json:"pipe,omitempty"`

	// Package is the operator of which a KudoOperator task deploys a child. Its OperatorVersion must be in the same namespace.
	Package         string `json:"package,omitempty"`
	OperatorVersion string `json:"operatorVersion,omitempty"`
	AppVersion      string `json:"appVersion,omitempty"`
	// InstanceName is the child's name. The default is that of the parent, a hyphen, and that of the package.
	InstanceName string `json:"instanceName,omitempty"`
	// ParameterFile is the template of the child's parameters.
	ParameterFile string `json:"parameterFile,omitempty"`
}

// PipeFile is a file that a Pipe keeps.
type PipeFile struct {
	// File is kept as one entry.
	File string `json:"file,omitempty"`
	// EnvFile is kept as an entry for each KEY=VALUE line.
	EnvFile string `json:"envFile,omitempty"`
	// Kind is Secret or ConfigMap.
	Kind string `json:"kind"`
	// Key is the field of .Pipes by which templates get the object's name.
	Key string `json:"key"`
}
