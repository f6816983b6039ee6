package write

import (
	"reflect"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/settle/settle/internal/change"
	"github.com/settle/settle/internal/kube"
	"github.com/settle/settle/internal/managed"
	"github.com/settle/settle/internal/policy"
	"github.com/settle/settle/internal/record"
)

// Content returns the object without what only the server and deploy tools care about, for comparing and showing. Nil gives nil.
func Content(object *unstructured.Unstructured) *unstructured.Unstructured {
	if object == nil {
		return nil
	}
	content := object.DeepCopy()
	delete(content.Object, "status")
	metadata := kube.Of(content).Map("metadata")
	for _, key := range []string{"managedFields", "resourceVersion", "uid", "generation", "creationTimestamp", "selfLink"} {
		delete(metadata, key)
	}
	delete(metadata.Map("labels"), record.MemberLabel)
	for _, key := range change.Bookkeeping {
		delete(metadata.Map("annotations"), key)
	}
	for _, key := range []string{"labels", "annotations"} {
		if len(metadata.Map(key)) == 0 {
			delete(metadata, key)
		}
	}
	return content
}

// isSame reports whether two states of an object differ in nothing that a manifest could say.
func isSame(a, b *unstructured.Unstructured) bool {
	return reflect.DeepEqual(Content(a).Object, Content(b).Object)
}

// AsApplied returns the object less the fields that only others have set, or nil if settle has not applied it.
func AsApplied(live *unstructured.Unstructured) *unstructured.Unstructured {
	if !managed.WasApplied(live) {
		return nil
	}
	return Content(managed.Of(live).OnlyOurs())
}

// LostFields names the fields that settle owned in an earlier state of an object, and that others have changed or removed since.
// It leaves out those that the object invites others to change.
func LostFields(earlier, now *unstructured.Unstructured) []string {
	owners := managed.Of(earlier)
	invited := &fieldpath.Set{}
	for _, path := range policy.TriggeredImages(earlier) {
		invited.Insert(owners.PathOf(path))
	}
	for _, pointer := range policy.Ignored(earlier) {
		for _, path := range kube.Of(earlier).Expand(pointer) {
			invited.Insert(owners.PathOf(path))
		}
	}
	var lost []string
	for path := range owners.Ours().Leaves().Difference(managed.Of(now).Ours()).RecursiveDifference(invited).All() {
		lost = append(lost, managed.NameOf(path))
	}
	return lost
}
