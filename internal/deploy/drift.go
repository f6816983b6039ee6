package deploy

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/settle/settle/internal/change"
	"github.com/settle/settle/internal/effects"
	"github.com/settle/settle/internal/fault"
	"github.com/settle/settle/internal/normalize"
	"github.com/settle/settle/internal/policy"
	"github.com/settle/settle/internal/record"
	"github.com/settle/settle/internal/text"
	"github.com/settle/settle/internal/unified"
	"github.com/settle/settle/internal/write"
	"github.com/settle/settle/manifest"
	"github.com/settle/settle/report"
)

// Drift says what it would take to make an app's objects match their stored manifests again. It only reads.
func Drift(ctx context.Context, o Options) (*report.Diff, error) {
	return performDiff(ctx, o, func(ctx context.Context, c *call, diff *report.Diff) error {
		if c.store == nil {
			return errNeedsApp
		}
		r, w, err := c.observeApp(ctx)
		if err != nil {
			return err
		}
		c.warnOfUncompared(r)
		compared, err := w.compareMembers(ctx, r)
		if err != nil {
			return err
		}
		*diff = c.describeDrift(compared)
		return nil
	})
}

func (c *call) warnOfUncompared(r *record.Record) {
	switch run := r.Run; run.Outcome {
	case report.Settled:
	case report.Running, report.Abandoned:
		c.warnf("the last %s is %s, so the objects that it set out to write are not compared", run.Operation, run.Outcome)
	default:
		c.warnf("the last %s did not settle, so each object is compared with the revision that was last written to it", run.Operation)
	}
	steps := slices.DeleteFunc(slices.Clone(r.Members), func(m record.Member) bool { return m.Role != record.Step })
	if len(steps) > 0 {
		c.warnf("what the steps of plans have made is not compared: %s", text.Count(len(steps), "object"))
	}
}

func (c *call) describeDrift(compared []comparedMember) report.Diff {
	in := effects.Input{Sides: unified.Sides{Before: "live", After: "stored"}}
	var drifts []*report.Drift
	for _, member := range compared {
		if member.drift == nil {
			in.Unchanged = append(in.Unchanged, member.item.Unstructured)
			continue
		}
		edit := effects.Edit{Ref: member.item.Ref(), Action: report.Created, After: member.restored, Note: member.drift.String()}
		if !member.drift.Missing {
			edit.Action = report.Configured
			edit.Before = member.live
		}
		in.Edits = append(in.Edits, edit)
		drifts = append(drifts, member.drift)
	}
	diff := effects.Diff(in, c.journal)
	for i, drift := range drifts {
		diff.Changes[i].Drift = drift
	}
	return diff
}

// markDrift adds to a status what has drifted. It leaves the outcome as it is, even if it cannot tell.
func (w *watchlist) markDrift(ctx context.Context, r *record.Record, found *report.Status) {
	if r.Run.Outcome == report.Running {
		return
	}
	compared, err := w.compareMembers(ctx, r)
	if err != nil && ctx.Err() == nil {
		w.warnf("drift is not shown: %v", err)
	}
	drifts := map[manifest.Ref]*report.Drift{}
	for _, member := range compared {
		drifts[member.item.Ref()] = member.drift
	}
	for i, object := range found.Objects {
		found.Objects[i].Drift = drifts[object.Object]
	}
}

// comparedMember is a member beside the manifest that it was last written from.
type comparedMember struct {
	item policy.Item
	live *unstructured.Unstructured
	// drift is nil if there is none. Restored is the object without it.
	drift    *report.Drift
	restored *unstructured.Unstructured
}

