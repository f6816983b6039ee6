package write

import (
	"strings"
	"testing"
	"unsafe"

	"github.com/google/go-cmp/cmp"
)

func TestShareTextKeepsWhatTheServerSaid(t *testing.T) {
	said := func() map[string]any {
		return map[string]any{"same": []any{strings.Repeat("a", 9), "added"}, "changed": "new", "retyped": "text", "defaulted": int64(1)}
	}
	data := strings.Repeat("a", 9)
	answer := said()
	shareText(answer, map[string]any{"same": []any{data}, "changed": "old", "retyped": map[string]any{}, "dropped": "x"})
	if diff := cmp.Diff(said(), answer); diff != "" {
		t.Error(diff)
	}
	if got := answer["same"].([]any)[0].(string); unsafe.StringData(got) != unsafe.StringData(data) {
		t.Error("the answer keeps its own copy of a string that was sent")
	}
}
