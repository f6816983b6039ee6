package policy

import (
	"fmt"

	"github.com/settle/settle/manifest"
)

// Fields is part of an object. Its methods copy nothing, and give zero for what is absent or of another type.
type Fields map[string]any

// Map returns the mapping at a path.
func (f Fields) Map(path ...string) Fields {
	for _, key := range path {
		f, _ = f[key].(map[string]any)
	}
	return f
}

// Text returns the string under a key.
func (f Fields) Text(key string) string {
	value, _ := f[key].(string)
	return value
}

// Maps returns the mappings in the list under a key.
func (f Fields) Maps(key string) []Fields {
	list, _ := f[key].([]any)
	found := make([]Fields, 0, len(list))
	for _, entry := range list {
		if mapping, ok := entry.(map[string]any); ok {
			found = append(found, mapping)
		}
	}
	return found
}

// Texts returns the strings in the list under a key.
func (f Fields) Texts(key string) []string {
	list, _ := f[key].([]any)
	found := make([]string, 0, len(list))
	for _, entry := range list {
		if word, ok := entry.(string); ok {
			found = append(found, word)
		}
	}
	return found
}

// Fields returns the whole object.
func (i Item) Fields() Fields { return i.Unstructured.Object }

func metadataMap(object manifest.Object, key string) Fields {
	return Fields(object.Object).Map("metadata", key)
}

func annotation(object manifest.Object, name string) (string, bool) {
	value, found := metadataMap(object, "annotations")[name]
	return asText(value), found
}

func label(object manifest.Object, name string) (string, bool) {
	value, found := metadataMap(object, "labels")[name]
	return asText(value), found
}

// asText also reads the unquoted true or 5 of an object that was not validated.
func asText(value any) string {
	switch value := value.(type) {
	case nil:
		return ""
	case string:
		return value
	default:
		return fmt.Sprint(value)
	}
}
