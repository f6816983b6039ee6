package manifest

import (
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/settle/settle/internal/yamlsyntax"
)

// Setting up the YAML parser costs about as much as parsing a small document, so small ones share a parser.
const (
	smallDocument = 1 << 10
	batchSize     = 32
)

// batch groups neighbours that can share a parser, and leaves every other document alone.
func batch(parsers []parser) [][]parser {
	var batches [][]parser
	for len(parsers) > 0 {
		size := 0
		for size < min(len(parsers), batchSize) && canShareParser(parsers[size].document.text) {
			size++
		}
		size = max(size, 1)
		batches, parsers = append(batches, parsers[:size]), parsers[size:]
	}
	return batches
}

// canShareParser rules out what could reach into the next document: anchors, directives and Unicode's line breaks.
func canShareParser(text string) bool {
	return len(text) <= smallDocument && !looksLikeJSON(text) &&
		!strings.ContainsFunc(text, func(r rune) bool { return r == '&' || r == '%' || r > unicode.MaxASCII })
}

func parseBatch(parsers []parser) {
	if len(parsers) > 1 && parseTogether(parsers) {
		return
	}
	for i := range parsers {
		parsers[i].parse()
	}
}

// parseTogether does nothing if any document is malformed.
func parseTogether(parsers []parser) (done bool) {
	var stream strings.Builder
	for _, p := range parsers {
		stream.WriteString("---\n")
		stream.WriteString(p.document.text)
	}
	trees, err := yamlsyntax.Trees(stream.String())
	if err != nil || len(trees) != len(parsers) {
		return false
	}
	linesAbove := 1
	for i, tree := range trees {
		moveUp(tree, linesAbove)
		parsers[i].readTree(tree)
		linesAbove += strings.Count(parsers[i].document.text, "\n") + 1
	}
	return true
}

func moveUp(node *yaml.Node, lines int) {
	node.Line -= lines
	for _, child := range node.Content {
		moveUp(child, lines)
	}
}
