package cel

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/settle/settle/internal/text"
	"github.com/settle/settle/status"
)

// judgement is one rule at work on one object.
type judgement struct {
	rule
	subject   status.Subject
	base      status.Rule
	variables map[string]any
}

func (j judgement) decide() (verdict status.Verdict, decided bool) {
	for _, step := range []struct {
		when *expression
		then func() status.Verdict
	}{{j.suspended, j.paused}, {j.inProgress, j.underWay}, {j.failed, j.failure}, {j.current, j.ready}} {
		if step.when == nil {
			continue
		}
		if holds, err := evaluate[bool](step.when, j.variables); err != nil {
			return j.unevaluated(step.when, err), true
		} else if holds {
			return step.then(), true
		}
	}
	if j.current == nil {
		return status.Verdict{}, false
	}
	return j.waiting("waiting until " + j.quote(j.current)), true
}

func (j judgement) underWay() status.Verdict {
	return j.waiting("waiting while " + j.quote(j.inProgress))
}

// waiting keeps the base rule's diagnosis. A workload's troubles keep their class, so that a crash still ends
// the run. A custom resource's become passing: a rule is usually written because the convention misreads the kind.
func (j judgement) waiting(fallback string) status.Verdict {
	subject := j.subject
	subject.Schema = nil
	if !j.trustsBase() {
		subject.Manifest = nil
	}
	verdict := j.base(subject)
	if verdict.State == status.Failed && (verdict.Final || j.trustsBase()) {
		return verdict
	}
	switch agrees := verdict.State == status.Progressing; {
	case j.bundled && !agrees:
		verdict.Reason, verdict.Message = "NotReady", "waiting for its controller to finish"
	case !j.bundled && (!agrees || len(verdict.Troubles) == 0 && verdict.Progress == nil):
		verdict.Reason = "RuleNotMet"
		verdict.Message = fallback
		verdict.Hint = ""
	}
	troubles := slices.Clone(verdict.Troubles)
	if !j.trustsBase() {
		for i := range troubles {
			troubles[i].Class = status.Passing
		}
	}
	return status.Verdict{
		State: status.Progressing, Reason: verdict.Reason, Message: j.say(verdict.Message),
		Progress: verdict.Progress, Troubles: troubles, Hint: verdict.Hint, Recheck: verdict.Recheck,
	}
}

func (j judgement) trustsBase() bool {
	return j.current == nil || !strings.Contains(j.subject.Object.GroupVersionKind().Group, ".")
}

// unevaluated is not yet ready: the usual cause is a field that the controller has still to write.
func (j judgement) unevaluated(e *expression, err error) status.Verdict {
	verdict := j.waiting("")
	if verdict.State == status.Failed {
		return verdict
	}
	problem := "cannot evaluate " + e.name
	// CEL's errors can quote the values that it worked on.
	if !j.isSecret() || errors.Is(err, errTooCostly) {
		problem += ": " + shorten(err.Error())
	}
	verdict.Reason, verdict.Message = "NotEvaluated", problem
	if errors.Is(err, errTooCostly) {
		verdict.Troubles = slices.Insert(verdict.Troubles, 0, status.Trouble{
			Class: status.Suspect, Cause: "RuleTooCostly", Message: problem, Remedy: "simplify the expression",
		})
	} else {
		verdict.Hint = "if a field may stay absent, test it with has(status.field) or read it as status.?field.orValue(...)"
	}
	return verdict
}

func (j judgement) ready() status.Verdict {
	verdict := status.Verdict{State: status.Ready, Reason: "RuleMet"}
	if j.bundled {
		verdict.Reason = "Ready"
	}
	if plain := j.glance(); plain.State == status.Ready && j.current.readsStatus {
		verdict.Message = plain.Message
		verdict.Progress = plain.Progress
		verdict.Final = plain.Final
	}
	// The catalogue's messages explain what is missing.
	if !j.bundled {
		verdict.Message = j.say(verdict.Message)
	}
	return verdict
}

func (j judgement) failure() status.Verdict {
	trouble := status.Trouble{Class: j.failureClass, Cause: "RuleFailed", Message: j.failed.name + " is true"}
	if !j.isSecret() {
		trouble.Message += ": " + j.quote(j.failed)
	}
	plain := j.glance()
	if len(plain.Troubles) > 0 {
		trouble.Cause, trouble.Message = plain.Troubles[0].Cause, plain.Troubles[0].Message
		if j.failed.name == status.FailedWhenAnnotation {
			trouble.Message += " (" + j.failed.name + " is true)"
		}
	} else if j.bundled {
		trouble.Cause, trouble.Message = "Failed", "its controller reports a failure"
	}
	trouble.Message = j.say(trouble.Message)
	verdict := status.Verdict{State: status.Progressing, Reason: string(trouble.Cause), Message: trouble.Message, Troubles: []status.Trouble{trouble}}
	if trouble.Class == status.Certain {
		verdict.State, verdict.Final = status.Failed, plain.Final
	}
	return verdict
}

// paused asks the same expression of the manifest, to tell a wanted pause from someone else's.
func (j judgement) paused() status.Verdict {
	verdict := status.Verdict{State: status.Suspended, Reason: string(status.Paused), Message: "paused"}
	if !j.bundled {
		verdict.Message = j.say(verdict.Message)
	}
	if j.subject.Manifest == nil {
		return verdict
	}
	asked := maps.Clone(j.subject.Manifest.Object)
	asked["status"] = j.subject.Object.Object["status"]
	if wanted, err := evaluate[bool](j.suspended, j.variablesOf(asked)); err == nil && wanted {
		return verdict
	}
	verdict.State, verdict.Message = status.Progressing, "paused, which its manifest does not ask for"
	verdict.Troubles = []status.Trouble{{
		Class: status.Suspect, Cause: status.Paused, Message: verdict.Message, Remedy: "resume it, or pause it in the manifest too",
	}}
	return verdict
}

// glance is the base rule's verdict from the object alone, which costs no request.
func (j judgement) glance() status.Verdict {
	return j.base(status.Subject{Object: j.subject.Object})
}

// say returns the rule's own message, if it has one for this object.
func (j judgement) say(fallback string) string {
	if j.message != nil && !j.isSecret() {
		if message, err := evaluate[string](j.message, j.variables); err == nil && message != "" {
			return shorten(message)
		}
	}
	return fallback
}

// quote hides an expression about a Secret, which may hold the value that it compares with.
func (j judgement) quote(e *expression) string {
	if j.isSecret() {
		return "its " + e.name + " expression holds"
	}
	return shorten(e.source)
}

func (j judgement) isSecret() bool { return j.subject.Object.GetKind() == "Secret" }

func shorten(message string) string { return text.Excerpt(strings.TrimSpace(message)) }
