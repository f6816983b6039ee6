package write

import (
	"encoding/json"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/internal/policy"
	"github.com/settle/settle/internal/record"
	"github.com/settle/settle/internal/takeover"
)

// desired is what would be sent. It shares all but its metadata with the item.
func (w *Writer) desired(item policy.Item, live *unstructured.Unstructured) *unstructured.Unstructured {
	object := item.Unstructured
	if live != nil {
		object = takeover.KeepPodLabels(object, live)
	}
	if w.ID == "" {
		return object
	}
	labels := map[string]any{record.MemberLabel: w.ID}
	maps.Copy(labels, child(child(object.Object, "metadata"), "labels"))
	return withMetadata(object, map[string]any{"labels": labels})
}

// withMetadata returns a shallow copy whose metadata can be changed, and has these fields set.
func withMetadata(object *unstructured.Unstructured, fields map[string]any) *unstructured.Unstructured {
	top, metadata := maps.Clone(object.Object), maps.Clone(child(object.Object, "metadata"))
	maps.Copy(metadata, fields)
	top["metadata"] = metadata
	return &unstructured.Unstructured{Object: top}
}

func child(parent map[string]any, key string) map[string]any {
	fields, _ := parent[key].(map[string]any)
	return fields
}

// IsUnchanged reports whether a write is sure to change nothing. Any doubt means no.
func (w *Writer) IsUnchanged(item policy.Item, live *unstructured.Unstructured) bool {
	if w.Reapply || live == nil || live.GetDeletionTimestamp() != nil {
		return false
	}
	member, _ := w.Ledger.Get(item.Ref())
	if member.UID != live.GetUID() || member.Sent == "" || w.foldsManagers(item, live) {
		return false
	}
	desired := w.desired(item, live)
	return digest(desired.Object) == member.Sent && w.liveDigest(desired, live) == member.Live && !w.Autoscalers.mayDiffer(desired, live)
}

// note records a write that the server has accepted.
func (w *Writer) note(job Job, desired, written *unstructured.Unstructured) {
	if job.DryRun || w.ID == "" {
		return
	}
	sent, live := digest(desired.Object), w.liveDigest(desired, written)
	w.Ledger.Update(job.Ref(), func(m *record.Member) {
		m.Version, m.UID, m.Pending, m.Sent, m.Live = job.At.Version, written.GetUID(), false, sent, live
	})
}

// liveDigest covers the live values less status, volatile metadata, and the labels and annotations of others.
func (w *Writer) liveDigest(desired, live *unstructured.Unstructured) string {
	values := maps.Clone(live.Object)
	delete(values, "status")
	wanted, actual := child(desired.Object, "metadata"), child(live.Object, "metadata")
	metadata := map[string]any{}
	for _, key := range []string{"labels", "annotations"} {
		for name := range child(wanted, key) {
			metadata[key+"/"+name] = child(actual, key)[name]
		}
	}
	for _, key := range []string{"finalizers", "ownerReferences"} {
		if _, set := wanted[key]; set {
			metadata[key] = actual[key]
		}
	}
	values["metadata"] = metadata
	if _, has := replicas(live); has && w.Autoscalers.leavesReplicas(desired) {
		values = withoutReplicas(&unstructured.Unstructured{Object: values}).Object
	}
	return digest(values)
}

func digest(values map[string]any) string {
	data, err := json.Marshal(values)
	if err != nil {
		return "" // it matches nothing
	}
	return record.Digest(data)
}

// Essence returns the object without what only the server and deploy tools care about, for comparing and showing.
func Essence(object *unstructured.Unstructured) *unstructured.Unstructured {
	essence := object.DeepCopy()
	delete(essence.Object, "status")
	metadata := child(essence.Object, "metadata")
	for _, key := range []string{"managedFields", "resourceVersion", "uid", "generation", "creationTimestamp", "selfLink"} {
		delete(metadata, key)
	}
	delete(child(metadata, "labels"), record.MemberLabel)
	for _, key := range slices.Concat(takeover.CopyAnnotations, []string{"deployment.kubernetes.io/revision", "deprecated.daemonset.template.generation"}) {
		delete(child(metadata, "annotations"), key)
	}
	for _, key := range []string{"labels", "annotations"} {
		if len(child(metadata, key)) == 0 {
			delete(metadata, key)
		}
	}
	return essence
}
