package manifest

import (
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// collect finds the objects in a value, which path leads to from the top of the document.
func (p *parser) collect(value any, at position, path []string) {
	switch value := value.(type) {
	case nil:
	case []any:
		p.collectItems(value, at, path)
	case map[string]any:
		if items, ok := listItems(value); ok {
			inheritKind(value, items)
			p.collectItems(items, at, append(slices.Clip(path), "items"))
		} else if len(value) > 0 {
			p.collectObject(value, at, path)
		}
	default:
		p.failf(at.line(), "not a Kubernetes object: expected a map with apiVersion, kind and metadata")
	}
}

func (p *parser) collectItems(items []any, list position, path []string) {
	positions := list.items()
	for i, item := range items {
		at := list
		if len(positions) == len(items) { // Items that were merged in have no position of their own.
			at = positions[i]
		}
		p.collect(item, at, append(slices.Clip(path), strconv.Itoa(i)))
	}
}

// listItems tells a list from a custom resource, such as an AllowList, that is only named like one.
func listItems(fields map[string]any) (items []any, isList bool) {
	kind, _ := fields["kind"].(string)
	if !strings.HasSuffix(kind, "List") {
		return nil, false
	}
	value, present := fields["items"]
	items, isArray := value.([]any)
	switch {
	case value != nil && !isArray:
		return nil, false
	case kind == "List":
		return items, true
	case !isNamed(fields):
		return items, present
	}
	return items, len(items) > 0 && !slices.ContainsFunc(items, func(item any) bool {
		fields, _ := item.(map[string]any)
		return fields["kind"] != strings.TrimSuffix(kind, "List")
	})
}

func isNamed(fields map[string]any) bool {
	metadata, _ := fields["metadata"].(map[string]any)
	return !isEmpty(metadata["name"]) || !isEmpty(metadata["generateName"])
}

func isEmpty(value any) bool { return value == nil || value == "" }

// inheritKind is for lists as the API server sends them, whose items name no kind.
func inheritKind(list map[string]any, items []any) {
	kind, _ := list["kind"].(string)
	if kind = strings.TrimSuffix(kind, "List"); kind == "" {
		return
	}
	for _, item := range items {
		if fields, ok := item.(map[string]any); ok && fields["kind"] == nil && fields["apiVersion"] == nil {
			fields["kind"], fields["apiVersion"] = kind, list["apiVersion"]
		}
	}
}

func (p *parser) collectObject(fields map[string]any, at position, path []string) {
	object := Object{Unstructured: &unstructured.Unstructured{Object: fields}, Origin: p.origin(at.line()), text: place{document: p.document}}
	if len(path) > 0 {
		object.text.path = new(path)
	}
	if faults := identityFaults(object); len(faults) > 0 {
		p.faults = append(p.faults, faults...)
		return
	}
	p.objects = append(p.objects, object)
}
