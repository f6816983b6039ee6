package tenant

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestWhatCountsAsAnEdit(t *testing.T) {
	entry := func(manager, subresource, fields string, second int64) metav1.ManagedFieldsEntry {
		return metav1.ManagedFieldsEntry{Manager: manager, Subresource: subresource, FieldsV1: metav1.NewFieldsV1(fields), Time: new(metav1.Unix(second, 0))}
	}
	object := func(generation int64, entries ...metav1.ManagedFieldsEntry) *metav1.ObjectMeta {
		return &metav1.ObjectMeta{Generation: generation, ManagedFields: entries}
	}
	own := entry("settle", "", `{"f:a":{},"f:b":{}}`, 1)
	deleting := object(1, own)
	deleting.DeletionTimestamp = new(metav1.Unix(2, 0))
	for name, c := range map[string]struct {
		after *metav1.ObjectMeta
		want  bool
	}{
		"nothing":                   {object(1, entry("settle", "", `{"f:a":{},"f:b":{}}`, 1)), false},
		"the status":                {object(1, own, entry("kubelet", "status", `{"f:status":{}}`, 2)), false},
		"settle's write":            {object(2, entry("settle", "", `{"f:a":{}}`, 2)), false},
		"another's write":           {object(1, own, entry("kubectl", "", `{"f:c":{}}`, 2)), true},
		"a scale":                   {object(2, own, entry("kubectl", "scale", `{"f:replicas":{}}`, 2)), true},
		"a field removed":           {object(1, entry("settle", "", `{"f:a":{}}`, 1)), true},
		"a list reordered":          {object(2, own), true},
		"a deletion that is held":   {deleting, true},
		"both writes seen together": {object(3, entry("settle", "", `{"f:a":{}}`, 2), entry("kubectl", "", `{"f:b":{}}`, 2)), true},
	} {
		if got := stampOf(c.after).isEditOf(stampOf(object(1, own))); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
	if stampOf(object(1, own)).isEditOf(stamp{}) {
		t.Error("settle's own creation counts as an edit")
	}
}
