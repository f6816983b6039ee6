package runs

import (
	"context"

	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Finalizer keeps an App or an Instance until its objects are deleted, as they have no owner references.
const Finalizer = "settle.dev/delete"

// EditFinalizer applies controllerutil's AddFinalizer or RemoveFinalizer, and leaves the server's answer in object.
// It fails if the object has changed since it was read.
func EditFinalizer(ctx context.Context, c client.Writer, object client.Object, edit func(client.Object, string) bool) error {
	before := object.DeepCopyObject().(client.Object)
	if !edit(object, Finalizer) {
		return nil
	}
	return c.Patch(ctx, object, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
}
