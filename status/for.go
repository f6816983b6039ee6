package status

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/settle/settle/internal/convention"
	"github.com/settle/settle/internal/kube"
	"github.com/settle/settle/internal/text"
)

// For returns a rule that is Ready when all the expressions hold. They are those of `kubectl wait --for`:
//
//	condition=Type[=Value]
//	jsonpath={.path}[=value]
//	create
//
// A status that names an earlier generation than the object's satisfies none of them.
func For(expressions ...string) (Rule, error) {
	if len(expressions) == 0 {
		return nil, errors.New("nothing to wait for: give condition=TYPE, jsonpath={.PATH} or create")
	}
	rules := make([]Rule, len(expressions))
	for i, expression := range expressions {
		rule, err := parseFor(expression)
		if err != nil {
			return nil, fmt.Errorf("cannot wait for %q: %w", expression, err)
		}
		rules[i] = rule
	}
	return func(s Subject) Verdict {
		met := make([]string, len(rules))
		var verdict Verdict
		for i, rule := range rules {
			verdict = rule(s)
			if verdict.State != Ready {
				return verdict
			}
			met[i] = verdict.Message
		}
		verdict.Message = strings.Join(met, ", ")
		return verdict
	}, nil
}

func parseFor(expression string) (Rule, error) {
	form, argument, hasArgument := strings.Cut(expression, "=")
	form = strings.ToLower(form)
	switch {
	case form == "create" && !hasArgument:
		return func(Subject) Verdict { return Verdict{State: Ready, Reason: "Exists", Message: "exists"} }, nil
	case form == "delete" && !hasArgument:
		return nil, errors.New("delete cannot be combined with anything else")
	case form == "condition":
		name, value, hasValue := strings.Cut(argument, "=")
		if name == "" || hasValue && value == "" {
			return nil, errors.New("write condition=TYPE or condition=TYPE=VALUE")
		}
		return forCondition(name, cmp.Or(value, "True")), nil
	case form == "jsonpath":
		return forJSONPath(argument)
	}
	return nil, errors.New("write condition=TYPE[=VALUE], jsonpath={.PATH}[=VALUE], create or delete")
}

func forCondition(name, wanted string) Rule {
	return func(s Subject) Verdict {
		status := kube.Of(s.Object).Map("status")
		conditions := convention.ConditionsOf(status)
		c := conditions.Find(name)
		if c.Type == "" {
			message := "waiting for the condition " + name
			if len(conditions) > 0 {
				names := make([]string, len(conditions))
				for i, other := range conditions {
					names[i] = other.Type
				}
				message += "; it has " + strings.Join(names, ", ")
			}
			return Verdict{State: Progressing, Reason: "ConditionMissing", Message: text.Excerpt(message)}
		}
		observed, _ := convention.Number(status, "observedGeneration")
		generation := generationOf(s)
		observed = cmp.Or(c.Generation, observed)
		if observed != 0 && observed < generation {
			return awaitingGeneration(generation)
		}
		if strings.EqualFold(c.Status, wanted) {
			return Verdict{State: Ready, Reason: "ConditionMet", Message: text.Excerpt(c.Type + "=" + c.Status)}
		}
		return Verdict{State: Progressing, Reason: "ConditionNotMet", Message: text.Excerpt(
			fmt.Sprintf("waiting for %s=%s; now %s", c.Type, wanted, c))}
	}
}
