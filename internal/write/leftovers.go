package write

import (
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/settle/settle/internal/kube"
	"github.com/settle/settle/internal/managed"
	"github.com/settle/settle/internal/record"
	"github.com/settle/settle/internal/takeover"
	"github.com/settle/settle/internal/text"
)

// warnOfLeftovers says in what the written object still differs from its manifest.
func (w *Writer) warnOfLeftovers(job Job, before, written *unstructured.Unstructured) {
	w.warnOfKept(job, before, written)
	w.warnOfRestored(job, before, written)
	w.warnOfAddedContainers(job, written)
	wanted, _ := job.Fields().Quantity(kube.ClaimSize...)
	actual, _ := kube.Of(written).Quantity(kube.ClaimSize...)
	if kube.KindOf(written) == kube.Claim && wanted.Cmp(actual) < 0 {
		w.Journal.Warnf(job.Ref(), "it stays at %s, as a volume cannot shrink to %s", &actual, &wanted)
	}
}

// warnOfRestored is for an object that has the app's label, although settle has never applied it. A restore
// from a backup makes such a copy, and owns all its fields, so nothing tells which of them an earlier manifest set.
func (w *Writer) warnOfRestored(job Job, before, written *unstructured.Unstructured) {
	// A failed takeover leaves the same signs, as it hands the fields back to the old tool. The next write takes them again.
	if !w.Marks(before) || managed.WasApplied(before) || takeover.IsListed(before) {
		return
	}
	now := managed.Of(written)
	copiers := managed.Of(before).Owners(fieldpath.MakePathOrDie("metadata", "labels", record.MemberLabel))
	var left []string
	for path := range now.SetBy(copiers).Leaves().Difference(now.Ours()).All() {
		if _, isMapping := now.ValueAt(path).(map[string]any); !isMapping {
			left = append(left, managed.NameOf(path))
		}
	}
	if len(left) > 0 {
		w.Journal.Warnf(job.Ref(), "%s made it anew, so it keeps what the manifest does not set, and may have dropped: %s", text.Some(copiers), text.Some(left))
	}
}

// warnOfAddedContainers names those that came from kubectl, as an old sidecar does with kubectl rollout undo.
func (w *Writer) warnOfAddedContainers(job Job, written *unstructured.Unstructured) {
	if kube.TemplatePath(kube.KindOf(written)) == nil {
		return
	}
	now := managed.Of(written)
	for _, extra := range now.Extras(job.Fields()) {
		container, _ := extra.Value.(map[string]any)
		list := extra.Within[len(extra.Within)-1]
		owners := now.Owners(extra.Path)
		byHand := slices.ContainsFunc(owners, func(manager string) bool { return strings.HasPrefix(manager, "kubectl") })
		if byHand && (list == "containers" || list == "initContainers") {
			w.Journal.Warnf(job.Ref(), "it also runs container %q, which the manifest does not have: %s set it", container["name"], text.Some(owners))
		}
	}
}

// warnOfKept names the fields that the manifest has dropped, and that the object still has with the same value.
func (w *Writer) warnOfKept(job Job, before, written *unstructured.Unstructured) {
	earlier, now := managed.Of(before), managed.Of(written)
	var kept []string
	for path := range earlier.Ours().Leaves().Difference(now.Ours()).All() {
		name, value := managed.NameOf(path), now.ValueAt(path)
		_, isMapping := value.(map[string]any)
		// An autoscaler's count is meant to stay, and serviceAccount only mirrors serviceAccountName.
		if value == nil || isMapping || name == "spec.replicas" || strings.HasSuffix(name, ".serviceAccount") {
			continue
		}
		if !reflect.DeepEqual(value, earlier.ValueAt(path)) {
			continue
		}
		reason := "the server keeps it, or it is the default"
		owners := now.Owners(path)
		if len(owners) > 0 {
			reason = "also set by " + text.Some(owners)
		}
		kept = append(kept, name+" ("+reason+")")
	}
	if len(kept) > 0 {
		w.Journal.Warnf(job.Ref(), "what the manifest no longer sets stays as it was: %s", text.Some(kept))
	}
}
