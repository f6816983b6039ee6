package write

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"unicode/utf8"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/internal/cluster"
	"github.com/settle/settle/internal/kube"
)

// withoutBlanks makes a request with the object's null values left out, as kubectl apply does.
// Null can mean something in a custom resource, such as a chart's values, so there only those go that the server objects to.
func withoutBlanks(object *unstructured.Unstructured, request func(body []byte) (*unstructured.Unstructured, error)) (*unstructured.Unstructured, error) {
	kind := kube.KindOf(object)
	fields := object.Object
	if !kube.IsCustom(kind) {
		fields = withoutNulls(fields, func(string) bool { return true })
	}
	for {
		body, err := encode(fields)
		if err != nil {
			return nil, fmt.Errorf("encoding it: %w", err)
		}
		answer, err := request(body)
		if cluster.Code(err) == 0 {
			return answer, err
		}
		refused := false
		fields = withoutNulls(fields, func(key string) bool {
			named := regexp.MustCompile(`[ .\["]` + regexp.QuoteMeta(key) + `([:\]"\n]|$)`).MatchString(err.Error())
			refused = refused || named
			return named
		})
		if !refused {
			return nil, err
		}
	}
}

// withoutNulls returns a copy that lacks the chosen keys, wherever their value is null.
func withoutNulls(fields map[string]any, chosen func(key string) bool) map[string]any {
	var copyOf func(value any) any
	copyOf = func(value any) any {
		switch value := value.(type) {
		case map[string]any:
			return withoutNulls(value, chosen)
		case []any:
			items := make([]any, len(value))
			for i, item := range value {
				items[i] = copyOf(item)
			}
			return items
		}
		return value
	}
	rest := make(map[string]any, len(fields))
	for key, value := range fields {
		if value != nil || !chosen(key) {
			rest[key] = copyOf(value)
		}
	}
	return rest
}

// encode returns JSON that says the same when it is read as YAML, which is how the server reads an apply.
// YAML takes U+0085 for a line break, and refuses the other characters that are escaped here.
func encode(fields map[string]any) ([]byte, error) {
	data, err := json.Marshal(fields)
	if !bytes.ContainsFunc(data, isAlteredByYAML) {
		return data, err
	}
	escaped := make([]byte, 0, len(data))
	for _, r := range string(data) {
		if isAlteredByYAML(r) {
			escaped = fmt.Appendf(escaped, `\u%04x`, r)
		} else {
			escaped = utf8.AppendRune(escaped, r)
		}
	}
	return escaped, err
}

func isAlteredByYAML(r rune) bool {
	return r >= 0x7f && r <= 0x9f || r == 0xfeff || r == 0xfffe || r == 0xffff
}
