package manifest

import (
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/internal/sops"
)

// collect finds the objects in a value, which path leads to from the top of the document.
func (p *parser) collect(value any, tree *yaml.Node, path []string) {
	switch value := value.(type) {
	case nil:
	case []any:
		p.collectItems(value, tree, path)
	case map[string]any:
		if sops.IsEncrypted(value) {
			p.failf(lineOf(tree, path), "%v", sops.ErrEncrypted)
			return
		}
		if isProject(value) {
			p.failf(lineOf(tree, path), "this is a project, not a Kubernetes object; give its file as the only source, and keep it out of folders of manifests")
			return
		}
		if items, ok := listItems(value); ok {
			inheritKind(value, items)
			p.collectItems(items, tree, append(slices.Clip(path), "items"))
		} else if len(value) > 0 {
			p.collectObject(value, tree, path)
		}
	default:
		p.failf(lineOf(tree, path), "not a Kubernetes object: expected a map with apiVersion, kind and metadata")
	}
}

// isProject knows the file of package project.
func isProject(fields map[string]any) bool {
	apiVersion, _ := fields["apiVersion"].(string)
	return fields["kind"] == "Project" && strings.HasPrefix(apiVersion, "settle.dev/")
}

func (p *parser) collectItems(items []any, tree *yaml.Node, path []string) {
	for i, item := range items {
		p.collect(item, tree, append(slices.Clip(path), strconv.Itoa(i)))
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
	kind = strings.TrimSuffix(kind, "List")
	if kind == "" {
		return
	}
	for _, item := range items {
		if fields, ok := item.(map[string]any); ok && fields["kind"] == nil && fields["apiVersion"] == nil {
			fields["kind"], fields["apiVersion"] = kind, list["apiVersion"]
		}
	}
}

func (p *parser) collectObject(fields map[string]any, tree *yaml.Node, path []string) {
	object := Object{
		Unstructured: &unstructured.Unstructured{Object: fields},
		Origin:       p.origin(lineOf(tree, path)),
		text:         place{document: p.document},
	}
	if len(path) > 0 {
		object.text.path = new(path)
	}
	if faults := identityFaults(object); len(faults) > 0 {
		p.faults = append(p.faults, faults...)
		return
	}
	p.objects = append(p.objects, object)
}
