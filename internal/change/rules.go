package change

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/settle/settle/internal/kube"
	"github.com/settle/settle/internal/managed"
	"github.com/settle/settle/internal/policy"
	"github.com/settle/settle/internal/record"
	"github.com/settle/settle/internal/takeover"
	"github.com/settle/settle/manifest"
	"github.com/settle/settle/report"
)

// Rules decide about one object at a time. [Decide] uses them on what was observed, and the
// writer asks them again when an object turns out to have changed since.
type Rules struct {
	Owner
	Reapply bool
	// Autoscaled are the workloads that an autoscaler of the input targets, each with its [Floor].
	Autoscaled map[ScaleTarget]int64
	// occasion is why the run removes objects.
	occasion occasion
	spared   []manifest.Ref
	forgets  bool
	leaveTo  string

	removesHandEdits bool
}

// NewRules returns the rules for a change, which go by the members in the ledger.
func NewRules(in Intent, c Change, ledger *record.Ledger) Rules {
	r := Rules{
		Owner:      Owner{App: in.App, Ledger: ledger, Adopt: in.Options.Adopt, Inherited: map[manifest.Ref]types.UID{}},
		Reapply:    in.Options.Reapply,
		Autoscaled: autoscaledBy(in.graph),
		occasion:   occasionOf(in),
		spared:     c.Spared,
		forgets:    in.Operation == report.Forget,
		leaveTo:    in.Options.LeaveTo,

		removesHandEdits: in.Options.RemoveHandEdits,
	}
	r.rollsBack = in.Operation == report.Rollback
	if in.App.Name != "" {
		r.ID = in.App.ID()
	}
	for _, object := range c.Inherited {
		r.Inherited[object.Ref] = object.UID
	}
	r.Moves = map[manifest.Ref]Move{}
	for _, move := range c.Moves {
		r.Moves[move.Ref] = move
	}
	return r
}

// ChooseWrite says how to bring an object in line with its manifest, and why. Live is nil if it is not known to exist.
func (r Rules) ChooseWrite(item policy.Item, live *unstructured.Unstructured) (Action, string) {
	mayReplace := MayReplace(kube.KindOf(item.Unstructured), item.Policy)
	switch {
	case live == nil:
		return Create, "it does not exist"
	case live.GetDeletionTimestamp() != nil:
		// A write now would succeed, and vanish with the object.
		return Recreate, "it is being deleted"
	case slices.Contains(r.spared, item.Ref()):
		return Leave, reasonSpared
	case IsShareable(item):
		return r.chooseShared(item, live)
	case item.Write == policy.CreateOnly && r.MayWrite(live) && !r.Marks(live):
		return Label, "it is create-only, and becomes the app's"
	case item.Write == policy.CreateOnly:
		return Leave, "it is create-only, and exists"
	case !r.MayWrite(live):
		return Refuse, "it is not this app's"
	case mayReplace && item.Replace == policy.ReplaceEveryRun:
		return Replace, "it is made anew on every run"
	case mayReplace && item.Replace >= policy.ReplaceWhenFailed && hasFailed(live):
		return Replace, "it has failed"
	}
	if reason := r.whyWrite(item, live); reason != "" {
		return Update, reason
	}
	return Skip, "neither it nor its manifest has changed"
}

// MayReplace is false for an object that would take data with it, unless it is marked as disposable.
func MayReplace(kind schema.GroupKind, p policy.Policy) bool {
	return !kube.HoldsData(kind) || p.Disposable
}

// hasFailed agrees with the verdict, which takes a Job for failed at FailureTarget. Failed follows only when its pods have stopped.
func hasFailed(live *unstructured.Unstructured) bool {
	fields := kube.Of(live)
	return fields.Condition("Failed").Text("status") == "True" || fields.Condition("FailureTarget").Text("status") == "True"
}

// whyWrite returns "" only if a write is sure to change nothing. Any doubt is a reason.
func (r Rules) whyWrite(item policy.Item, live *unstructured.Unstructured) string {
	member, _ := r.Ledger.Get(item.Ref())
	switch {
	case r.Reapply:
		return "every object is written"
	case r.receives(live):
		return "it moves from another app"
	case member.UID != live.GetUID() || member.Sent == "":
		return "no earlier write of it is on record"
	case r.Adopts() && r.FoldsManagers(item, live):
		return "another tool still owns some of its fields"
	}
	desired := r.Desired(item, live)
	switch {
	case Digest(desired.Object) != member.Sent:
		return "its manifest has changed"
	case r.LiveDigest(desired, live) != member.Live:
		return "it has changed in the cluster"
	case r.replicasMayDiffer(desired, live):
		return "its replicas differ from the manifest's"
	}
	if _, removes := r.HandEdits(item, live); removes {
		return "it has fields that were added by hand"
	}
	return ""
}

// Adopts reports whether the run takes objects over from other tools.
func (r Rules) Adopts() bool { return r.Adopt || len(r.Inherited) > 0 }

// Succeeds picks the field managers of an object whose place settle takes.
func (r Rules) Succeeds(item policy.Item, live *unstructured.Unstructured) managed.Chooser {
	return func(e metav1.ManagedFieldsEntry) managed.Extent {
		switch {
		case managed.IsOurs(e) && e.Operation == metav1.ManagedFieldsOperationUpdate && !managed.WasApplied(live):
			// The object was made by a plain create.
			return managed.AllFields
		case managed.IsOurs(e) || item.KeepManagers || !takeover.IsDeployTool(e):
			return managed.NoFields
		case r.Adopts():
			return managed.AllFields
		case r.ID != "" || !strings.HasPrefix(e.Manager, "kubectl"):
			// Only a run without an app stands in for kubectl apply.
			return managed.NoFields
		case e.Manager == "kubectl-create" || e.Manager == "kubectl-replace":
			return managed.LastAppliedFields
		}
		return managed.AllFields
	}
}

// FoldsManagers reports whether an earlier tool's fields are still to become settle's.
func (r Rules) FoldsManagers(item policy.Item, live *unstructured.Unstructured) bool {
	return !managed.Of(live).Foldable(r.Succeeds(item, live)).Empty()
}

// Managers returns who owns an object's fields, once those of earlier tools, and the hand edits that are to go, have become settle's.
func (r Rules) Managers(item policy.Item, live *unstructured.Unstructured) *managed.Fields {
	fields := managed.Of(live)
	fields.Fold(r.Succeeds(item, live))
	if edits, removes := r.HandEdits(item, live); removes {
		fields.Claim(edits.Added)
	}
	return fields
}
