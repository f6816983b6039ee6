package cel

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	celgo "cel.dev/cel-go/cel"
	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/settle/settle/status"
)

// entry is one item of a rule file.
type entry struct {
	group string
	// kinds is empty for a rule that covers the group.
	kinds []string
	rule  rule
}

func compileFile(name string, data []byte) (map[schema.GroupKind]rule, error) {
	nodes, err := parseFile(name, data)
	if err != nil {
		return nil, err
	}
	rules, lines := map[schema.GroupKind]rule{}, map[string]int{}
	var faults []error
	for _, node := range nodes {
		e, err := readEntry(node)
		if err != nil {
			faults = append(faults, err)
			continue
		}
		if len(e.kinds) == 0 {
			e.kinds = []string{""}
		}
		for _, name := range e.kinds {
			kind := schema.GroupKind{Group: e.group, Kind: name}
			key := strings.ToLower(kind.String())
			if line, taken := lines[key]; taken {
				faults = append(faults, node.errorf("line %d has a rule for %s already; versions share one rule", line, strings.TrimPrefix(kind.String(), ".")))
			}
			rules[kind], lines[key] = e.rule, node.Line
		}
	}
	return rules, errors.Join(faults...)
}

func readEntry(node located) (entry, error) {
	e := entry{rule: rule{failureClass: status.Certain}}
	if node.Kind != yaml.MappingNode {
		return e, node.errorf("a rule must be a map with the keys apiVersion, kind and current")
	}
	var seen []string
	for i := 0; i < len(node.Content); i += 2 {
		key := node.at(i)
		if slices.Contains(seen, key.Value) {
			return e, key.errorf("the key %s is given twice", key.Value)
		}
		seen = append(seen, key.Value)
		if err := e.set(key, node.at(i+1)); err != nil {
			return e, err
		}
	}
	switch r := e.rule; {
	case !slices.Contains(seen, "apiVersion"):
		return e, node.errorf("the rule needs an apiVersion, such as example.com/v1")
	case r.current == nil && r.failed == nil && r.inProgress == nil && r.suspended == nil && r.needs == nil && r.owns == nil:
		return e, node.errorf("the rule needs an expression: current, failed, inProgress or suspended; or else needs or owns")
	}
	return e, nil
}

func (e *entry) set(key, value located) (err error) {
	if key.Value == "kinds" {
		return e.addKinds(value)
	}
	if key.Value == "owns" {
		e.rule.owns, err = readOwnedKinds(value)
		return err
	}
	source := value.Value
	switch {
	case value.startsWithBang():
		return value.errorf(`%s starts with "!", so it must be quoted`, key.Value)
	case value.Tag == "!!null":
		source = ""
	case value.Kind != yaml.ScalarNode:
		return value.errorf("%s must be a string; put it in quotes", key.Value)
	}
	expression := func(want *celgo.Type) (*expression, error) {
		if strings.TrimSpace(source) == "" {
			return nil, nil
		}
		compiled, err := compile(key.Value, source, want)
		if err != nil {
			return nil, value.errorf("%v", err)
		}
		return compiled, nil
	}
	switch key.Value {
	case "apiVersion":
		if group, _, _ := strings.Cut(source, "/"); len(validation.IsDNS1123Subdomain(strings.ToLower(group))) > 0 || strings.Count(source, "/") > 1 {
			return value.errorf("apiVersion must look like example.com/v1")
		}
		if source != "v1" {
			e.group, _, _ = strings.Cut(source, "/")
		}
	case "kind":
		if source != "" {
			return e.addKind(value)
		}
	case "suspended":
		e.rule.suspended, err = expression(boolean)
	case "inProgress":
		e.rule.inProgress, err = expression(boolean)
	case "failed":
		e.rule.failed, err = expression(boolean)
	case "current":
		e.rule.current, err = expression(boolean)
	case "needs":
		e.rule.needs, err = expression(references)
	case "message":
		e.rule.message, err = expression(words)
		if err != nil {
			return fmt.Errorf(`%w (a message is an expression too: write plain text as "'text'")`, err)
		}
	case "failureClass":
		e.rule.failureClass = status.Class(source)
		if !slices.Contains([]status.Class{status.Certain, status.Suspect, status.Passing}, e.rule.failureClass) {
			return value.errorf("failureClass must be certain, suspect or passing")
		}
	default:
		return key.errorf("unknown key %q; a rule has apiVersion, kind, kinds, current, failed, inProgress, suspended, message, failureClass, needs and owns", key.Value)
	}
	return err
}

func (e *entry) addKinds(list located) error {
	if list.Kind != yaml.SequenceNode || len(list.Content) == 0 {
		return list.errorf("kinds must be a list, such as [Widget, Gadget]")
	}
	for i := range list.Content {
		kind := list.at(i)
		if kind.Tag != "!!str" || kind.Value == "" {
			return kind.errorf("each of kinds must be a name")
		}
		if err := e.addKind(kind); err != nil {
			return err
		}
	}
	return nil
}

// addKind refuses what no CRD can name, as the rule would never apply and nothing would say so.
func (e *entry) addKind(kind located) error {
	if len(validation.IsDNS1035Label(strings.ToLower(kind.Value))) > 0 {
		return kind.errorf("kind %+.80q can hold only ASCII letters, digits and hyphens", kind.Value)
	}
	e.kinds = append(e.kinds, kind.Value)
	return nil
}
