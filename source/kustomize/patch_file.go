package kustomize

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"
	kubeyaml "sigs.k8s.io/yaml"

	"github.com/settle/settle/internal/download"
	"github.com/settle/settle/internal/fault"
	"github.com/settle/settle/internal/textfile"
	"github.com/settle/settle/internal/yamlsyntax"
	"github.com/settle/settle/manifest"
	"github.com/settle/settle/source"
)

// patch is one strategic-merge patch, or one list of JSON 6902 operations.
type patch struct {
	origin manifest.Origin
	// target is nil for a strategic-merge patch that names its own object.
	target     *types.Selector
	merge      *resource.Resource
	operations jsonpatch.Patch
}

// patchReader turns files into patches.
type patchReader struct {
	read    func(ctx context.Context, name string) ([]byte, error)
	target  source.Target
	patches []patch
}

// patchText is a file of patches, or the text of an entry's patch field.
type patchText struct {
	name string
	text string
	// linesAbove is the number of the file's lines that come before the text.
	linesAbove int
}

func (t patchText) origin(line int) manifest.Origin {
	return manifest.Origin{File: download.Shown(t.name), Line: t.linesAbove + line}
}

func (t patchText) errorf(line int, format string, args ...any) error {
	return &manifest.Error{Origin: t.origin(line), Message: fmt.Sprintf(format, args...)}
}

// documents returns those that are not empty, with their aliases expanded.
func (t patchText) documents() ([]*yaml.Node, error) {
	trees, err := yamlsyntax.Trees(t.text)
	if err != nil {
		line, message := yamlsyntax.Explain(t.text, err)
		return nil, t.errorf(line, "%s", message)
	}
	if err := new(aliasCheck).text(t.text); err != nil {
		return nil, t.errorf(1, "%v", err)
	}
	for _, tree := range trees {
		if deep := yamlsyntax.Measure(tree, maxAliasExpansion, manifest.MaxDepth).TooDeep; deep != nil {
			return nil, t.errorf(deep.Line, "nested deeper than the limit of %d levels", manifest.MaxDepth)
		}
		if repeats := yamlsyntax.Repeats(tree); len(repeats) > 0 {
			return nil, t.errorf(repeats[0].Line, `the key %.80q is repeated; remove one, or put "---" between two patches`, repeats[0].Key)
		}
		if kyaml.NewRNode(tree).DeAnchor() != nil {
			return nil, t.errorf(tree.Line, "<< merges only a map or a list of maps")
		}
	}
	return slices.DeleteFunc(trees, func(tree *yaml.Node) bool { return tree.Tag == kyaml.NodeTagNull }), nil
}

func (r *patchReader) load(ctx context.Context, name string) (patchText, error) {
	data, err := r.read(ctx, name)
	if err != nil && (!r.target.AllowEmpty || !errors.Is(err, textfile.ErrEmptyPipe)) {
		return patchText{}, err
	}
	if data, err = r.target.Decrypt(ctx, download.Shown(name), data); err != nil {
		return patchText{}, err
	}
	data, err = textfile.Clean(data)
	return patchText{name: name, text: string(data)}, download.PathError(download.Shown(name), err)
}

func (r *patchReader) addFiles(ctx context.Context, names []string) error {
	var faults []error
	for _, name := range names {
		faults = append(faults, r.addFile(ctx, name))
	}
	return errors.Join(faults...)
}

func (r *patchReader) addFile(ctx context.Context, name string) error {
	if name == "" {
		return errors.New("a file of patches has an empty name")
	}
	file, err := r.load(ctx, name)
	if err != nil {
		return err
	}
	documents, err := file.documents()
	if err != nil {
		return err
	}
	if len(documents) == 0 && !r.target.AllowEmpty {
		// A failed export leaves such a file, and the run would undo its patches.
		return file.errorf(0, `the file holds no patch; if that is meant, write "patches: []" in it`)
	}
	var faults []error
	for _, document := range documents {
		entries, isEntries, err := entriesOf(file, document)
		if !isEntries {
			err = r.addMerge(file, document, patchEntry{})
		}
		faults = append(faults, err)
		for _, entry := range entries {
			faults = append(faults, r.addEntry(ctx, file, entry))
		}
	}
	return fault.JoinSome(slices.DeleteFunc(faults, func(err error) bool { return err == nil }))
}

