package manifest

import (
	"go.yaml.in/yaml/v3"

	"github.com/settle/settle/internal/yamlsyntax"
)

// parseYAML reports whether the syntax was sound.
func (p *parser) parseYAML() bool {
	trees, err := yamlsyntax.Trees(p.document.text)
	if err != nil {
		p.failSyntax(err)
		return false
	}
	for _, tree := range trees {
		p.readTree(tree)
	}
	return true
}

func (p *parser) failSyntax(err error) {
	if line, message := yamlsyntax.Explain(p.document.text, err); yamlsyntax.IsTooDeep(err) {
		p.failTooDeep(line)
	} else {
		p.failf(line, "%s", message)
	}
}

func (p *parser) readTree(tree *yaml.Node) {
	if !p.affordAliases(tree) {
		return
	}
	restoreBareTags(tree, p.document.text)
	before := len(p.faults)
	c := converter{parser: p}
	if value := c.value(tree, 1); len(p.faults) == before {
		p.collect(value, yamlPosition{tree}, nil)
	}
}

// converter makes of a tree what kubectl makes of it.
type converter struct {
	*parser
	// aliased is above 0 within an alias, whose faults were reported at its anchor.
	aliased int
	tooDeep bool
}

func (c *converter) value(node *yaml.Node, depth int) any {
	switch {
	case isLoneTag(node) && c.aliased == 0:
		c.failf(node.Line, "a value that begins with ! is read as a tag, and would be lost; quote it")
		return nil
	case node.Kind == yaml.ScalarNode:
		value, ok := scalar(node)
		if !ok && c.aliased == 0 {
			c.failf(node.Line, "the value has no JSON form, or does not fit its tag; quote it, and remove any tag")
		}
		return value
	case node.Kind == yaml.AliasNode:
		c.aliased++
		defer func() { c.aliased-- }()
		return c.value(node.Alias, depth)
	case depth > MaxDepth:
		if !c.tooDeep {
			c.failTooDeep(node.Line)
		}
		c.tooDeep = true
		return nil
	case node.Kind == yaml.SequenceNode:
		items := make([]any, len(node.Content))
		for i, item := range node.Content {
			items[i] = c.value(item, depth+1)
		}
		return items
	}
	return c.mapping(node, depth)
}

func (c *converter) mapping(node *yaml.Node, depth int) map[string]any {
	fields := make(map[string]any, len(node.Content)/2)
	mayRepeat := false
	for i := 0; i < len(node.Content); i += 2 {
		keyNode, valueNode := node.Content[i], node.Content[i+1]
		if isMergeKey(keyNode) {
			c.merge(fields, valueNode, depth)
			continue
		}
		key, ok := mapKey(keyNode)
		if !ok {
			c.failKey(keyNode)
			continue
		}
		size := len(fields)
		fields[key] = c.value(valueNode, depth+1)
		mayRepeat = mayRepeat || len(fields) == size
	}
	if mayRepeat && c.aliased == 0 {
		c.failRepeatedKeys(node)
	}
	return fields
}

func isMergeKey(node *yaml.Node) bool { return node.Tag == "!!merge" && node.Value == "<<" }

// merge overwrites the keys that stand above it. That is kubectl's way, though not the specification's.
func (c *converter) merge(fields map[string]any, node *yaml.Node, depth int) {
	sources := []*yaml.Node{node}
	if node.Kind == yaml.SequenceNode {
		sources = node.Content
	}
	for i := len(sources) - 1; i >= 0; i-- {
		if resolveAlias(sources[i]).Kind != yaml.MappingNode {
			if c.aliased == 0 {
				c.failf(sources[i].Line, "<< merges only a map or a list of maps")
			}
			continue
		}
		merged, _ := c.value(sources[i], depth).(map[string]any)
		for key, value := range merged {
			fields[key] = value
		}
	}
}

func (c *converter) failKey(node *yaml.Node) {
	switch {
	case c.aliased > 0:
	case node.Kind == yaml.MappingNode && node.Style&yaml.FlowStyle != 0:
		c.failf(node.Line, "%s", yamlsyntax.TemplateHint)
	default:
		c.failf(node.Line, "a key must be a string, a number or a boolean; quote it")
	}
}

// failRepeatedKeys lets a key override one that was merged in.
func (c *converter) failRepeatedKeys(node *yaml.Node) {
	lines := map[string]int{}
	for i := 0; i < len(node.Content); i += 2 {
		keyNode := node.Content[i]
		key, ok := mapKey(keyNode)
		if !ok || isMergeKey(keyNode) {
			continue
		}
		if first, repeated := lines[key]; repeated {
			c.failRepeatedKey(key, keyNode.Line, first)
		}
		lines[key] = keyNode.Line
	}
}

func (p *parser) failRepeatedKey(key string, line, first int) {
	remedy := "remove one"
	if key == "apiVersion" || key == "kind" {
		remedy += `, or put "---" between two objects`
	}
	p.failf(line, "the key %.80q repeats that on line %d; %s", key, p.origin(first).Line, remedy)
}
