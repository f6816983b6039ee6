package deploy

import (
	"reflect"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/manifest"
	"github.com/settle/settle/source"
)

func TestObjectsWrittenInGoGetJSONValues(t *testing.T) {
	input := func(spec any) source.Input {
		return source.Input{Objects: []manifest.Object{{Unstructured: &unstructured.Unstructured{Object: map[string]any{"spec": spec}}}}}
	}
	given := input(map[string]any{"replicas": 3, "args": []string{"a"}})
	got, err := withJSONValues(given)
	if want := input(map[string]any{"replicas": int64(3), "args": []any{"a"}}); err != nil || !reflect.DeepEqual(got, want) || reflect.DeepEqual(given, want) {
		t.Errorf("%v became %v, %v", given.Objects[0].Object, got.Objects[0].Object, err)
	}
	loop := map[string]any{}
	loop["self"] = loop
	for _, spec := range []any{loop, func() {}} {
		if _, err := withJSONValues(input(spec)); err == nil {
			t.Errorf("a %T that is not JSON was accepted", spec)
		}
	}
}
