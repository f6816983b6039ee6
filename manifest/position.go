package manifest

import (
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/settle/settle/internal/yamlsyntax"
)

// place leads back to an object's text.
type place struct {
	document *document
	// path is empty unless the object was in a list. It is a pointer so that objects stay comparable.
	path *[]string
}

// OriginOf returns the place of a field, such as "spec", "containers", "0", "image". For a field that
// the text lacks it gives the nearest parent, and for an object that [Parse] did not make, its Origin.
// It parses the document again, so it is meant for errors.
func (o Object) OriginOf(path ...string) Origin {
	origin, d := o.Origin, o.text.document
	if d == nil || origin.Line == 0 {
		return origin
	}
	d.reparse.Do(func() { d.tree = d.parseTree() })
	var within []string
	if o.text.path != nil {
		within = *o.text.path
	}
	// The distance keeps the answer right for a caller that has moved the origin.
	origin.Line += lineOf(d.tree, slices.Concat(within, path)) - lineOf(d.tree, within)
	return origin
}

// parseTree is for lines only, and serves JSON too. If YAML cannot read the text, all is placed on the first line.
func (d *document) parseTree() *yaml.Node {
	text := string(endLine(d.text))
	if looksLikeJSON(d.text) {
		// JSON may escape an emoji as a pair such as \ud83d\ude00, which YAML refuses. Any other character will do here.
		text = strings.NewReplacer(`\ud`, `\u0`, `\uD`, `\u0`).Replace(text)
	}
	if trees, _ := yamlsyntax.Trees(text); len(trees) == 1 {
		return trees[0]
	}
	return &yaml.Node{Line: 1}
}

// lineOf follows the path as far as the tree has it.
func lineOf(node *yaml.Node, path []string) int {
	line := node.Line
	for _, step := range path {
		start, value := child(yamlsyntax.Resolve(node), step)
		if value == nil {
			break
		}
		line, node = start.Line, value
	}
	return line
}

// child returns the node at which an entry starts, and its value.
func child(node *yaml.Node, step string) (start, value *yaml.Node) {
	if node.Kind == yaml.SequenceNode {
		if i, err := strconv.Atoi(step); err == nil && 0 <= i && i < len(node.Content) {
			return node.Content[i], node.Content[i]
		}
		return nil, nil
	}
	for i := 0; i < len(node.Content); i += 2 {
		if key, ok := yamlsyntax.Key(node.Content[i]); ok && key == step {
			return node.Content[i], node.Content[i+1]
		}
	}
	return nil, nil
}
