package yamlsyntax

import (
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	kjson "sigs.k8s.io/json"
	kubeyaml "sigs.k8s.io/yaml"
)

// Value returns what kubectl reads from one document. Its error quotes the input, so it must not be shown.
func Value(text []byte) (any, error) {
	data, err := kubeyaml.YAMLToJSON(text)
	if err != nil {
		return nil, err
	}
	var value any
	err = kjson.UnmarshalCaseSensitivePreserveInts(data, &value)
	return value, err
}

// spelling returns a scalar as YAML that can stand by itself.
func spelling(node *yaml.Node) string {
	if node.Style&yaml.TaggedStyle != 0 {
		return node.Tag + " " + strconv.QuoteToASCII(node.Value)
	}
	return node.Value
}

// oldBooleans are strings in the trees, which follow YAML 1.2. kubectl follows 1.1.
var oldBooleans = strings.Fields("y Y yes Yes YES on On ON n N no No NO off Off OFF")

// Key returns a map's key as kubectl reads it: on is "true", and 0x10 is "16". It is not ok if JSON cannot have it.
func Key(node *yaml.Node) (key string, ok bool) {
	node = Resolve(node)
	if node.Kind != yaml.ScalarNode {
		return "", false
	}
	if isPlainlyText(node) {
		return node.Value, true
	}
	value, _ := Value([]byte("? " + spelling(node)))
	fields, _ := value.(map[string]any)
	for key := range fields {
		return key, true
	}
	return "", false
}

// Scalar returns a single value as kubectl and Helm read it. It is not ok if JSON cannot have it.
func Scalar(node *yaml.Node) (value any, ok bool) {
	if isPlainlyText(node) {
		return node.Value, true
	}
	// Starting a parser for each number would be slow.
	if number, err := strconv.ParseInt(node.Value, 10, 64); err == nil && node.Tag == "!!int" && strconv.FormatInt(number, 10) == node.Value {
		return number, true
	}
	value, err := Value([]byte("value: " + spelling(node)))
	fields, _ := value.(map[string]any)
	return fields["value"], err == nil
}

func isPlainlyText(node *yaml.Node) bool {
	mayBeBoolean := node.Style == 0 && slices.Contains(oldBooleans, node.Value)
	return node.Tag == "!!str" && !mayBeBoolean
}

// Resolve returns what an alias stands for, and any other node as it is.
func Resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// Field returns the value of a key as it is written in a map, or else a zero node.
func Field(mapping *yaml.Node, key string) *yaml.Node {
	for entry := range slices.Chunk(mapping.Content, 2) {
		if entry[0].Value == key {
			return entry[1]
		}
	}
	return &yaml.Node{}
}

// Repeat is a key that stands in one map more than once.
type Repeat struct {
	Key string
	// Path reads ".spec.ports[0].name".
	Path           string
	Line, Previous int
}

// Repeats finds the repeated keys of a tree. A key that overrides one that was merged in is not among them.
func Repeats(node *yaml.Node) []Repeat {
	var repeats []Repeat
	if node.Kind == yaml.SequenceNode {
		for i, item := range node.Content {
			for _, repeat := range Repeats(item) {
				repeat.Path = "[" + strconv.Itoa(i) + "]" + repeat.Path
				repeats = append(repeats, repeat)
			}
		}
		return repeats
	}
	lines := map[string]int{}
	for entry := range slices.Chunk(node.Content, 2) {
		key, ok := Key(entry[0])
		if previous, seen := lines[key]; ok && seen {
			repeats = append(repeats, Repeat{Key: key, Path: "." + key, Line: entry[0].Line, Previous: previous})
		}
		if ok {
			lines[key] = entry[0].Line
		}
		for _, repeat := range Repeats(entry[1]) {
			repeat.Path = "." + key + repeat.Path
			repeats = append(repeats, repeat)
		}
	}
	return repeats
}
