package deploy

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/settle/settle/internal/change"
	"github.com/settle/settle/internal/effects"
	"github.com/settle/settle/internal/fault"
	"github.com/settle/settle/internal/graph"
	"github.com/settle/settle/internal/journal"
	"github.com/settle/settle/internal/normalize"
	"github.com/settle/settle/internal/record"
	"github.com/settle/settle/manifest"
	"github.com/settle/settle/report"
	"github.com/settle/settle/source"
)

// Diff says what Apply would change. It writes nothing.
func Diff(ctx context.Context, from source.Source, o Options) (*report.Diff, error) {
	return performDiff(ctx, o, func(ctx context.Context, c *call, diff *report.Diff) error {
		c.expected = c.Expected
		p, err := c.proposeDeploy(ctx, c.applying(from))
		if err != nil {
			return err
		}
		return c.show(ctx, p, diff)
	})
}

// performDiff is [perform] for an operation that fills in a diff, which then gets the call's warnings.
func performDiff(ctx context.Context, o Options, fill func(context.Context, *call, *report.Diff) error) (*report.Diff, error) {
	diff := &report.Diff{}
	result, err := perform(ctx, o, func(ctx context.Context, c *call) error { return fill(ctx, c, diff) })
	diff.Warnings = result.Warnings
	return diff, err
}

// show fills in the diff of a proposal, all but its warnings.
func (c *call) show(ctx context.Context, p *proposal, diff *report.Diff) error {
	written, deleted := finalTasks(p)
	previewer := c.newPreviewer(p)
	previewer.mayOnlyRead = true
	// The dry runs end in any order, so their warnings are held back and sorted.
	previewer.writer.Journal = journal.New(nil)
	previews, err := previewer.previewAll(ctx, written)
	if err != nil {
		return err
	}
	c.hideLiveSecrets(p)
	c.warnOfResumption(p.Change)
	in := effects.Input{StoredDataIsSafe: !p.Change.Options.AllowDataLoss}
	var faults []error
	for _, preview := range previews {
		switch edit, changes := previewer.editOf(preview); {
		case preview.err != nil:
			faults = append(faults, preview.node.Item.Errorf("%v", preview.err))
		case changes:
			in.Edits = append(in.Edits, edit)
		default:
			in.Unchanged = append(in.Unchanged, cmp.Or(edit.Before, edit.Manifest))
		}
	}
	for _, removal := range p.Change.Removals {
		switch removal.Action {
		case change.Delete:
			deleted = append(deleted, removal.Ref)
		case change.Keep, change.Release:
			c.journal.Warnf(removal.Ref, "would be kept: %s", removal.Reason)
		case change.Disown:
			if previewer.writer.IsWorthTelling(removal) {
				c.journal.Warnf(removal.Ref, "would be kept: %s", removal.Reason)
			}
		case change.Postpone:
			c.journal.Warnf(removal.Ref, "would not be deleted yet, as %s", removal.Reason)
		}
	}
	for _, ref := range deleted {
		in.Edits = append(in.Edits, effects.Edit{Ref: ref, Action: report.Deleted, Before: p.live(ref)})
	}
	if slices.ContainsFunc(in.Edits, func(edit effects.Edit) bool { return edit.Before != nil }) {
		if err := c.hideStoredSecrets(ctx, p.record); err != nil {
			return err
		}
	}
	in.Steps = activeSteps(p, written, in.Edits)
	c.journal.Warn(effects.Warnings(in, previewer.writer.Journal.Close())...)
	if slices.ContainsFunc(previews, func(p preview) bool { return p.unvalidated == mergedLocally }) {
		c.warnf("not validated: a dry run needs the right to write, so changes were merged locally, and the server may yet refuse or alter them")
	}
	for _, name := range p.Change.Takeovers {
		if p.Change.CompletesTakeover() {
			c.warnf("would take over the %s, and delete its record after success", name)
		}
	}
	*diff = effects.Diff(in, c.journal)
	return fault.Refuse(fault.JoinSome(faults))
}

