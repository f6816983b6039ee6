package sops

import (
	"encoding/json"
	"fmt"

	"go.yaml.in/yaml/v3"

	"github.com/settle/settle/internal/textfile"
	"github.com/settle/settle/internal/yamlsyntax"
)

// Values returns, sorted, all the values of a YAML or JSON file that is secret as a whole, in the forms in which they are masked.
// A file that it cannot read must not be used: a more lenient parser might find values in it, and they would be shown.
func Values(data []byte) ([]string, error) {
	data, err := textfile.Clean(data)
	if err != nil {
		return nil, err
	}
	all := tally{}
	for _, document := range documentsOf(data) {
		all.add(document)
	}
	trees, err := yamlsyntax.Trees(string(data))
	if err != nil && !json.Valid(data) {
		line, message := yamlsyntax.Explain(string(data), err)
		return nil, fmt.Errorf("line %d: %s", line, message)
	}
	for _, tree := range trees {
		all.addNode(tree)
	}
	return all.beyond(nil), nil
}

// addNode finds what decoding a document loses: a date or a number as it is written, and everything if a key is repeated.
func (t tally) addNode(node *yaml.Node) {
	var value any
	if node = yamlsyntax.Resolve(node); node.Kind == yaml.ScalarNode && node.Decode(&value) == nil && value != nil {
		t.addText(node.Value)
		t.add(value)
	}
	for i, child := range node.Content {
		isKey := node.Kind == yaml.MappingNode && i%2 == 0
		// What an alias to a map or a list stands for is found at its anchor.
		if !isKey && (child.Alias == nil || child.Alias.Kind == yaml.ScalarNode) {
			t.addNode(child)
		}
	}
}
