package manifest

import (
	"strings"

	"go.yaml.in/yaml/v3"
)

// nodeCost is what a node counts for beside its text, so that many small nodes are limited too.
const nodeCost = 64

// affordAliases measures what the aliases stand for before any is expanded.
func (p *parser) affordAliases(tree *yaml.Node) bool {
	if !strings.Contains(p.document.text, "*") {
		return true
	}
	m := aliasMeter{sizes: map[*yaml.Node]int64{}}
	m.measure(tree)
	switch {
	case m.cycle != nil:
		p.failf(m.cycle.Line, "an alias refers to a value that contains it")
	case m.first == nil:
		return true
	case m.expansion > MaxAliasExpansion || p.expansion.Add(m.expansion) > MaxAliasExpansion:
		p.failf(m.first.Line, "the file's aliases expand past the limit of %d MiB; use fewer, or split the file", MaxAliasExpansion>>20)
	default:
		return true
	}
	return false
}

type aliasMeter struct {
	// sizes holds the anchors that are complete. An alias to any other is within it.
	sizes        map[*yaml.Node]int64
	expansion    int64
	first, cycle *yaml.Node
}

func (m *aliasMeter) measure(node *yaml.Node) int64 {
	if node.Kind == yaml.AliasNode {
		size, complete := m.sizes[node.Alias]
		if !complete {
			m.cycle = node
		}
		if m.first == nil {
			m.first = node
		}
		m.expansion += size
		return size
	}
	size := int64(nodeCost + len(node.Value))
	for _, child := range node.Content {
		// The cap keeps the sum from overflowing.
		size = min(size+m.measure(child), MaxAliasExpansion+1)
	}
	if node.Anchor != "" {
		m.sizes[node] = size
	}
	return size
}

func resolveAlias(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}