// compareMembers goes back through the revisions for as long as it lacks a manifest. Only a run that did not settle makes that more than one.
func (w *watchlist) compareMembers(ctx context.Context, r *record.Record) ([]comparedMember, error) {
	sought, err := w.comparableMembers(ctx, r)
	if err != nil {
		return nil, err
	}
	ledger := record.NewLedger(r.Members)
	var compared []comparedMember
	for _, revision := range slices.Backward(r.Revisions) {
		if len(sought) == 0 {
			break
		}
		items, err := w.storedItems(ctx, revision)
		if errors.Is(err, record.ErrNoSnapshot) && revision.Outcome != report.Settled && revision.Number > r.Revisions[0].Number {
			continue
		}
		if errors.Is(err, record.ErrNoSnapshot) {
			return nil, fault.Refusef("%w: apply it again with ApplyOptions.Reapply", err)
		}
		if err != nil {
			return nil, err
		}
		rules := change.StoredRules(w.App, ledger, items)
		for _, item := range items {
			member, isSought := sought[item.Ref()]
			live := w.survey.Object(item.Ref())
			if !isSought || member.Pending && member.Sent != change.Digest(rules.Desired(item, live).Object) {
				continue
			}
			delete(sought, item.Ref())
			compared = append(compared, comparedMember{item: item, live: live})
			if err := w.compare(ctx, rules, &compared[len(compared)-1]); err != nil {
				return nil, err
			}
		}
		// The rest are left over from earlier inputs, or have generated names.
		maps.DeleteFunc(sought, func(_ manifest.Ref, member record.Member) bool { return !member.Pending })
	}
	return compared, nil
}

// comparableMembers leaves out hooks, what plans have made, and the objects of whose last write nothing is known.
func (w *watchlist) comparableMembers(ctx context.Context, r *record.Record) (map[manifest.Ref]record.Member, error) {
	for _, ref := range w.unserved {
		known, err := w.kinds.lookInto(ctx, w.session, ref.GroupKind())
		if err != nil {
			return nil, err
		}
		w.survey.SetUnknown(ref, known.reason)
	}
	isCutShort := r.Run.Outcome == report.Running || r.Run.Outcome == report.Abandoned
	members := map[manifest.Ref]record.Member{}
	var live []manifest.Object
	for _, member := range r.Members {
		if member.Role != record.Plain || member.Pending && (isCutShort || member.Sent == "") {
			continue
		}
		reading := w.survey.Reading(member.Ref)
		if reading.Presence == change.Unknown {
			return nil, fault.Outagef("%s cannot be compared while %s", member.Ref, reading.Reason)
		}
		if reading.Object != nil {
			live = append(live, manifest.Object{Unstructured: reading.Object})
		}
		members[member.Ref] = member
	}
	w.journal.Hide(normalize.Secrets(live))
	return members, nil
}

// storedItems returns a revision's objects, under the names that they were written with.
func (w *watchlist) storedItems(ctx context.Context, revision record.Revision) ([]policy.Item, error) {
	snapshot, err := w.readRevision(ctx, revision)
	if err != nil {
		return nil, err
	}
	members := func(kind schema.GroupVersionKind, namespace string) ([]*unstructured.Unstructured, error) {
		var found []*unstructured.Unstructured
		for _, want := range w.wants {
			if live := w.survey.Object(want.Ref); live != nil && want.Ref.GroupKind() == kind.GroupKind() && want.Ref.Namespace == namespace {
				found = append(found, live)
			}
		}
		return found, nil
	}
	// The input was checked when it was stored.
	set, _ := policy.Read(snapshot.Objects, policy.Env{Namespace: w.App.Namespace, Members: members})
	return set.Items, nil
}

// compare fills in a member's drift. It looks for an autoscaler outside the input only if the replicas seem to have drifted.
func (w *watchlist) compare(ctx context.Context, rules change.Rules, m *comparedMember) error {
	m.drift, m.restored = rules.Drift(m.item, m.live)
	if m.drift != nil && slices.ContainsFunc(m.drift.Fields, func(f report.DriftedField) bool { return f.Path == "spec.replicas" }) {
		writer := &write.Writer{Session: w.session, Rules: rules, Autoscalers: write.NewAutoscalers(nil)}
		autoscaled, err := writer.FindAutoscaled(ctx, []change.Task{{Live: m.live}})
		if err != nil {
			return fmt.Errorf("looking for an autoscaler of %s: %w", m.item.Ref(), err)
		}
		maps.Copy(rules.Autoscaled, autoscaled)
		m.drift, m.restored = rules.Drift(m.item, m.live)
	}
	if m.drift == nil {
		return nil
	}
	for i, field := range m.drift.Fields {
		m.drift.Fields[i].Path = w.journal.Line(field.Path)
		for j, manager := range field.Managers {
			field.Managers[j] = text.Line(manager)
		}
	}
	return nil
}
