package managed_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/yaml"

	"github.com/settle/settle/internal/managed"
)

// shared has a field of settle's, one of an injector's, and one that both have set.
const shared = `
apiVersion: v1
kind: ConfigMap
metadata:
  name: a
  managedFields:
  - {manager: settle, operation: Apply, apiVersion: v1, fieldsType: FieldsV1, fieldsV1: {"f:data": {"f:ours": {}, "f:both": {}}}}
  - {manager: injector, operation: Update, apiVersion: v1, fieldsType: FieldsV1, fieldsV1: {"f:data": {"f:theirs": {}, "f:both": {}}}}
data: {ours: a, theirs: b, both: c}
`

func parse(t *testing.T, text string) *unstructured.Unstructured {
	t.Helper()
	object := &unstructured.Unstructured{}
	if err := yaml.Unmarshal([]byte(text), &object.Object); err != nil {
		t.Fatal(err)
	}
	return object
}

func dataKey(key string) *fieldpath.Set {
	return fieldpath.NewSet(fieldpath.MakePathOrDie("data", key))
}

func TestEditsMoveFieldsBetweenManagers(t *testing.T) {
	const (
		ours   = `{"f:data":{"f:both":{},"f:ours":{}}}`
		theirs = `{"f:data":{"f:both":{},"f:theirs":{}}}`
	)
	for name, c := range map[string]struct {
		edit func(*managed.Fields)
		want map[string]string
	}{
		"claim": {
			func(f *managed.Fields) { f.Claim(dataKey("both")) },
			map[string]string{"settle": ours, "injector": `{"f:data":{"f:theirs":{}}}`},
		},
		"disown": {
			func(f *managed.Fields) { f.Disown(dataKey("both")) },
			map[string]string{"settle": `{"f:data":{"f:ours":{}}}`, "injector": theirs},
		},
		"hand over": {
			func(f *managed.Fields) { f.HandTo("helm") },
			map[string]string{"helm": ours, "injector": theirs},
		},
		"withdraw": {
			(*managed.Fields).Withdraw,
			map[string]string{"injector": theirs},
		},
	} {
		fields := managed.Of(parse(t, shared))
		c.edit(fields)
		entries, err := fields.Encode()
		if err != nil {
			t.Fatal(err)
		}
		got := map[string]string{}
		for _, entry := range entries {
			raw, _ := entry.FieldsV1.MarshalJSON()
			got[entry.Manager] = string(raw)
		}
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestNoManagerIsEncodedAsOneEmptyEntry(t *testing.T) {
	entries, err := managed.Of(parse(t, "{apiVersion: v1, kind: ConfigMap}")).Encode()
	if diff := cmp.Diff([]metav1.ManagedFieldsEntry{{}}, entries); err != nil || diff != "" {
		t.Errorf("got %v (-want +got):\n%s", err, diff)
	}
}

func TestAnApplyRemovesOnlyWhatSettleAloneHasSet(t *testing.T) {
	for body, want := range map[string]string{
		"data: {ours: x, both: c}": "data: {ours: x, theirs: b, both: c}",
		"data: {added: x}":         "data: {added: x, theirs: b, both: c}",
		"data: {theirs: x}":        "data: {theirs: x, both: c}",
		"kind: ConfigMap":          "data: {theirs: b, both: c}",
	} {
		merged := managed.Of(parse(t, shared)).Merged(parse(t, body))
		if diff := cmp.Diff(parse(t, want).Object["data"], merged.Object["data"]); diff != "" {
			t.Errorf("applying %s (-want +got):\n%s", body, diff)
		}
	}
}

func TestOverwrittenNamesOtherManagersFields(t *testing.T) {
	got := managed.Of(parse(t, shared)).Overwritten(parse(t, "data: {ours: x, theirs: b, both: x}"))
	if diff := cmp.Diff(map[string][]string{"injector": {"data.both"}}, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func TestHandEditsAreToldFromControllers(t *testing.T) {
	for _, c := range []struct {
		manager, subresource string
		want                 bool
	}{
		{"kubectl-edit", "", true},
		{"kubectl.exe", "", true},
		{"Mozilla", "", true},
		{"kubectl", "scale", true},
		{"kubectl", "status", false},
		{"kube-controller-manager", "scale", false},
		{"an-operator", "", false},
	} {
		object := &unstructured.Unstructured{}
		object.SetManagedFields([]metav1.ManagedFieldsEntry{{Manager: c.manager, Subresource: c.subresource}})
		if got := managed.WasEditedByHand(object); got != c.want {
			t.Errorf("%s, through %q: got %t", c.manager, c.subresource, got)
		}
	}
}
