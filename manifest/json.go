package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"math"

	"go.yaml.in/yaml/v3"
	kjson "sigs.k8s.io/json"

	"github.com/settle/settle/internal/yamlsyntax"
)

// looksLikeJSON leaves YAML's flow style, such as {kind: Pod}, to the YAML parser.
func looksLikeJSON(text []byte) bool {
	rest := bytes.TrimLeft(text, "{[ \t\n")
	return bytes.ContainsAny(text[:len(text)-len(rest)], "{[") && bytes.HasPrefix(rest, []byte(`"`))
}

// parseJSON reads one value or a stream of them.
func (p *parser) parseJSON() {
	values, brokenLine, err := splitJSON(p.document)
	if err != nil {
		// YAML takes much that is nearly JSON, such as comments and trailing commas.
		if p.parseYAML() {
			return
		}
		p.faults = nil
	}
	for _, value := range values {
		part := parser{file: p.file, document: value}
		part.readJSON()
		p.objects = append(p.objects, part.objects...)
		p.faults = append(p.faults, part.faults...)
	}
	if err != nil && yamlsyntax.IsTooDeep(err) {
		p.failTooDeep(brokenLine)
	} else if err != nil {
		// The library's message quotes the input.
		p.failf(brokenLine, "invalid JSON; look for a missing or extra comma, quote or bracket, and for a bad escape or a line break within a string")
	}
}

// splitJSON returns the values of a stream up to its first fault, and that fault's line within the stream.
func splitJSON(stream *document) (values []*document, brokenLine int, _ error) {
	// A decoder would copy the value twice, and one List may be the whole file.
	if json.Valid(stream.text) {
		return []*document{stream}, 0, nil
	}
	decoder := json.NewDecoder(bytes.NewReader(stream.text))
	start, line := 0, stream.line
	for {
		var raw json.RawMessage
		err := decoder.Decode(&raw)
		if errors.Is(err, io.EOF) {
			return values, 0, nil
		}
		if err != nil {
			// The offset in a decoder's error is not reliable after its first value.
			end := len(stream.text) - 1
			if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(stream.text[start:], &raw)); ok {
				end = start + max(int(syntax.Offset)-1, 0)
			}
			return values, 1 + countLines(stream.text[:end]), err
		}
		end := int(decoder.InputOffset())
		text := stream.text[end-len(raw) : end]
		line += countLines(stream.text[start:end])
		values = append(values, &document{text: text, line: line - countLines(text)})
		start = end
	}
}

func countLines(text []byte) int { return bytes.Count(text, []byte("\n")) }

// readJSON reads a document that is one value, of sound syntax.
func (p *parser) readJSON() {
	var value any
	repeats, err := kjson.UnmarshalStrict(p.document.text, &value, kjson.DisallowDuplicateFields)
	p.document.text = outlineOfJSON(p.document.text)
	if err != nil {
		p.failf(1, "a number is too large; quote it")
		return
	}
	value, levels := wholeNumbers(value)
	fields, isMap := value.(map[string]any)
	switch {
	case levels > MaxDepth:
		p.failTooDeep(1)
	case len(repeats) > 0:
		p.failRepeatedKeys(p.document.parseTree())
		if len(p.faults) == 0 {
			p.failf(1, "a key is repeated; remove one")
		}
	case isMap && fields["items"] == nil:
		// A single object begins on the first line, so no tree is needed to place it.
		p.collect(value, &yaml.Node{Line: 1}, nil)
	default:
		p.collect(value, p.document.parseTree(), nil)
	}
}

// wholeNumbers makes 1.0 an integer, as it is in YAML and to the server. It also counts the levels of nesting.
func wholeNumbers(value any) (_ any, levels int) {
	var inner int
	switch value := value.(type) {
	case float64:
		if value == math.Trunc(value) && math.Abs(value) < 1<<53 {
			return int64(value), 0
		}
	case map[string]any:
		levels = 1
		for key, item := range value {
			value[key], inner = wholeNumbers(item)
			levels = max(levels, inner+1)
		}
	case []any:
		levels = 1
		for i, item := range value {
			value[i], inner = wholeNumbers(item)
			levels = max(levels, inner+1)
		}
	}
	return value, levels
}
