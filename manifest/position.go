package manifest

import (
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/settle/settle/internal/yamlsyntax"
)

// position is where a value stands in its document.
type position interface {
	line() int
	// items returns the positions of an array's entries, or of those under a map's key "items".
	items() []position
}

type yamlPosition struct{ node *yaml.Node }

func (y yamlPosition) line() int { return y.node.Line }

func (y yamlPosition) items() []position {
	list := resolveAlias(y.node)
	if list.Kind == yaml.MappingNode {
		if _, list = child(list, "items"); list == nil {
			return nil
		}
	}
	items := make([]position, len(list.Content))
	for i, item := range list.Content {
		items[i] = yamlPosition{item}
	}
	return items
}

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
	d.reparse.Do(func() {
		if trees, _ := yamlsyntax.Trees(d.text); len(trees) == 1 {
			d.tree = trees[0]
		}
	})
	if d.tree == nil {
		return origin
	}
	var within []string
	if o.text.path != nil {
		within = *o.text.path
	}
	// The distance keeps the answer right for a caller that has moved the origin.
	origin.Line += lineOf(d.tree, slices.Concat(within, path)) - lineOf(d.tree, within)
	return origin
}

func lineOf(node *yaml.Node, path []string) int {
	line := node.Line
	for _, step := range path {
		var start *yaml.Node
		if start, node = child(resolveAlias(node), step); node == nil {
			break
		}
		line = start.Line
	}
	return line
}

// child returns the node at which an entry starts, and its value.
func child(node *yaml.Node, step string) (start, value *yaml.Node) {
	if node.Kind == yaml.SequenceNode {
		if i, err := strconv.Atoi(step); err == nil && 0 <= i && i < len(node.Content) {
			return node.Content[i], resolveAlias(node.Content[i])
		}
		return nil, nil
	}
	for i := 0; i < len(node.Content); i += 2 {
		if key, ok := mapKey(node.Content[i]); ok && key == step {
			return node.Content[i], resolveAlias(node.Content[i+1])
		}
	}
	return nil, nil
}
