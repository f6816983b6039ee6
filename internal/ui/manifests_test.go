package ui

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"pgregory.net/rapid"

	"github.com/settle/settle/internal/seeded"
	"github.com/settle/settle/manifest"
)

func TestRenderedObjectsReadBackTheSame(t *testing.T) {
	words := rapid.OneOf(rapid.String(), rapid.StringOfN(rapid.RuneFrom([]rune("a \n\t#:-\u0085\u2028")), 0, 8, -1),
		rapid.SampledFrom([]string{"yes", "n", "on", "~", "null", "0755", "0o7", "1e3", "1_000", "12:30", "2026-01-02", "<<", "=", "---"}))
	seeded.Check(t, func(t *rapid.T) {
		want := map[string]any{"apiVersion": "example.com/v1", "kind": "Widget", "metadata": map[string]any{"name": "one"}, "spec": map[string]any{
			"list": []any{words.Draw(t, "item"), rapid.Int64().Draw(t, "number"), 0.5, true, nil},
			"map":  map[string]any{words.Draw(t, "key"): words.Draw(t, "value")},
		}}
		object := manifest.Object{Unstructured: &unstructured.Unstructured{Object: want}, Origin: manifest.Origin{File: words.Draw(t, "file")}}
		document, err := Manifests([]manifest.Object{object}, rapid.SampledFrom([]Format{Auto, JSON}).Draw(t, "format"))
		if err != nil {
			t.Fatal(err)
		}
		got, err := manifest.Parse("rendered", []byte(document))
		if err != nil || len(got) != 1 {
			t.Fatalf("got %d objects and the error %v from:\n%s", len(got), err, document)
		}
		if diff := cmp.Diff(want, got[0].Object); diff != "" {
			t.Fatalf("%s\n%s", diff, document)
		}
	})
}

func TestAKeyThatLooksLikeAMergeReadsBack(t *testing.T) {
	want := map[string]any{"apiVersion": "a/v1", "kind": "A", "metadata": map[string]any{"name": "a"}, "list": []any{map[string]any{"<<": map[string]any{"a": "b"}}}}
	document, err := Manifests([]manifest.Object{{Unstructured: &unstructured.Unstructured{Object: want}}}, Auto)
	if err != nil {
		t.Fatal(err)
	}
	if got, err := manifest.Parse("rendered", []byte(document)); err != nil || !cmp.Equal(want, got[0].Object) {
		t.Errorf("got %v, %v from:\n%s", got, err, document)
	}
}
