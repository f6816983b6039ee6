package manifest

import (
	"bytes"
	"slices"

	"go.yaml.in/yaml/v3"
)

const (
	// longValue is the length in bytes from which a string is left out of an outline. YAML allows no key this long on one line.
	longValue = 1 << 10
	// nodeSize is about what one node of a tree takes, in bytes.
	nodeSize = 256
)

// keepOutline keeps what [Object.OriginOf] needs, and lets go of the caller's data. That is the text or, for a document
// that is mostly long values, its tree without them: 30 MB of ConfigMaps would otherwise be held twice.
func (d *document) keepOutline(tree *yaml.Node) {
	if len(d.text) < longValue || dropLongValues(tree) > len(d.text) {
		d.text = bytes.Clone(d.text)
		return
	}
	d.reparse.Do(func() { d.tree = tree })
	d.text = nil
}

// dropLongValues returns the size of what is left.
func dropLongValues(node *yaml.Node) int {
	if node.Tag == "!!str" && len(node.Value) > longValue {
		node.Value = ""
	}
	size := nodeSize + len(node.Value)
	for _, child := range node.Content {
		size += dropLongValues(child)
	}
	return size
}

// outlineOfJSON returns a copy of sound JSON whose long strings are empty. No string has a line break, so all stays on its line.
func outlineOfJSON(text []byte) []byte {
	var pieces [][]byte
	kept, opening := 0, -1
	for i := 0; i < len(text); i++ {
		switch {
		case text[i] == '\\':
			i++
		case text[i] != '"':
		case opening < 0:
			opening = i
		default:
			if i-opening > longValue {
				pieces = append(pieces, text[kept:opening+1])
				kept = i
			}
			opening = -1
		}
	}
	return slices.Concat(append(pieces, text[kept:])...)
}
