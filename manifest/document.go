package manifest

import (
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
)

// document is a part of a file that can be parsed by itself, so that a fault in one hides no other.
type document struct {
	text string
	// line is the line of the file on which the text begins.
	line int

	// The tree is built again when an error needs the line of a field, as keeping it would triple the memory in use.
	reparse sync.Once
	tree    *yaml.Node
}

// splitDocuments cuts at YAML's markers, which no value can hold at the start of a line.
// It leaves out documents of nothing but comments and directives.
func splitDocuments(text string) []*document {
	var documents []*document
	start, startLine := 0, 1
	hasContent := false
	finish := func(end int) {
		if hasContent {
			documents = append(documents, &document{text: text[start:end], line: startLine})
		}
		hasContent = false
	}
	offset, number := 0, 0
	for line := range strings.Lines(text) {
		number++
		end := offset + len(line)
		rest, isMarker := cutMarker(line)
		if isMarker {
			finish(offset)
		}
		if !hasContent && !isBlank(rest) && !strings.HasPrefix(rest, "%YAML") {
			start = end - len(rest)
			startLine = number
			hasContent = true
		}
		offset = end
	}
	finish(len(text))
	return documents
}

func cutMarker(line string) (rest string, found bool) {
	if !strings.HasPrefix(line, "---") && !strings.HasPrefix(line, "...") {
		return line, false
	}
	// YAML wants a space before a comment; kubectl does not.
	if len(line) == 3 || strings.IndexByte(" \t\n#", line[3]) >= 0 {
		return strings.TrimLeft(line[3:], " \t"), true
	}
	return line, false
}

func isBlank(line string) bool {
	line = strings.TrimLeft(line, " \t\n")
	return line == "" || line[0] == '#'
}

// unixLines also ends the last line, as kubectl does: a block of text at the end of a file gets its line break.
func unixLines(text string) string {
	if strings.Contains(text, "\r") {
		text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	}
	if !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	return text
}
