package engine

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/status"
)

// ruleFor chooses the task's rule. The manifest's annotations count, as a create-only object may lack them.
func (r *run) ruleFor(t *task, live *unstructured.Unstructured) status.Rule {
	described := t.Item.Unstructured
	if described == nil {
		described = live
	}
	rule, err := r.Rules.RuleFor(described)
	if err != nil {
		rule = func(status.Subject) status.Verdict { return ruleFailure(err.Error()) }
	}
	switch {
	case r.For != nil:
		rule = overriding(rule, r.For)
	case t.Item.Rule != nil:
		rule = overriding(rule, t.Item.Rule)
	}
	return guarded(rule)
}

// overriding lets one rule say when an object is ready, while its usual rule still finds trouble.
func overriding(usual, override status.Rule) status.Rule {
	return func(s status.Subject) status.Verdict {
		verdict := override(s)
		if verdict.State != status.Progressing || len(verdict.Troubles) > 0 {
			return verdict
		}
		// Only trouble with pods is sure to matter whatever is awaited.
		diagnosis := usual(s)
		if diagnosis.State == status.Failed || slices.ContainsFunc(diagnosis.Troubles, func(t status.Trouble) bool { return t.Pod != "" }) {
			diagnosis.Assumption = ""
			return diagnosis
		}
		return verdict
	}
}

// guarded turns a user's rule that panics, or says nothing, into a failure. The run then still records its end and frees its lock.
func guarded(rule status.Rule) status.Rule {
	return func(s status.Subject) (verdict status.Verdict) {
		defer func() {
			if cause := recover(); cause != nil {
				verdict = ruleFailure(fmt.Sprintf("its rule panicked: %v", cause))
			}
		}()
		if verdict = rule(s); verdict.State == "" {
			return ruleFailure("its rule gave a verdict with no State")
		}
		return verdict
	}
}

func ruleFailure(message string) status.Verdict {
	return status.Verdict{State: status.Failed, Reason: string(status.BadRule), Message: message}
}
