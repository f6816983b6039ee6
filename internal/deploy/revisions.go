package deploy

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/internal/change"
	"github.com/settle/settle/internal/effects"
	"github.com/settle/settle/internal/fault"
	"github.com/settle/settle/internal/normalize"
	"github.com/settle/settle/internal/plans"
	"github.com/settle/settle/internal/record"
	"github.com/settle/settle/internal/unified"
	"github.com/settle/settle/manifest"
	"github.com/settle/settle/report"
	"github.com/settle/settle/source"
)

// DiffRevisions compares the stored manifests of two revisions. Number 0 is the last.
func DiffRevisions(ctx context.Context, from, to int, o Options) (*report.Diff, error) {
	return performDiff(ctx, o, func(ctx context.Context, c *call, diff *report.Diff) error {
		if c.store == nil {
			return errNeedsApp
		}
		r, err := c.store.Read(ctx)
		if err != nil {
			return err
		}
		var sides []record.Snapshot
		var names []string
		for _, number := range []int{from, to} {
			revision, err := change.FindRevision(c.App, r.Summary, number)
			if err != nil {
				return err
			}
			snapshot, err := c.readRevision(ctx, revision)
			if err != nil {
				return err
			}
			sides = append(sides, snapshot)
			names = append(names, fmt.Sprintf("revision %d", revision.Number))
		}
		before, after := sides[0], sides[1]
		if before.Plan != nil || after.Plan != nil {
			c.warnf("a revision has only the objects of the plan that it ran, so one that shows as created or deleted may belong to another plan")
		}
		in := pairUp(storedObjects(before), storedObjects(after))
		in.Sides = unified.Sides{Before: names[0], After: names[1]}
		*diff = effects.Diff(in, c.journal)
		return nil
	})
}

// readRevision returns a revision's input, and keeps its secrets out of all that the call says.
func (c *call) readRevision(ctx context.Context, revision record.Revision) (record.Snapshot, error) {
	snapshot, err := c.store.ReadSnapshot(ctx, revision)
	if errors.Is(err, record.ErrNoSnapshot) {
		return snapshot, fault.Refuse(err)
	}
	c.journal.Hide(secretsOf(snapshot))
	return snapshot, err
}

func secretsOf(snapshot record.Snapshot) []string {
	input := source.Input{Objects: snapshot.Objects, Plan: snapshot.Plan, Cleanup: snapshot.Cleanup, Tests: snapshot.Tests}
	return slices.Concat(snapshot.Secrets, normalize.Secrets(everyObject(input)))
}

// storedObjects returns each object of a revision once, as its plan leaves it.
func storedObjects(snapshot record.Snapshot) []manifest.Object {
	return slices.Concat(snapshot.Objects, plans.LastOfEach(plans.Written(snapshot.Plan)))
}

// pairUp matches objects by their identity. Those that have only a generateName are matched by that, in their order.
func pairUp(before, after []manifest.Object) effects.Input {
	refOf := func(object manifest.Object) manifest.Ref {
		ref := object.Ref()
		if ref.Name == "" {
			ref.Name = object.GetGenerateName() + effects.Generated
		}
		return ref
	}
	unpaired := map[manifest.Ref][]*unstructured.Unstructured{}
	for _, object := range before {
		unpaired[refOf(object)] = append(unpaired[refOf(object)], object.Unstructured)
	}
	var in effects.Input
	for _, object := range after {
		edit := effects.Edit{Ref: refOf(object), Action: report.Created, After: object.Unstructured}
		if earlier := unpaired[edit.Ref]; len(earlier) > 0 {
			edit.Action = report.Configured
			edit.Before = earlier[0]
			unpaired[edit.Ref] = earlier[1:]
		}
		if reflect.DeepEqual(edit.Before, edit.After) {
			in.Unchanged = append(in.Unchanged, edit.After)
		} else {
			in.Edits = append(in.Edits, edit)
		}
	}
	for _, object := range before {
		if slices.Contains(unpaired[refOf(object)], object.Unstructured) {
			in.Edits = append(in.Edits, effects.Edit{Ref: refOf(object), Action: report.Deleted, Before: object.Unstructured})
		}
	}
	return in
}
