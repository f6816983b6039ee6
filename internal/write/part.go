package write

import (
	"cmp"
	"context"
	"encoding/json"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/settle/settle/internal/change"
	"github.com/settle/settle/internal/cluster"
	"github.com/settle/settle/internal/managed"
)

// part leaves an object for good. Its marks and its managers change in one write, so a run that dies leaves none half done.
func (w *Writer) part(ctx context.Context, at cluster.Address, live *unstructured.Unstructured) error {
	patch := func() error {
		if live == nil {
			return nil
		}
		parting, isOurs := w.ChooseParting(live)
		if !isOurs {
			return nil
		}
		body, err := partingPatch(parting, live)
		if err != nil {
			return err
		}
		// The marks that the patch sets go to its manager.
		_, err = w.do(ctx, Job{At: at}, at.Patch(types.MergePatchType, cmp.Or(parting.Heir, cluster.FieldManager), body))
		return asRace(err)
	}
	readAgain := func() (err error) {
		live, err = w.Session.Get(ctx, at)
		return err
	}
	return retryRaces(ctx, maxRaces, patch, readAgain)
}

func partingPatch(parting change.Parting, live *unstructured.Unstructured) ([]byte, error) {
	metadata := struct {
		marks
		ResourceVersion string                      `json:"resourceVersion"`
		ManagedFields   []metav1.ManagedFieldsEntry `json:"managedFields,omitempty"`
	}{
		marks:           marks{UID: live.GetUID(), Labels: setting(parting.Labels), Annotations: setting(parting.Annotations)},
		ResourceVersion: live.GetResourceVersion(),
	}
	for _, key := range parting.RemoveLabels {
		metadata.Labels[key] = nil
	}
	for _, key := range parting.RemoveAnnotations {
		metadata.Annotations[key] = nil
	}
	if parting.Withdraws {
		fields := managed.Of(live)
		if parting.Heir != "" {
			fields.HandTo(parting.Heir)
		}
		fields.Withdraw()
		entries, err := fields.Encode()
		if err != nil {
			return nil, err
		}
		metadata.ManagedFields = entries
	}
	return json.Marshal(map[string]any{"metadata": metadata})
}
