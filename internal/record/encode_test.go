package record

import (
	"bytes"
	"encoding/json"
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/manifest"
	"github.com/settle/settle/plan"
)

// Stored digests are of these bytes, so another spelling would make a new revision of every app.
func TestASnapshotIsEncodedAsByOneCallOfMarshal(t *testing.T) {
	object := manifest.Object{Unstructured: &unstructured.Unstructured{Object: map[string]any{"kind": "A", "text": "<é>\n"}}}
	for _, snapshot := range []Snapshot{
		{},
		{Plan: &plan.Plan{Name: "deploy"}},
		{Objects: []manifest.Object{object}},
		{Objects: []manifest.Object{object, object}, Plan: &plan.Plan{Name: "deploy"}},
	} {
		want, _ := json.Marshal(snapshot)
		if got, err := snapshot.Encode(); err != nil || !bytes.Equal(got, want) {
			t.Errorf("got %s, %v; want %s", got, err, want)
		}
	}
}

func TestPartsAreFullButForTheLast(t *testing.T) {
	var got parts
	var all []byte
	for i, size := range []int{1, partSize - 1, 0, 2*partSize + 5, 7} {
		data := bytes.Repeat([]byte{byte(i)}, size)
		_, _ = got.Write(data)
		all = append(all, data...)
	}
	if !slices.EqualFunc(got, slices.Collect(slices.Chunk(all, partSize)), bytes.Equal) {
		t.Errorf("the %d parts are not the data in chunks", len(got))
	}
}
