package write

import (
	"context"
	"encoding/json"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v6/value"

	"github.com/settle/settle/internal/cluster"
	"github.com/settle/settle/internal/takeover"
)

// A dry run cannot build on an earlier one, so writes that take two steps are previewed another way.

// previewWithout shows the update as a merge patch that also removes the given fields.
func (w *Writer) previewWithout(ctx context.Context, job Job, desired *unstructured.Unstructured, paths [][]string) (*unstructured.Unstructured, error) {
	patch := desired.DeepCopy()
	for _, path := range paths {
		if err := unstructured.SetNestedField(patch.Object, nil, path...); err != nil {
			return nil, err
		}
	}
	body, err := json.Marshal(patch.Object)
	if err != nil {
		return nil, err
	}
	return w.do(ctx, job, job.At.Patch(types.MergePatchType, cluster.FieldManager, body))
}

// previewFold removes from a dry run's answer the fields that only earlier deploy tools own, and has the server put its defaults back.
func (w *Writer) previewFold(ctx context.Context, job Job, applied *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	m := managersOf(applied)
	folded, kept := foldable(m), &fieldpath.Set{}
	for _, e := range m.entries {
		if !takeover.IsDeployTool(e.ManagedFieldsEntry) {
			kept = kept.Union(e.fields)
		}
	}
	trimmed, _ := dropFields(applied.Object, folded, kept).(map[string]any)
	object := &unstructured.Unstructured{Object: trimmed}
	object.SetResourceVersion(job.Live.GetResourceVersion())
	body, err := json.Marshal(object.Object)
	if err != nil {
		return nil, err
	}
	return w.do(ctx, job, job.At.Update(body))
}

// dropFields removes from node what dropped has and kept has no part of.
func dropFields(node any, dropped, kept *fieldpath.Set) any {
	keep := func(element fieldpath.PathElement, child any) (any, bool) {
		keptBelow, partlyKept := kept.Children.Get(element)
		if dropped.Members.Has(element) && !kept.Members.Has(element) && !partlyKept {
			return nil, false
		}
		if !partlyKept {
			keptBelow = &fieldpath.Set{}
		}
		if droppedBelow, found := dropped.Children.Get(element); found {
			child = dropFields(child, droppedBelow, keptBelow)
		}
		return child, true
	}
	switch node := node.(type) {
	case map[string]any:
		fields := map[string]any{}
		for name, child := range node {
			if child, stays := keep(fieldpath.PathElement{FieldName: &name}, child); stays {
				fields[name] = child
			}
		}
		return fields
	case []any:
		var items []any
		elements := slices.Concat(slices.Collect(dropped.Members.All()), slices.Collect(dropped.Children.All()))
		for _, item := range node {
			stays := true
			if i := slices.IndexFunc(elements, func(e fieldpath.PathElement) bool { return selects(e, item) }); i >= 0 {
				item, stays = keep(elements[i], item)
			}
			if stays {
				items = append(items, item)
			}
		}
		return items
	}
	return node
}

func selects(element fieldpath.PathElement, item any) bool {
	if element.Value != nil {
		return value.Equals(*element.Value, value.NewValueInterface(item))
	}
	fields, _ := item.(map[string]any)
	return element.Key != nil && !slices.ContainsFunc(*element.Key, func(key value.Field) bool {
		return !value.Equals(key.Value, value.NewValueInterface(fields[key.Name]))
	})
}
