package manifest

import (
	"encoding/json"
	"errors"
	"io"
	"math"
	"strings"

	kjson "sigs.k8s.io/json"

	"github.com/settle/settle/internal/yamlsyntax"
)

// looksLikeJSON leaves YAML's flow style, such as {kind: Pod}, to the YAML parser.
func looksLikeJSON(text string) bool {
	rest := strings.TrimLeft(text, "{[ \t\n")
	return strings.ContainsAny(text[:len(text)-len(rest)], "{[") && strings.HasPrefix(rest, `"`)
}

// parseJSON reads one value or a stream of them.
func (p *parser) parseJSON() {
	if p.parseJSONValue() {
		return
	}
	values, brokenLine, err := splitJSON(p.document.text)
	if err != nil {
		// YAML takes much that is nearly JSON, such as comments and trailing commas.
		asYAML := parser{file: p.file, document: p.document, expansion: p.expansion}
		if asYAML.parseYAML() {
			p.objects, p.faults = asYAML.objects, asYAML.faults
			return
		}
	}
	for _, value := range values {
		value.line += p.document.line - 1
		part := parser{file: p.file, document: value, expansion: p.expansion}
		if !part.parseJSONValue() {
			part.failf(1, "a number is too large; quote it")
		}
		p.objects, p.faults = append(p.objects, part.objects...), append(p.faults, part.faults...)
	}
	if err != nil && yamlsyntax.IsTooDeep(err) {
		p.failTooDeep(brokenLine)
	} else if err != nil {
		// The library's message quotes the input.
		p.failf(brokenLine, "invalid JSON; look for a missing or extra comma, quote or bracket, and for a bad escape or a line break within a string")
	}
}

// parseJSONValue reports whether the document was one JSON value.
func (p *parser) parseJSONValue() bool {
	var value any
	repeats, err := kjson.UnmarshalStrict([]byte(p.document.text), &value, kjson.DisallowDuplicateFields)
	if err != nil {
		return false
	}
	value, ok := settleNumbers(value, 1)
	switch {
	case !ok:
		p.failTooDeep(1)
	case len(repeats) > 0:
		p.failRepeatedJSONKeys()
	default:
		p.collect(value, jsonPosition{text: p.document.text, first: 1}, nil)
	}
	return true
}

// settleNumbers makes 1.0 an integer, as it is in YAML and to the server. It is not ok past MaxDepth.
func settleNumbers(value any, depth int) (_ any, ok bool) {
	switch value := value.(type) {
	case float64:
		if value == math.Trunc(value) && math.Abs(value) < 1<<53 {
			return int64(value), true
		}
	case map[string]any:
		if depth > MaxDepth {
			return nil, false
		}
		for key, item := range value {
			settled, ok := settleNumbers(item, depth+1)
			if !ok {
				return nil, false
			}
			if _, isFloat := item.(float64); isFloat {
				value[key] = settled
			}
		}
	case []any:
		if depth > MaxDepth {
			return nil, false
		}
		for i, item := range value {
			if value[i], ok = settleNumbers(item, depth+1); !ok {
				return nil, false
			}
		}
	}
	return value, true
}

// splitJSON returns the values of a stream up to its first fault, and that fault's line.
func splitJSON(text string) (values []*document, brokenLine int, _ error) {
	scan := newJSONScanner(text, 1)
	for {
		value, err := scan.value()
		if err == nil {
			values = append(values, &document{text: value.text, line: value.first})
			continue
		}
		if errors.Is(err, io.EOF) {
			return values, 0, nil
		}
		// The offset in a decoder's error is not reliable after its first value.
		start, end := int(scan.InputOffset()), len(text)-1
		var syntax *json.SyntaxError
		if errors.As(json.Unmarshal([]byte(text[start:]), new(json.RawMessage)), &syntax) {
			end = start + max(int(syntax.Offset)-1, 0)
		}
		return values, scan.lineAt(end), err
	}
}

// failRepeatedJSONKeys finds their lines, which the strict decoder does not give.
func (p *parser) failRepeatedJSONKeys() {
	scan := newJSONScanner(p.document.text, 1)
	var walk func()
	walk = func() {
		open, _ := scan.Token()
		if _, nests := open.(json.Delim); !nests {
			return
		}
		lines := map[string]int{}
		for scan.More() {
			if open == json.Delim('{') {
				token, _ := scan.Token()
				key, _ := token.(string)
				line := scan.lineAt(int(scan.InputOffset()))
				if first, repeated := lines[key]; repeated {
					p.failRepeatedKey(key, line, first)
				}
				lines[key] = line
			}
			walk()
		}
		_, _ = scan.Token() // The text has been parsed once, so there are no errors to find.
	}
	walk()
}

// jsonScanner is a decoder that counts lines.
type jsonScanner struct {
	*json.Decoder
	text         string
	offset, line int
	scratch      json.RawMessage
}

func newJSONScanner(text string, line int) *jsonScanner {
	return &jsonScanner{Decoder: json.NewDecoder(strings.NewReader(text)), text: text, line: line}
}

// lineAt must be given offsets in order.
func (s *jsonScanner) lineAt(offset int) int {
	if offset > s.offset {
		s.line += strings.Count(s.text[s.offset:offset], "\n")
		s.offset = offset
	}
	return s.line
}

func (s *jsonScanner) value() (jsonPosition, error) {
	if err := s.Decode(&s.scratch); err != nil {
		return jsonPosition{}, err
	}
	end := int(s.InputOffset())
	start := end - len(s.scratch)
	return jsonPosition{text: s.text[start:end], first: s.lineAt(start)}, nil
}

// jsonPosition is the text of a valid JSON value, and the line on which it begins.
type jsonPosition struct {
	text  string
	first int
}

func (j jsonPosition) line() int { return j.first }

func (j jsonPosition) items() []position {
	scan := newJSONScanner(j.text, j.first)
	if open, _ := scan.Token(); open == json.Delim('{') {
		for key, _ := scan.Token(); key != "items"; key, _ = scan.Token() {
			if _, err := scan.value(); err != nil {
				return nil
			}
		}
		_, _ = scan.Token() // The opening bracket.
	}
	var items []position
	for scan.More() {
		item, err := scan.value()
		if err != nil {
			break
		}
		items = append(items, item)
	}
	return items
}
