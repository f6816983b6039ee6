package cel

import (
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/settle/settle/internal/text"
	"github.com/settle/settle/internal/textfile"
	"github.com/settle/settle/internal/yamlsyntax"
	"github.com/settle/settle/manifest"
)

const (
	maxFileSize = 1 << 20
	maxRules    = 1000
)

// located is a YAML node that knows its file.
type located struct {
	*yaml.Node
	file *sourceFile
}

type sourceFile struct {
	name  string
	lines []string
}

// startsWithBang looks at the text, because YAML takes the "!" of "! has(x)" for a tag and leaves no trace of it.
func (n located) startsWithBang() bool {
	if n.Line < 1 || n.Line > len(n.file.lines) {
		return false
	}
	column := 0
	for _, r := range n.file.lines[n.Line-1] {
		if column++; column == n.Column {
			return r == '!'
		}
	}
	return false
}

func (n located) errorf(format string, args ...any) error {
	return &manifest.Error{Origin: manifest.Origin{File: n.file.name, Line: n.Line}, Message: text.Line(fmt.Sprintf(format, args...))}
}

// at returns the nth child, following an alias.
func (n located) at(i int) located {
	child := n.Content[i]
	if child.Kind == yaml.AliasNode {
		child = child.Alias
	}
	return located{child, n.file}
}

func (n located) field(key string) (located, bool) {
	for i := 0; n.Kind == yaml.MappingNode && i < len(n.Content); i += 2 {
		if n.at(i).Value == key {
			return n.at(i + 1), true
		}
	}
	return n, false
}

// parseFile returns the rules of all the documents in a file, still as YAML.
func parseFile(name string, data []byte) ([]located, error) {
	file := &sourceFile{name: name}
	whole := located{new(yaml.Node), file}
	if len(data) > maxFileSize {
		return nil, whole.errorf("a rule file may be at most 1 MiB")
	}
	data, err := textfile.ToUTF8(data)
	if err != nil {
		return nil, whole.errorf("%v", err)
	}
	file.lines = strings.Split(string(data), "\n")
	documents, err := yamlsyntax.Trees(string(data))
	if err != nil {
		line, message := yamlsyntax.Explain(string(data), err)
		return nil, located{&yaml.Node{Line: line}, file}.errorf(`%s (an expression that starts with a quote or "!" must be quoted)`, message)
	}
	var entries []located
	for _, document := range documents {
		list := ruleList(located{document, file})
		if list.Tag == "!!null" {
			continue
		}
		if list.Kind != yaml.SequenceNode {
			return nil, list.errorf(`expected a list of rules, each starting "- apiVersion:", alone or under healthCheckExprs`)
		}
		for i := range list.Content {
			entries = append(entries, list.at(i))
		}
	}
	switch {
	case len(entries) == 0:
		return nil, whole.errorf("there are no rules in the file")
	case len(entries) > maxRules:
		return nil, whole.errorf("a rule file may hold at most %d rules", maxRules)
	}
	return entries, nil
}

func ruleList(document located) located {
	holder, _ := document.field("spec")
	if list, found := holder.field("healthCheckExprs"); found {
		return list
	}
	return document
}
