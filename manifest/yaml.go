package manifest

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/settle/settle/internal/yamlsyntax"
)

// parseYAML reports whether the syntax was sound. The values come from kubectl's library, which knows no lines.
// So the document is also parsed as a tree, to place faults and to find what that library would lose silently.
func (p *parser) parseYAML() bool {
	text := endLine(p.document.text)
	trees, err := yamlsyntax.Trees(string(text))
	if err != nil {
		line, message := yamlsyntax.Explain(string(text), err)
		if yamlsyntax.IsTooDeep(err) {
			p.failTooDeep(line)
		} else {
			p.failf(line, "%s", message)
		}
		return false
	}
	switch {
	case len(trees) > 1:
		p.failf(1, `a "---" follows one of Unicode's line breaks; put it on a line of its own`)
	case len(trees) == 1 && p.checkLimits(trees[0]):
		p.readYAML(text, trees[0])
	}
	return true
}

func (p *parser) readYAML(text []byte, tree *yaml.Node) {
	p.failLoneTags(tree)
	p.failRepeatedKeys(tree)
	// This comes first, as one List may be the whole file, and its long values would be held once more while they are read.
	p.document.keepOutline(tree)
	value, err := yamlsyntax.Value(text)
	if err != nil {
		p.failUnreadable(tree)
	}
	switch {
	case len(p.faults) > 0:
	case err != nil:
		// No one value is at fault. The library also refuses a document that is almost all aliases.
		p.failf(tree.Line, "kubectl could not read this document either; use fewer aliases, and no tags")
	default:
		p.collect(value, tree, nil)
	}
}

// failLoneTags finds values such as !Passw0rd, of which kubectl silently makes an empty string.
func (p *parser) failLoneTags(node *yaml.Node) {
	isOnlyATag := node.Kind == yaml.ScalarNode && node.Style == yaml.TaggedStyle && node.Value == ""
	if isOnlyATag && node.Tag != "!!str" && node.Tag != "!!null" {
		p.failf(node.Line, "a value that begins with ! is read as a tag, and would be lost; quote it")
	}
	for _, child := range node.Content {
		p.failLoneTags(child)
	}
}

func (p *parser) failRepeatedKeys(tree *yaml.Node) {
	for _, repeat := range yamlsyntax.Repeats(tree) {
		remedy := "remove one"
		if repeat.Key == "apiVersion" || repeat.Key == "kind" {
			remedy += `, or put "---" between two objects`
		}
		p.failf(repeat.Line, "the key %.80q repeats that on line %d; %s", repeat.Key, p.origin(repeat.Previous).Line, remedy)
	}
}

// failUnreadable finds the keys and values for which kubectl's library refused the document.
func (p *parser) failUnreadable(node *yaml.Node) {
	switch node.Kind {
	case yaml.ScalarNode:
		if _, ok := yamlsyntax.Scalar(node); !ok {
			p.failf(node.Line, "the value has no JSON form, or does not fit its tag; quote it, and remove any tag")
		}
	case yaml.SequenceNode:
		for _, item := range node.Content {
			p.failUnreadable(item)
		}
	case yaml.MappingNode:
		for entry := range slices.Chunk(node.Content, 2) {
			p.failBadKey(entry[0], entry[1])
			p.failUnreadable(entry[1])
		}
	}
}

func (p *parser) failBadKey(key, value *yaml.Node) {
	_, isSound := yamlsyntax.Key(key)
	switch {
	case isSound:
	case key.Tag == "!!merge":
		merged := []*yaml.Node{value}
		if value.Kind == yaml.SequenceNode {
			merged = value.Content
		}
		for _, node := range merged {
			if yamlsyntax.Resolve(node).Kind != yaml.MappingNode {
				p.failf(node.Line, "<< merges only a map or a list of maps")
			}
		}
	case key.Kind == yaml.MappingNode && key.Style&yaml.FlowStyle != 0:
		p.failf(key.Line, "%s", yamlsyntax.TemplateHint)
	default:
		p.failf(key.Line, "a key must be a string, a number or a boolean; quote it")
	}
}
