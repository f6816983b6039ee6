package normalize

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/settle/settle/manifest"
)

// fields is a JSON object.
type fields = map[string]any

// draft is an object on its way out. Below its metadata it shares maps with the input, so changes go through edit.
type draft struct {
	manifest.Object
	kind           schema.GroupVersionKind
	root, metadata fields

	faults   []*manifest.Error
	warnings []string
	// leftOut is for an object that is sound but should not be sent.
	leftOut bool
}

func newDraft(object manifest.Object) *draft {
	root := cloneOrMake(object.Object)
	metadata := cloneOrMake(mapAt(root, "metadata"))
	root["metadata"] = metadata
	for _, key := range []string{"labels", "annotations"} {
		if values := mapAt(metadata, key); values != nil {
			metadata[key] = maps.Clone(values)
		} else if _, isMap := metadata[key].(fields); isMap || metadata[key] == nil {
			delete(metadata, key)
		}
	}
	object.Unstructured = &unstructured.Unstructured{Object: root}
	return &draft{Object: object, kind: object.GroupVersionKind(), root: root, metadata: metadata}
}

// label names the object in messages.
func (d *draft) label() manifest.Ref {
	ref := d.Ref()
	ref.Name = cmp.Or(ref.Name, d.GetGenerateName())
	if ref.Kind == "" || ref.Name == "" {
		return manifest.Ref{}
	}
	return ref
}

func (d *draft) failf(at path, format string, args ...any) {
	d.faults = append(d.faults, &manifest.Error{Origin: d.OriginOf(at...), Message: fmt.Sprintf(format, args...)})
}

func (d *draft) warnf(format string, args ...any) {
	d.warnings = append(d.warnings, fmt.Sprintf(format, args...))
}

// edit returns the map at a path, having copied it and all that leads to it. The map must exist.
func (d *draft) edit(at path) fields {
	var value any = d.root
	for i, step := range at {
		if i == 0 && step == "metadata" {
			value = d.metadata
			continue
		}
		next := valueAt(value, step)
		switch shared := next.(type) {
		case fields:
			next = maps.Clone(shared)
		case []any:
			next = slices.Clone(shared)
		}
		switch parent := value.(type) {
		case fields:
			parent[step] = next
		case []any:
			index, _ := strconv.Atoi(step)
			parent[index] = next
		}
		value = next
	}
	return mapAt(value)
}

// remove deletes keys from the map at a path, and copies nothing if none is there.
func (d *draft) remove(at path, keys ...string) {
	shared := mapAt(d.root, at...)
	if !slices.ContainsFunc(keys, func(key string) bool { return has(shared, key) }) {
		return
	}
	own := d.edit(at)
	for _, key := range keys {
		delete(own, key)
	}
}

// path leads to a field, by keys and by indexes in decimal.
type path []string

func (p path) to(steps ...string) path { return slices.Concat(p, steps) }

func (p path) index(i int) path { return p.to(strconv.Itoa(i)) }

// String reads spec.containers[0].env.
func (p path) String() string {
	var text strings.Builder
	for i, step := range p {
		if _, err := strconv.Atoi(step); err == nil {
			text.WriteString("[" + step + "]")
			continue
		}
		if i > 0 {
			text.WriteByte('.')
		}
		text.WriteString(step)
	}
	return text.String()
}

// valueAt, like the functions below it, returns the zero value for a field that is absent or of another type.
func valueAt(value any, steps ...string) any {
	for _, step := range steps {
		switch parent := value.(type) {
		case fields:
			value = parent[step]
		case []any:
			index, err := strconv.Atoi(step)
			if err != nil || index < 0 || index >= len(parent) {
				return nil
			}
			value = parent[index]
		default:
			return nil
		}
	}
	return value
}

func mapAt(value any, steps ...string) fields {
	found, _ := valueAt(value, steps...).(fields)
	return found
}

func listAt(value any, steps ...string) []any {
	found, _ := valueAt(value, steps...).([]any)
	return found
}

func stringAt(value any, steps ...string) string {
	found, _ := valueAt(value, steps...).(string)
	return found
}

// mapsAt returns those entries of a list that are maps.
func mapsAt(value any, steps ...string) []fields {
	var found []fields
	for _, item := range listAt(value, steps...) {
		if entry := mapAt(item); entry != nil {
			found = append(found, entry)
		}
	}
	return found
}

func has(m fields, key string) bool {
	_, present := m[key]
	return present
}

func cloneOrMake(m fields) fields {
	if m == nil {
		return fields{}
	}
	return maps.Clone(m)
}
