package change

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/settle/settle/internal/fault"
	"github.com/settle/settle/internal/plans"
	"github.com/settle/settle/internal/policy"
	"github.com/settle/settle/internal/record"
	"github.com/settle/settle/internal/text"
	"github.com/settle/settle/report"
	"github.com/settle/settle/source"
)

// Revision is the one that a run makes, or tries again. It is zero for a delete, and without an app.
type Revision struct {
	record.Revision
	// IsNew says that the input differs from the last one.
	IsNew bool
	// IsSettled says that the input is the same as the last one, and that that settled.
	IsSettled bool
	// Snapshot is the input as it is to be stored. It is nil when the stored one serves.
	Snapshot []byte
	// Sources are those of this run's input.
	Sources []report.Source
	// Purpose reads "rollback to 3". It is empty for an apply.
	Purpose string
	// RunDigest tells whether a later input runs the same plan. It is empty for an input that runs none.
	RunDigest string
}

func revise(request Request, last record.Summary, past source.Past) (Revision, error) {
	if request.App.Name == "" {
		return Revision{}, nil
	}
	input := request.Input
	snapshot, err := record.Snapshot{Objects: input.Objects}.Encode()
	if err != nil {
		return Revision{}, fmt.Errorf("the input cannot be written as JSON: %w", err)
	}
	next := record.Revision{Digest: record.Digest(snapshot), Blob: record.NewBlobID(), NoDeleteHooks: !hasDeleteHooks(input)}
	if input.Plan != nil || input.Cleanup != nil {
		snapshot, err = record.Snapshot{Objects: input.Objects, Plan: input.Plan, Cleanup: input.Cleanup}.Encode()
		if err != nil {
			return Revision{}, fmt.Errorf("the plan cannot be written as JSON: %w", err)
		}
		next.PlanDigest = record.Digest(snapshot)
	}
	next.Packages = input.Packages
	next.GivenDigest = digestOfGiven(input.Input)
	next.TestsDigest = digestOfTests(input.Tests)

	// A source that finds no plan to run has the same input as last time, though the digest lacks that run's plan.
	idle := input.Plan != nil && !HasWork(input.Plan)
	latest := last.Latest()
	if latest != nil && latest.ImportedFrom == "" && latest.Digest == next.Digest && (latest.PlanDigest == next.PlanDigest || idle && latest.PlanDigest != "") {
		again := Revision{Revision: *latest, IsSettled: latest.Outcome == report.Settled}
		again.Packages = input.Packages
		again.Sources = input.Sources
		again.Purpose = request.Description
		isOutdated := latest.GivenDigest != "" && latest.GivenDigest != next.GivenDigest || latest.TestsDigest != next.TestsDigest
		// A run that did not settle may have died before it stored the snapshot, and Reapply mends one that is damaged.
		if latest.Unstored || request.Options.Reapply || (!again.IsSettled || isOutdated) && !idle {
			again.Blob = next.Blob
			again.NoDeleteHooks = next.NoDeleteHooks
			again.GivenDigest = next.GivenDigest
			again.TestsDigest = next.TestsDigest
			again.Snapshot = withProvenance(snapshot, input.Input)
		}
		return again, nil
	}
	next.Revision = report.Revision{
		Number:      past.Revision + 1,
		Objects:     len(input.Items) + len(plans.LastOfEach(plans.Written(input.Plan))),
		Description: cmp.Or(request.Description, describe(input, past)),
	}
	return Revision{
		Revision: next,
		IsNew:    true,
		Snapshot: withProvenance(snapshot, input.Input),
		Sources:  input.Sources,
		Purpose:  request.Description,
	}, nil
}

func hasDeleteHooks(input Input) bool {
	return HasWork(input.Cleanup) || slices.ContainsFunc(input.Items, func(item policy.Item) bool {
		return item.Hook != nil && slices.Contains(slices.Concat(item.Hook.Before, item.Hook.During, item.Hook.After), policy.Delete)
	})
}

func describe(input Input, past source.Past) string {
	switch {
	case HasWork(input.Plan):
		return "plan " + input.Plan.Name
	case past.Installed:
		return "upgrade"
	}
	return "install"
}

// RollbackTarget chooses the revision to return to. Number 0 is the last good one before the current.
func RollbackTarget(app record.App, last record.Summary, number int) (record.Revision, error) {
	latest := last.Latest()
	if latest == nil {
		return record.Revision{}, NoApp(app)
	}
	target := last.LastGood(latest.Number)
	if number != 0 {
		named, err := FindRevision(app, last, number)
		if err != nil {
			return record.Revision{}, err
		}
		target = &named
	}
	switch {
	case target == nil:
		return record.Revision{}, fault.Refusef("app %s has no good revision before %d: name one of those that %s lists", app, latest.Number, historyCommand(app))
	case target.PlanDigest != "" || latest.PlanDigest != "":
		return record.Revision{}, fault.Refusef("app %s runs plans, whose steps cannot be undone: apply the package with the parameters that you want", app)
	}
	return *target, nil
}

// FindRevision returns a revision that the record keeps. Number 0 is the last.
func FindRevision(app record.App, last record.Summary, number int) (record.Revision, error) {
	latest := last.Latest()
	if latest == nil {
		return record.Revision{}, NoApp(app)
	}
	i := slices.IndexFunc(last.Revisions, func(r record.Revision) bool { return r.Number == cmp.Or(number, latest.Number) })
	if i < 0 {
		return record.Revision{}, fault.Refusef("app %s has no revision %d: %s lists those that are kept", app, number, historyCommand(app))
	}
	return last.Revisions[i], nil
}

func historyCommand(app record.App) string {
	return text.Command("settle", "history", "-a", app.Name, "-n", app.Namespace)
}

// NoApp is the refusal for an app that has no record.
func NoApp(app record.App) error { return fault.Refuse(noApp(app)) }

type noApp record.App

func (app noApp) Error() string {
	return fmt.Sprintf("there is no app %q in namespace %s: %s shows those that there are", app.Name, app.Namespace, text.Command("settle", "list", "-A"))
}

func (noApp) Is(target error) bool { return target == fault.ErrNoApp }
