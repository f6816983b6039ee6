// Package source defines how input that must be rendered, such as a Helm chart, reaches a client.
// The formats are in its subpackages, so that a program links only those that it uses.
package source

import (
	"context"
	"encoding/json"
	"errors"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"

	"github.com/settle/settle/manifest"
	"github.com/settle/settle/plan"
	"github.com/settle/settle/report"
)

// ErrUnavailable is wrapped by the error of a source that could not be fetched just now, as in a registry's
// outage. The input is not at fault, so the run is not refused, and its error says that trying again can help.
var ErrUnavailable = errors.New("the source is unavailable")

// Source makes the input of a run.
type Source interface {
	// Render writes nothing to the cluster. It is called again if another run changes the app meanwhile.
	// With an error it may return the objects that it could read, so that all faults are reported together.
	Render(ctx context.Context, target Target) (Input, error)
}

// Loader is a source that can find many of its faults before any cluster is ready for it.
type Loader interface {
	Source
	// Load fetches, reads and decrypts all that Render will need, and checks what does not depend on
	// the cluster. The target has no Cluster. Calling it is optional.
	Load(ctx context.Context, target Target) error
}

// Target is where the input is going.
type Target struct {
	// App is empty for a run that keeps no record.
	App       string
	Namespace string
	// Cluster is nil when rendering without one.
	Cluster Cluster
	// AllowEmpty says that the user means it if a pipe gives nothing. Otherwise a source should take that for a failure upstream.
	AllowEmpty bool
	// Decrypter is nil if encrypted files are to be refused. A run sets it, unless its options turn decryption off.
	Decrypter Decrypter
}

// Cluster is what a source may learn of the cluster. settle implements it, and may add methods.
type Cluster interface {
	// Past returns what earlier runs of the app left.
	Past(ctx context.Context) (Past, error)
	// Version returns the server's version, such as "v1.34.3".
	Version(ctx context.Context) (string, error)
	// Kinds returns every kind that the server serves, at each version, from the run's one discovery.
	Kinds(ctx context.Context) ([]schema.GroupVersionKind, error)
	// Get returns nil, and no error, if the object or its kind does not exist.
	Get(ctx context.Context, kind schema.GroupVersionKind, namespace, name string) (*unstructured.Unstructured, error)
	// List returns nothing if the kind does not exist. An empty namespace means all.
	List(ctx context.Context, kind schema.GroupVersionKind, namespace string) ([]*unstructured.Unstructured, error)
	// Config is for libraries that make their own client.
	Config() *rest.Config
}

// Past is an app's history, as far as rendering needs it. It is zero for a new app.
type Past struct {
	// Revision is the number of the last revision. A run that changes something makes the next one.
	Revision int
	// Installed is true once a run has succeeded.
	Installed bool
	// Memory is the Memory of the last run that began, whether or not it finished.
	Memory json.RawMessage
	// Values are the Values of the last run that began. After a rollback they are those of its target. They are nil if none are stored.
	Values json.RawMessage
	// ReleaseValues are the values that a Helm release was given, as a JSON object, until its takeover is complete. Otherwise they are nil.
	ReleaseValues json.RawMessage
	// UnfinishedPlan names the last plan if it did not complete.
	UnfinishedPlan string
	// MayResume says that the unfinished plan was cut off after some of its steps. Those do not run again if the source
	// gives the same Objects, Plan, Values and Parameters as it did then.
	MayResume bool `json:",omitempty"`
}

// Input is what a run deploys.
type Input struct {
	// Packages names the charts and packages that were rendered, without their versions. A run whose
	// packages are all different from last time, and that would leave none of the app's objects, is refused.
	Packages []string
	// Sources describe where the input came from, for the app's history. They must hold no credentials.
	Sources []report.Source
	// EmptySources names the parts of a combined source that gave no objects. A run that has any, and would prune, is refused.
	EmptySources []string

	// Objects may include hooks, marked by Helm's or Argo CD's annotations.
	Objects []manifest.Object
	// Tests are objects annotated "helm.sh/hook: test". They are stored with the revision, and run only when tests are asked for.
	// Such objects among Objects run too, but there a change to one makes a new revision, and here it does not.
	Tests []manifest.Object `json:",omitempty"`
	// Plan runs once Objects are ready. What plans make is never pruned by a run that has a Plan.
	// One with no phases says that there is nothing to run this time.
	Plan *plan.Plan
	// Cleanup is stored, and runs when the app is deleted.
	Cleanup *plan.Plan
	// Memory is stored in the app's record, a Secret, and comes back in [Past].
	Memory json.RawMessage
	// Values are those that the charts were given, as a JSON object. They are stored like Memory, and with the revision too.
	Values json.RawMessage
	// Parameters are those that a package was given, in this run or an earlier one. They are stored with the revision.
	Parameters map[string]string
	// Notes are shown after success, and stored with the revision.
	Notes    string
	Warnings []string
	// Secrets are values to mask in all output, besides those of the Secrets among the objects.
	Secrets []string
	// Decrypted are the values that were encrypted in the input's files. The run adds those from [Target.Decrypt].
	// Unlike Secrets, they are masked within names and paths too, and the record keeps them, for later runs to mask.
	Decrypted []string `json:",omitempty"`
}

// Func makes a Source of a function.
type Func func(ctx context.Context, target Target) (Input, error)

// Render calls f.
func (f Func) Render(ctx context.Context, target Target) (Input, error) { return f(ctx, target) }

// Objects returns a source of exactly these objects.
func Objects(objects ...manifest.Object) Source {
	return Func(func(context.Context, Target) (Input, error) { return Input{Objects: objects}, nil })
}

// Plan returns a source that runs this plan every time.
func Plan(p plan.Plan) Source {
	return Func(func(context.Context, Target) (Input, error) { return Input{Plan: &p}, nil })
}
