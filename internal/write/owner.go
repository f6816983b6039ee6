package write

import (
	"context"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/settle/settle/internal/cluster"
	"github.com/settle/settle/internal/record"
	"github.com/settle/settle/internal/takeover"
	"github.com/settle/settle/internal/text"
	"github.com/settle/settle/manifest"
	"github.com/settle/settle/report"
)

// KeptAnnotation names the app that let go of an object rather than delete it. That app may take it back without adopting.
const KeptAnnotation = "settle.dev/kept-from"

// Owner decides whose an object is.
type Owner struct {
	App record.App
	// ID is the app's, and is empty for a run without one.
	ID     string
	Ledger *record.Ledger
	Adopt  bool
	// Inherited are the objects of the record that is being taken over.
	Inherited map[manifest.Ref]types.UID
}

func memberOf(live *unstructured.Unstructured) string {
	id, _, _ := unstructured.NestedString(live.Object, "metadata", "labels", record.MemberLabel)
	return id
}

// Marks reports whether the object carries this app's label or, without an app, none.
func (o Owner) Marks(live *unstructured.Unstructured) bool { return memberOf(live) == o.ID }

// IsAnotherApps reports whether the object carries the label of an app other than this one.
func (o Owner) IsAnotherApps(live *unstructured.Unstructured) bool {
	return memberOf(live) != "" && !o.Marks(live)
}

// DescribeApp looks up the app whose label the object carries.
func (o Owner) DescribeApp(ctx context.Context, session *cluster.Session, live *unstructured.Unstructured) (string, record.App) {
	return record.DescribeOwner(ctx, session, memberOf(live), o.App.Namespace, live.GetNamespace())
}

// MayWrite reports whether the run may change an existing object.
func (o Owner) MayWrite(live *unstructured.Unstructured) bool {
	if o.Marks(live) || o.ID != "" && o.Adopt {
		return true
	}
	if memberOf(live) != "" {
		return false
	}
	member, _ := o.Ledger.Get(manifest.RefOf(live))
	return member.UID == live.GetUID() || o.inherits(live) || live.GetAnnotations()[KeptAnnotation] == o.App.String() || isMadeWithNamespace(live)
}

// MayDelete is stricter: the object must be the very one in the record, and still carry the app's label.
func (o Owner) MayDelete(live *unstructured.Unstructured) bool {
	if o.inherits(live) && (o.Marks(live) || memberOf(live) == "") {
		return true
	}
	if !o.Marks(live) || o.ID == "" {
		return o.Marks(live)
	}
	member, recorded := o.Ledger.Get(manifest.RefOf(live))
	// A run that died could not record the UID of what it made. A stranger's copy has the label, but not settle's fields.
	return recorded && (member.UID == live.GetUID() || member.Pending && slices.ContainsFunc(live.GetManagedFields(), isOurs))
}

func (o Owner) inherits(live *unstructured.Unstructured) bool {
	uid, listed := o.Inherited[manifest.RefOf(live)]
	return listed && uid == live.GetUID()
}

// isMadeWithNamespace finds the default ServiceAccount as its controller left it, which a manifest may race with.
func isMadeWithNamespace(live *unstructured.Unstructured) bool {
	return live.GetKind() == "ServiceAccount" && live.GetName() == "default" &&
		!slices.ContainsFunc(live.GetManagedFields(), func(e metav1.ManagedFieldsEntry) bool { return e.Manager != "kube-controller-manager" })
}

// Refusal explains why the run may not write the object, naming its owner.
func (o Owner) Refusal(ctx context.Context, session *cluster.Session, live *unstructured.Unstructured) *Error {
	owner, app := takeover.Owner(ctx, session, live, o.App.Namespace)
	var other record.App
	if o.IsAnotherApps(live) {
		app = ""
		owner, other = o.DescribeApp(ctx, session, live)
	}
	refusal := &Error{Cause: report.CauseConflict, Message: "it exists and belongs to " + owner}
	if owner == "" {
		refusal.Message = "it exists and is not this app's"
	}
	home := o.App.Namespace
	if app != "" {
		home = takeover.Home(live, home)
	}
	switch {
	case o.ID == "":
		refusal.Remedy = "apply it with that app's name in -a"
	case other.Name == o.App.Name:
		refusal.Remedy = "to deploy that app, pass " + text.Command("-n", other.Namespace)
	case app != "" && app != o.App.Name:
		refusal.Remedy = fmt.Sprintf("to take that app over, use its name: %s -f ...", adoptCommand(app, home))
	default:
		refusal.Remedy = fmt.Sprintf("to take it over: %s -f ...", adoptCommand(o.App.Name, home))
	}
	return refusal
}

func adoptCommand(app, namespace string) string {
	return text.Command("settle", "apply", "-a", app, "-n", namespace, "--adopt")
}

// Claimant is equal for objects that would get the same refusal, so that it is looked up once.
func Claimant(live *unstructured.Unstructured) string { return memberOf(live) + takeover.Marks(live) }
