package scenario

import (
	"slices"
	"strings"

	"github.com/settle/settle/report"
)

// Happenings returns the run's events as phrases: "created Job/check", "ready Job/check" or "COMPLETE deploy/main".
func (r *Run) Happenings() []string {
	var phrases []string
	for _, e := range r.Events() {
		switch e.Type {
		case report.StepEvent:
			phrases = append(phrases, string(e.Step.Status)+" "+strings.Join(e.Step.Path, "/"))
		case report.ApplyEvent, report.DeleteEvent, report.StatusEvent:
			phrases = append(phrases, string(e.Action)+string(e.State)+" "+e.Object.Kind+"/"+e.Object.Name)
		}
	}
	return phrases
}

// InSequence asserts that these are among the run's [Run.Happenings], in this order.
func (r *Run) InSequence(phrases ...string) *Run {
	r.t.Helper()
	rest := r.Wait().Happenings()
	for i, phrase := range phrases {
		at := slices.Index(rest, phrase)
		if at < 0 {
			r.t.Fatalf("%q did not follow %q\n%s\n%s", phrase, phrases[:i], strings.Join(r.Happenings(), "\n"), r)
		}
		rest = rest[at+1:]
	}
	return r
}

// Without asserts that none of the run's [Run.Happenings] has any of these words.
func (r *Run) Without(words ...string) *Run {
	r.t.Helper()
	for _, phrase := range r.Wait().Happenings() {
		if slices.ContainsFunc(words, func(w string) bool { return strings.Contains(phrase, w) }) {
			r.t.Fatalf("%q should not have happened\n%s", phrase, r)
		}
	}
	return r
}