// finalTasks goes by the last thing that the change does to each object.
func finalTasks(p *proposal) (written []*graph.Node, deleted []manifest.Ref) {
	seen := map[manifest.Ref]bool{}
	for _, task := range slices.Backward(p.Change.Tasks) {
		node := p.Graph.Nodes[task.Node]
		switch {
		case seen[task.Ref]:
		case node.Writes():
			written = append(written, node)
		case node.Item.Hook != nil:
			// That a hook runs matters more than that it is cleared away.
			continue
		case task.Action == change.Delete && task.Live != nil:
			deleted = append(deleted, task.Ref)
		}
		seen[task.Ref] = true
	}
	slices.Reverse(written)
	slices.Reverse(deleted)
	return written, deleted
}

// activeSteps returns the steps of a plan that change an object, or make one that does not outlast the plan.
func activeSteps(p *proposal, written []*graph.Node, edits []effects.Edit) []effects.Step {
	isEdited, isLasting := map[manifest.Ref]bool{}, map[manifest.Ref]bool{}
	for _, edit := range edits {
		isEdited[edit.Ref] = true
	}
	for _, node := range written {
		isLasting[node.Ref] = true
	}
	var steps []effects.Step
	places := map[string]int{}
	for _, task := range p.Change.Tasks {
		node := p.Graph.Nodes[task.Node]
		isTransient := node.Writes() && !isLasting[task.Ref]
		if len(node.Step) == 0 || !isTransient && !isEdited[task.Ref] {
			continue
		}
		key := strings.Join(node.Step, "/")
		if _, listed := places[key]; !listed {
			places[key] = len(steps)
			steps = append(steps, effects.Step{Path: node.Step})
		}
		if isTransient {
			step := &steps[places[key]]
			step.Transient = append(step.Transient, task.Manifest)
		}
	}
	return steps
}

func (c *call) hideLiveSecrets(p *proposal) {
	var live []manifest.Object
	for _, reading := range p.observer.observed.Objects {
		if reading.Object != nil {
			live = append(live, manifest.Object{Unstructured: reading.Object})
		}
	}
	c.journal.Hide(normalize.Secrets(live))
}

// hideStoredSecrets masks the secrets of the revisions that the live objects were written from.
// Those objects may still hold a copy of a value whose Secret has since been rotated or deleted.
func (c *call) hideStoredSecrets(ctx context.Context, r *record.Record) error {
	for _, revision := range slices.Backward(r.Revisions) {
		// A revision that is lost must not keep the fix from being reviewed.
		if _, err := c.readRevision(ctx, revision); err != nil && !errors.Is(err, record.ErrNoSnapshot) {
			return err
		}
		if revision.Outcome == report.Settled {
			break
		}
	}
	return nil
}

// editOf also reports whether anything changes, if only who owns the object.
func (p *previewer) editOf(preview preview) (effects.Edit, bool) {
	item, live := preview.node.Item, preview.live
	edit := effects.Edit{
		Ref:         preview.node.Ref,
		Action:      preview.Action,
		After:       preview.Object,
		Manifest:    item.Unstructured,
		Unvalidated: preview.unvalidated,
		IsHook:      item.Hook != nil,
		Taken:       preview.taken,
	}
	if live == nil || preview.Action == report.Created {
		return edit, preview.Action == report.Created
	}
	edit.Before = live
	edit.MovedFrom = p.writer.Moves[edit.Ref].From
	getsLabel := edit.MovedFrom.Name != ""
	switch owner := p.writer.Owner; {
	case edit.IsHook || edit.MovedFrom.Name != "":
	case change.IsShareable(item) && owner.OtherUser(live) != "":
		edit.Note = "shared with " + owner.OtherUser(live)
	case owner.LacksOnlyLabel(live):
		getsLabel = true
		edit.Note = "the app's label is put back"
	case !owner.Uses(live) && owner.MayWrite(live):
		getsLabel = true
		edit.IsAdopted = true
		edit.Holder = p.observer.observed.HolderOf(live)
	}
	if getsLabel && preview.Action == report.Skipped {
		// A create-only object gets the app's label, and nothing else.
		edit.Action = report.Configured
		edit.After = live
	}
	return edit, edit.Action != report.Unchanged && edit.Action != report.Skipped
}
