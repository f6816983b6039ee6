package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// RequestAnnotation asks for a run now whenever its value changes. The status echoes it once the source has been read again.
const RequestAnnotation = "settle.dev/requested-at"

// App keeps a source deployed, as the settle app of the same name and namespace.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Revision",type=integer,JSONPath=`.status.applied.revision`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:validation:XValidation:rule="size(self.metadata.name) <= 63",message="an App's name has at most 63 characters"
type App struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec AppSpec `json:"spec"`
	// +kubebuilder:default={observedGeneration:-1}
	// +optional
	Status AppStatus `json:"status,omitzero"`
}

// AppList is a list of Apps.
//
// +kubebuilder:object:root=true
type AppList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []App `json:"items"`
}

// Name is that of an object in the App's namespace.
//
// +kubebuilder:validation:MaxLength=253
// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$`
type Name = string

// AppSpec says what to deploy, and as whom. Every name in it is of an object in the App's namespace.
type AppSpec struct {
	// ServiceAccountName is the account as which everything is read and written.
	ServiceAccountName Name `json:"serviceAccountName"`
	// Source holds manifests, a kustomization, a Helm chart or a KUDO package.
	Source Source `json:"source"`

	// Values are a chart's values, or a package's parameters. They win over valuesFrom.
	// +kubebuilder:pruning:PreserveUnknownFields
	Values *runtime.RawExtension `json:"values,omitempty"`
	// ValuesFrom are files of values. Later ones win.
	// +kubebuilder:validation:MaxItems=32
	ValuesFrom []ValuesRef `json:"valuesFrom,omitempty"`
	// Needs are the Apps that must be Ready before a run begins.
	// +kubebuilder:validation:MaxItems=64
	// +listType=set
	Needs []Name `json:"needs,omitempty"`

	// Interval is how often a url is checked, and anything that the account may not watch. The default is 10m.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:XValidation:rule="duration(self) >= duration('1s')",message="must be a time of 1s or more, such as 10m"
	Interval *metav1.Duration `json:"interval,omitempty"`
	// Timeout bounds one run. The default is 10m.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:XValidation:rule="duration(self) >= duration('1s')",message="must be a time of 1s or more, such as 10m"
	Timeout *metav1.Duration `json:"timeout,omitempty"`

	// Suspend has the controller leave the app alone, and lets the settle command change it.
	// +kubebuilder:default=false
	Suspend bool `json:"suspend,omitempty"`
	// RollbackOnFailure returns to the last good revision when a run fails.
	RollbackOnFailure bool `json:"rollbackOnFailure,omitempty"`
	// DeletionPolicy says what becomes of the app's objects when the App is deleted.
	// +kubebuilder:default=Orphan
	DeletionPolicy DeletionPolicy `json:"deletionPolicy,omitempty"`
	// ShowLogs puts a failed container's last log lines in the status, which more people can read than a log.
	ShowLogs bool `json:"showLogs,omitempty"`

	// Adopt takes over objects that exist already, and a release of the same name from Helm or kapp.
	Adopt bool `json:"adopt,omitempty"`
	// AllowEmpty accepts a source with no objects, which prunes the whole app.
	AllowEmpty bool `json:"allowEmpty,omitempty"`
	// AllowDataLoss accepts a CRD that drops stored data, and another chart that would leave none of the app's objects.
	AllowDataLoss bool `json:"allowDataLoss,omitempty"`
}

// DeletionPolicy is Orphan or Delete.
//
// +kubebuilder:validation:Enum=Orphan;Delete
type DeletionPolicy string

// The deletion policies.
const (
	Orphan DeletionPolicy = "Orphan"
	Delete DeletionPolicy = "Delete"
)

// Source is exactly one of configMapRef, url and fluxRef.
//
// +kubebuilder:validation:ExactlyOneOf=configMapRef;url;fluxRef
// +kubebuilder:validation:XValidation:rule="has(self.url) || !(has(self.chart) || has(self.version) || has(self.secretRef))",message="chart, version and secretRef go with url"
type Source struct {
	// ConfigMapRef names a ConfigMap whose keys are files.
	ConfigMapRef *Ref `json:"configMapRef,omitempty"`
	// FluxRef names one of Flux's sources, whose artifact is deployed.
	FluxRef *FluxRef `json:"fluxRef,omitempty"`
	// URL is that of an OCI artifact, an archive, a file of manifests or, with chart, a chart repository. It holds no credentials.
	// +kubebuilder:validation:MaxLength=2048
	// +kubebuilder:validation:Pattern=`^(oci|https?)://[^/@]+(/.*)?$`
	URL string `json:"url,omitempty"`
	// Chart is the name of a chart in the repository at url.
	Chart string `json:"chart,omitempty"`
	// Version is a version or a range. The default is the highest that is not a pre-release.
	Version string `json:"version,omitempty"`
	// SecretRef names a Secret for url, with username and password, bearerToken or .dockerconfigjson, and perhaps ca.crt.
	SecretRef *Ref `json:"secretRef,omitempty"`
	// Path is the folder within the source to deploy.
	Path string `json:"path,omitempty"`
}

// Ref names an object in the App's namespace.
type Ref struct {
	Name Name `json:"name"`
}

// FluxRef names a source of the group source.toolkit.fluxcd.io in the App's namespace.
type FluxRef struct {
	// +kubebuilder:validation:Enum=GitRepository;OCIRepository;Bucket;HelmChart;ExternalArtifact
	Kind string `json:"kind"`
	Name Name   `json:"name"`
}

// ValuesRef names a file of values in the App's namespace.
type ValuesRef struct {
	// Kind is ConfigMap or Secret. A Secret's values are masked wherever settle would show them.
	// +kubebuilder:validation:Enum=ConfigMap;Secret
	Kind string `json:"kind"`
	Name Name   `json:"name"`
	// +kubebuilder:default=values.yaml
	Key string `json:"key,omitempty"`
}
