package ui

import (
	"encoding/json"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/manifest"
	"github.com/settle/settle/report"
)

func TestJSONEscapesWhatATerminalWouldActOn(t *testing.T) {
	const active = "\x7f\u0085\u009b\u061c\u200f\u202e\u2066"
	const value = "é\\" + active + "日本"
	object := manifest.Object{Unstructured: &unstructured.Unstructured{Object: map[string]any{"notes": value}}}
	rendered, err := Manifests([]manifest.Object{object}, JSON)
	if err != nil {
		t.Fatal(err)
	}
	result, _ := shown(t, JSON, nil, nil, Ending{Run: &report.Result{Notes: value}})
	for _, line := range []string{rendered, result} {
		var decoded struct{ Notes string }
		if err := json.Unmarshal([]byte(line), &decoded); err != nil || decoded.Notes != value {
			t.Errorf("the value came back as %q: %v", decoded.Notes, err)
		}
		if strings.ContainsAny(line, active) || !strings.Contains(line, "日本") {
			t.Errorf("the line is %+q", line)
		}
	}
}
