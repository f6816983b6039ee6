package manifest

import (
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	kjson "sigs.k8s.io/json"
	kubeyaml "sigs.k8s.io/yaml"
)

// scalar returns what kubectl reads. The parser that knows lines follows YAML 1.2 and kubectl's follows 1.1,
// so only the plain cases are decided here, and the rest are put to kubectl's library.
func scalar(node *yaml.Node) (value any, ok bool) {
	if value, ok := commonScalar(node); ok {
		return value, true
	}
	fields, ok := askKubectl("value: " + spelling(node))
	return fields["value"], ok
}

func commonScalar(node *yaml.Node) (value any, ok bool) {
	if node.Style&yaml.TaggedStyle != 0 {
		switch node.Tag {
		case "!!null", "!!bool", "!!int", "!!float", "!!binary", "!!timestamp":
			return nil, false
		}
		return node.Value, true
	}
	if node.Style != 0 {
		return node.Value, true
	}
	switch node.Value {
	case "y", "Y", "yes", "Yes", "YES", "on", "On", "ON", "true", "True", "TRUE":
		return true, true
	case "n", "N", "no", "No", "NO", "off", "Off", "OFF", "false", "False", "FALSE":
		return false, true
	}
	switch node.Tag {
	case "!!null":
		return nil, true
	case "!!int":
		number, err := strconv.ParseInt(node.Value, 0, 64)
		return number, err == nil
	case "!!float":
		return nil, false
	}
	return node.Value, true
}

// isLoneTag finds a value such as !Passw0rd, of which kubectl silently makes an empty string.
func isLoneTag(node *yaml.Node) bool {
	return node.Kind == yaml.ScalarNode && node.Style == yaml.TaggedStyle && node.Value == "" && node.Tag != "!!str" && node.Tag != "!!null"
}

// mapKey returns the key as JSON has it: on is "true", and 0x10 is "16".
func mapKey(node *yaml.Node) (key string, ok bool) {
	if node = resolveAlias(node); node.Kind != yaml.ScalarNode {
		return "", false
	}
	if value, ok := commonScalar(node); ok {
		switch value := value.(type) {
		case string:
			return value, true
		case bool:
			return strconv.FormatBool(value), true
		case int64:
			return strconv.FormatInt(value, 10), true
		}
		return "", false
	}
	fields, _ := askKubectl("? " + spelling(node))
	for key := range fields {
		return key, true
	}
	return "", false
}

func spelling(node *yaml.Node) string {
	if node.Style&yaml.TaggedStyle != 0 {
		return node.Tag + " " + strconv.QuoteToASCII(node.Value)
	}
	return node.Value
}

// askKubectl drops the library's errors, which quote the value.
func askKubectl(text string) (fields map[string]any, ok bool) {
	data, err := kubeyaml.YAMLToJSON([]byte(text))
	ok = err == nil && kjson.UnmarshalCaseSensitivePreserveInts(data, &fields) == nil
	return fields, ok
}

// restoreBareTags finds the tag "!", which makes a string of "! 12". The parser leaves no trace of it but the node's column.
func restoreBareTags(tree *yaml.Node, text string) {
	if !strings.Contains(text, "! ") {
		return
	}
	tagged := map[[2]int]bool{}
	for number, line := range strings.Split(text, "\n") {
		column := 0
		for offset := range line {
			if column++; strings.HasPrefix(skipAnchor(line[offset:]), "! ") {
				tagged[[2]int{number + 1, column}] = true
			}
		}
	}
	var walk func(*yaml.Node)
	walk = func(node *yaml.Node) {
		if node.Kind == yaml.ScalarNode && node.Style == 0 && tagged[[2]int{node.Line, node.Column}] {
			node.Style = yaml.DoubleQuotedStyle
		}
		for _, child := range node.Content {
			walk(child)
		}
	}
	walk(tree)
}

func skipAnchor(text string) string {
	if name, found := strings.CutPrefix(text, "&"); found {
		return strings.TrimLeft(strings.TrimLeftFunc(name, func(r rune) bool { return r != ' ' && r != '&' }), " ")
	}
	return text
}