func (r *patchReader) addEntry(ctx context.Context, file patchText, node *yaml.Node) error {
	entry, err := parseEntry(file, node)
	if err != nil {
		return err
	}
	body, err := r.bodyOf(ctx, file, node, entry)
	if err != nil {
		return err
	}
	documents, err := body.documents()
	switch {
	case err != nil:
		return err
	case len(documents) == 0:
		return file.errorf(node.Line, "the patch is empty")
	case len(documents) > 1 && entry.Target != nil:
		return file.errorf(node.Line, "an entry with a target takes one document, and this has %d; give each its own entry", len(documents))
	case documents[0].Kind == yaml.SequenceNode:
		return r.addOperations(body, documents[0], entry)
	}
	var faults []error
	for _, document := range documents {
		faults = append(faults, r.addMerge(body, document, entry))
	}
	return errors.Join(faults...)
}

// bodyOf returns an entry's patch. A path starts at the folder of the file that names it.
func (r *patchReader) bodyOf(ctx context.Context, file patchText, node *yaml.Node, entry patchEntry) (patchText, error) {
	path := entry.Path
	switch {
	case path == "":
		inline := yamlsyntax.Field(node, "patch")
		body := patchText{name: file.name, text: strings.TrimRight(entry.Patch.Patch, " \n"), linesAbove: inline.Line}
		if inline.Style&(yaml.LiteralStyle|yaml.FoldedStyle) == 0 {
			body.linesAbove--
		}
		return body, nil
	case download.IsURL(path):
	case download.IsURL(file.name):
		return patchText{}, file.errorf(node.Line, "a file from a URL cannot name a local path; use patch, or a URL")
	default:
		path = textfile.PathFrom(filepath.Dir(file.name), path)
	}
	body, err := r.load(ctx, path)
	if err != nil {
		return body, fmt.Errorf("%s: %w", entry.origin, err)
	}
	return body, nil
}

func (r *patchReader) addOperations(body patchText, list *yaml.Node, entry patchEntry) error {
	if entry.Target == nil {
		return &manifest.Error{Origin: entry.origin, Message: "a JSON patch needs a target, such as {kind: Deployment, name: web}"}
	}
	for _, item := range list.Content {
		op := yamlsyntax.Field(item, "op").Value
		needed, known := operationKeys[op]
		if !known {
			return body.errorf(item.Line, "each item of a JSON patch needs an op: add, remove, replace, move, copy or test")
		}
		for _, key := range needed {
			if yamlsyntax.Field(item, key).Kind == 0 {
				return body.errorf(item.Line, "the operation %s needs a %s", op, key)
			}
		}
	}
	// As in kustomize, operations are read as YAML 1.1, and a strategic-merge patch as YAML 1.2.
	var operations jsonpatch.Patch
	data, err := kubeyaml.YAMLToJSON([]byte(body.text))
	if err == nil {
		operations, err = jsonpatch.DecodePatch(data)
	}
	if err != nil {
		return body.errorf(list.Line, "a key or value of the JSON patch has no JSON form; quote it")
	}
	r.patches = append(r.patches, patch{origin: entry.origin, target: entry.Target, operations: operations})
	return nil
}

// operationKeys has the keys that each operation of JSON 6902 needs.
var operationKeys = map[string][]string{
	"add":     {"path", "value"},
	"remove":  {"path"},
	"replace": {"path", "value"},
	"move":    {"path", "from"},
	"copy":    {"path", "from"},
	"test":    {"path"},
}

func (r *patchReader) addMerge(body patchText, document *yaml.Node, entry patchEntry) error {
	kind := yamlsyntax.Field(document, "kind").Value
	if items := yamlsyntax.Field(document, "items"); strings.HasSuffix(kind, "List") && items.Kind == yaml.SequenceNode {
		var faults []error
		for _, item := range items.Content {
			faults = append(faults, r.addMerge(body, item, entry))
		}
		return errors.Join(faults...)
	}
	if document.Kind != yaml.MappingNode || kind == "" || yamlsyntax.Field(yamlsyntax.Field(document, "metadata"), "name").Value == "" {
		return body.errorf(document.Line, "a strategic-merge patch needs apiVersion, kind and metadata.name; under a target, any name will do")
	}
	// The copy undoes the sharing of nodes between an anchor and its aliases.
	p := patch{origin: body.origin(document.Line), target: entry.Target, merge: &resource.Resource{RNode: *kyaml.NewRNode(document).Copy()}}
	if entry.Target != nil {
		p.origin = entry.origin
	}
	if entry.Options != nil && entry.Options.AllowNameChange {
		p.merge.AllowNameChange()
	}
	if entry.Options != nil && entry.Options.AllowKindChange {
		p.merge.AllowKindChange()
	}
	r.patches = append(r.patches, p)
	return nil
}
