package change

import (
	"slices"

	"github.com/settle/settle/internal/fault"
	"github.com/settle/settle/internal/graph"
	"github.com/settle/settle/internal/kube"
	"github.com/settle/settle/internal/record"
	"github.com/settle/settle/manifest"
	"github.com/settle/settle/report"
)

// hasWorkToDefer reports whether the end of a run does more than forget what is gone, and repeat why something stays.
// What is kept for the first time counts, as it may yet move to another app.
func hasWorkToDefer(c Change, f *facts) bool {
	return len(c.Takeovers) > 0 || slices.ContainsFunc(c.Removals, func(removal Removal) bool {
		member, _ := f.ledger.Get(removal.Ref)
		staysKept := removal.Action == Keep && member.Role == record.Dropped
		return !staysKept && removal.Action != Forget && removal.Action != Postpone
	})
}

// DecideRest returns what a staged change has deferred, as a run of the revision that it has made. The removals
// are the earlier ones, for [Reconsider]. The caller has checked that no other run has written the record.
func DecideRest(in Intent, staged Change, now Observed) Decision {
	f := newFacts(now)
	seekObjects(in, f)
	if !f.questions.IsEmpty() {
		return Decision{Questions: f.questions}
	}
	rest := Change{
		Operation:     staged.Operation,
		App:           staged.App,
		Options:       staged.Options,
		Revision:      Revision{Revision: *f.Record.Latest(), IsSettled: true, Purpose: "prune"},
		Removals:      staged.Removals,
		Takeovers:     staged.Takeovers,
		Inherited:     staged.Inherited,
		Contents:      f.Record.Contents,
		UpdatesRecord: true,
	}
	rest.Options.Description = ""
	if staged.Plan != nil {
		rest.Plan = &PlanRun{Name: staged.Plan.Name, Idle: true}
	}
	return Decision{Change: rest, Graph: &graph.Graph{}}
}

// CheckUntouched refuses to go on from a staged run, which left the record in this holder's name, if another has written it since.
func CheckUntouched(app record.App, holder string, now record.Summary) error {
	switch now.Holder {
	case holder:
		return nil
	case "":
		return fault.Refusef("app %s has been deleted since this run applied it, so it is left as it is", app)
	}
	return fault.Refusef("the %s by %s has changed app %s since this run applied it, so it is left as it is: apply it again", now.Run.Operation, now.Run.By, app)
}

// StartsFromNothing reports whether the change makes an app's first revision, of objects that did not exist.
// Namespaces and CRDs do not count, as a delete leaves them. Done is as for [Change.UndoOptions].
func (c Change) StartsFromNothing(done []report.Object) bool {
	isDeletable := func(ref manifest.Ref) bool { return ref.GroupKind() != kube.CRD && ref.GroupKind() != kube.Namespace }
	isFirst := c.Revision.IsNew && c.Revision.Number == 1 && len(c.Takeovers) == 0
	return isFirst && !slices.ContainsFunc(c.UndoOptions(done).Preexisting, isDeletable)
}
