package write

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
)

// AsApplied returns the object less the fields that only others have set, or nil if settle has not applied it.
func AsApplied(live *unstructured.Unstructured) *unstructured.Unstructured {
	if !slices.ContainsFunc(live.GetManagedFields(), isOurs) {
		return nil
	}
	m, all := managersOf(live), &fieldpath.Set{}
	for _, e := range m.entries {
		all = all.Union(e.fields)
	}
	fields, _ := dropFields(live.Object, all, m.ours().fields).(map[string]any)
	return Essence(&unstructured.Unstructured{Object: fields})
}

// LostFields names the fields that settle owned in an earlier state of an object, and that others have changed or removed since.
func LostFields(earlier, now *unstructured.Unstructured) []string {
	var lost []string
	for path := range managersOf(earlier).ours().fields.Leaves().Difference(managersOf(now).ours().fields).All() {
		lost = append(lost, strings.TrimPrefix(path.String(), "."))
	}
	return lost
}
