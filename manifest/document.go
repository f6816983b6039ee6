package manifest

import (
	"bytes"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/settle/settle/internal/textfile"
)

// document is a part of a file that can be parsed by itself, so that a fault in one hides no other.
type document struct {
	// text is part of the caller's data until the document has been read, and then an outline of its own.
	text []byte
	// line is the line of the file on which the text begins.
	line int

	// The tree is built again when an error needs the line of a field, as keeping it would triple the memory in use.
	reparse sync.Once
	tree    *yaml.Node
}

// splitDocuments cuts at YAML's markers, which no value can hold at the start of a line.
// It leaves out documents of nothing but comments and directives.
func splitDocuments(text []byte) []*document {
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
	for line := range bytes.Lines(text) {
		number++
		end := offset + len(line)
		rest, isMarker := cutMarker(line)
		if isMarker {
			finish(offset)
		}
		if !hasContent && !isBlank(rest) && !bytes.HasPrefix(rest, []byte("%YAML")) {
			start = end - len(rest)
			startLine = number
			hasContent = true
		}
		offset = end
	}
	finish(len(text))
	return documents
}

func cutMarker(line []byte) (rest []byte, found bool) {
	if !bytes.HasPrefix(line, []byte("---")) && !bytes.HasPrefix(line, []byte("...")) {
		return line, false
	}
	// YAML wants a space before a comment; kubectl does not.
	if len(line) == 3 || strings.IndexByte(" \t\n#", line[3]) >= 0 {
		return bytes.TrimLeft(line[3:], " \t"), true
	}
	return line, false
}

func isBlank(line []byte) bool {
	line = bytes.TrimLeft(line, " \t\n")
	return len(line) == 0 || line[0] == '#'
}

func unixLines(text []byte) []byte {
	if !bytes.Contains(text, []byte("\r")) {
		return text
	}
	return bytes.ReplaceAll(textfile.UnixLines(text), []byte("\r"), []byte("\n"))
}

// endLine ends the last line, as kubectl does: a block of text at the end of a file gets its line break.
func endLine(text []byte) []byte {
	if bytes.HasSuffix(text, []byte("\n")) {
		return text
	}
	return append(slices.Clip(text), '\n')
}
