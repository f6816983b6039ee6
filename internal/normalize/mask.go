package normalize

import (
	"encoding/base64"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	kjson "sigs.k8s.io/json"

	"github.com/settle/settle/internal/kube"
	"github.com/settle/settle/internal/text"
	"github.com/settle/settle/manifest"
)

// Secrets returns, sorted, every form in which a value of the Secrets among the objects could be printed:
// plain and in base64. It takes objects as they were parsed, malformed ones too.
func Secrets(objects []manifest.Object) []string {
	found := secretValues{}
	for _, object := range objects {
		// The group is not checked: a Secret with a mistyped apiVersion is as secret as any.
		if object.Unstructured != nil && strings.EqualFold(object.GetKind(), "Secret") {
			found.addSecret(object.Object)
		}
	}
	delete(found, "")
	return slices.Sorted(maps.Keys(found))
}

// Names returns the names, images and paths that the objects hold in clear.
func Names(objects []manifest.Object) []string {
	found := nameSet{}
	for _, object := range objects {
		if object.Unstructured != nil {
			found.add("", object.Object)
		}
	}
	return slices.Collect(maps.Keys(found))
}

type nameSet map[string]bool

func (n nameSet) add(field string, value any) {
	switch value := value.(type) {
	case string:
		if text.IsName(field, value) {
			n[value] = true
		}
	case []any:
		for _, item := range value {
			n.add("", item)
		}
	case map[string]any:
		if text.HoldsFreeText(field) {
			return
		}
		for key, item := range value {
			n.add(key, item)
		}
	}
}

type secretValues map[string]bool

func (s secretValues) addSecret(secret map[string]any) {
	for key, value := range secret {
		if strings.EqualFold(key, "data") || strings.EqualFold(key, "stringData") {
			s.add(value, strings.EqualFold(key, "data"))
		}
	}
	// kubectl and kapp each save a copy of the object in an annotation.
	for key, value := range kube.Fields(secret).Map("metadata", "annotations") {
		text, _ := value.(string)
		var saved map[string]any
		if kjson.UnmarshalCaseSensitivePreserveInts([]byte(text), &saved) == nil {
			s.addSecret(saved)
		} else if key == lastAppliedAnnotation {
			s[text] = true
		}
	}
}

func (s secretValues) add(value any, encoded bool) {
	switch value := value.(type) {
	case nil:
	case map[string]any:
		for _, item := range value {
			s.add(item, encoded)
		}
	case []any:
		for _, item := range value {
			s.add(item, encoded)
		}
	case string:
		if plain, err := base64.StdEncoding.DecodeString(value); encoded && err == nil {
			s[value] = true
			value = string(plain)
		}
		s[value], s[strings.TrimSpace(value)] = true, true
		// Setting a key again would replace the object's own string with a copy of it.
		if form := base64.StdEncoding.EncodeToString([]byte(value)); !s[form] {
			s[form] = true
		}
	default:
		if text, err := json.Marshal(value); err == nil {
			s.add(string(text), false)
		}
		if number, ok := value.(float64); ok { // Go's own formatting, which a server's errors use, differs from JSON's.
			s[strconv.FormatFloat(number, 'g', -1, 64)] = true
		}
	}
}
