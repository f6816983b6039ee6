package status

import (
	"errors"
	"fmt"
	"strings"

	"k8s.io/client-go/util/jsonpath"
)

// pathTest is the jsonpath form of [For].
type pathTest struct {
	// path is in braces. Without a wanted value, anything that it finds will do.
	path, wanted string
}

func forJSONPath(argument string) (Rule, error) {
	path, wanted, hasValue := cutPathValue(argument)
	wanted = strings.Trim(wanted, `'"`)
	if hasValue && wanted == "" {
		return nil, errors.New("a value must follow the equals sign")
	}
	// Like kubectl, take a path without its braces or its first dot.
	path = strings.Trim(path, "'")
	if strings.HasPrefix(path, "{") && strings.HasSuffix(path, "}") {
		path = path[1 : len(path)-1]
	}
	path = strings.TrimPrefix(strings.TrimPrefix(path, "$"), ".")
	if path == "" || strings.ContainsAny(path, "{}") {
		return nil, errors.New("write one path, such as jsonpath={.status.phase}=Running")
	}
	test := pathTest{path: "{." + path + "}", wanted: wanted}
	if err := jsonpath.New("").Parse(test.path); err != nil {
		return nil, fmt.Errorf("bad path: %w", err)
	}
	return test.judge, nil
}

// cutPathValue splits at the first equals sign that is outside any filter.
func cutPathValue(argument string) (path, value string, found bool) {
	depth := 0
	for i, r := range argument {
		switch {
		case r == '{' || r == '[':
			depth++
		case r == '}' || r == ']':
			depth--
		case r == '=' && depth == 0:
			return argument[:i], argument[i+1:], true
		}
	}
	return argument, "", false
}

func (t pathTest) find(object map[string]any) ([]any, error) {
	// A JSONPath keeps state as it runs, so it cannot be shared.
	query := jsonpath.New("").AllowMissingKeys(true)
	if err := query.Parse(t.path); err != nil {
		return nil, err
	}
	results, err := query.FindResults(object)
	var values []any
	for _, result := range results {
		for _, value := range result {
			if value.IsValid() && value.Interface() != nil {
				values = append(values, value.Interface())
			}
		}
	}
	return values, err
}

func (t pathTest) judge(s Subject) Verdict {
	object := looseFields(s.Object.Object)
	generation, _ := object.child("metadata").number("generation")
	if observed, _ := object.child("status").number("observedGeneration"); observed != 0 && observed < generation && strings.HasPrefix(t.path, "{.status") {
		return awaitingGeneration(generation)
	}
	secret := s.Object.GetKind() == "Secret"
	goal := t.path
	if t.wanted != "" && !secret {
		goal += "=" + t.wanted
	}
	waiting := func(now string) Verdict {
		return Verdict{State: Progressing, Reason: "PathNotMatched", Message: statusLine("waiting for " + goal + "; " + now)}
	}
	hopeless := func(problem string) Verdict {
		message := statusLine(t.path + " " + problem)
		return Verdict{State: Failed, Reason: "BadPath", Message: message, Troubles: []Trouble{{
			Class: Certain, Cause: "BadPath", Message: message, Remedy: "narrow the path to one string, number or boolean",
		}}}
	}
	values, err := t.find(object)
	switch {
	case err != nil && !secret:
		// An index past the end of a list is an error too, and the list may grow.
		return waiting(err.Error())
	case err != nil, len(values) == 0:
		return waiting("it is not set")
	case t.wanted == "":
		return Verdict{State: Ready, Reason: "PathMatched", Message: statusLine(t.path + " is set")}
	case len(values) > 1:
		return hopeless(fmt.Sprintf("matches %d values", len(values)))
	}
	switch values[0].(type) {
	case map[string]any, []any:
		return hopeless("is a map or a list, which cannot equal a value")
	}
	actual := strings.TrimSpace(fmt.Sprint(values[0]))
	switch {
	case actual == strings.TrimSpace(t.wanted):
		return Verdict{State: Ready, Reason: "PathMatched", Message: statusLine(goal)}
	case secret:
		return waiting("it has another value")
	}
	return waiting(fmt.Sprintf("it is %q", actual))
}
