package render

import (
	"encoding/base64"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	api "github.com/settle/settle/internal/controller/api/kudo"
	"github.com/settle/settle/source"
)

// quoting returns an Instance whose one ConfigMap holds the parameter X, in base64 so that YAML leaves it alone.
func quoting(x api.Parameter) *Instance {
	x.Name = "X"
	return &Instance{Version: "db-1.10", Versions: map[string]api.OperatorVersionSpec{"db-1.10": {
		Operator:   api.Reference{Name: "db"},
		Version:    "1.10",
		Parameters: []api.Parameter{x},
		Tasks:      []api.Task{{Name: "t", Kind: "Apply", Spec: api.TaskSpec{Resources: []string{"in/a.yaml"}}}},
		Plans:      map[string]api.Plan{"deploy": {Phases: []api.Phase{{Name: "p", Steps: []api.Step{{Name: "s", Tasks: []string{"t"}}}}}}},
		Templates:  map[string]string{"in/a.yaml": `{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, binaryData: {x: "{{ b64enc .Params.X }}"}}`},
	}}}
}

func TestAnOperatorVersionsDefaultsStayAsTheyAre(t *testing.T) {
	for _, want := range []string{"", "on", "null", "1.10", " two\r\n lines\n", "a\u0085b\u007f\ufeff\u2028", "<é> 🙂 \\n"} {
		in, err := quoting(api.Parameter{Default: &want, Required: true}).source().Render(t.Context(), source.Target{})
		if err != nil {
			t.Fatalf("%q: %v", want, err)
		}
		object := in.Plan.Phases[0].Steps[0].Tasks[0].Apply[0]
		if got, _, _ := unstructured.NestedString(object.Object, "binaryData", "x"); got != base64.StdEncoding.EncodeToString([]byte(want)) {
			t.Errorf("%q became %s", want, got)
		}
	}
}

func TestAnOperatorVersionsParameterIsOptionalUnlessItSaysOtherwise(t *testing.T) {
	if _, err := quoting(api.Parameter{}).source().Render(t.Context(), source.Target{}); err != nil {
		t.Error(err)
	}
	_, err := quoting(api.Parameter{Required: true}).source().Render(t.Context(), source.Target{})
	if err == nil || !strings.Contains(err.Error(), "X is required") {
		t.Errorf("got %v", err)
	}
}
