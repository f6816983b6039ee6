package deploy

import (
	"context"
	"fmt"

	"github.com/settle/settle/internal/change"
	"github.com/settle/settle/internal/cluster"
	"github.com/settle/settle/internal/graph"
	"github.com/settle/settle/internal/kube"
	"github.com/settle/settle/manifest"
	"github.com/settle/settle/report"
	"github.com/settle/settle/status"
)

// prune carries out the removals of an apply or a rollback. They are decided again first, as the wait may have been long.
func (e *execution) prune(ctx context.Context) error {
	removals, err := e.reconsider(ctx)
	if err != nil {
		return err
	}
	if toDelete := change.Deletions(removals); len(toDelete) > 0 {
		g, err := graph.Removal(graph.RemovalInput{Live: toDelete, Stored: e.intent.Input.Items})
		if err != nil {
			return err
		}
		if err := e.run(ctx, g); err != nil {
			return err
		}
		e.reportLeftClaims(ctx, removals)
		// A controller may answer a deletion with deletions of its own.
		if err := e.verify(ctx); err != nil {
			return err
		}
	}
	return e.leave(ctx, removals)
}

func (e *execution) reconsider(ctx context.Context) ([]change.Removal, error) {
	if len(e.Change.Removals) == 0 && e.Change.Operation != report.Delete {
		return nil, nil
	}
	e.observer.catchUp(e.writer.Ledger)
	return e.observer.reconsider(ctx, e.intent, e.Change)
}

// leave carries out the removals that delete nothing: it reports them, and brings labels and the record in line.
func (e *execution) leave(ctx context.Context, removals []change.Removal) error {
	for _, removal := range removals {
		switch removal.Action {
		case change.Postpone:
			e.call.journal.Warnf(removal.Ref, "not deleted yet, as %s", removal.Reason)
		case change.Keep:
			e.reportKept(removal)
		case change.Disown:
			if e.writer.IsWorthTelling(removal) {
				e.reportKept(removal)
			}
		case change.Release:
			e.reportKept(removal)
			if err := e.writer.Release(ctx, e.address(removal.Live.GroupVersionKind(), removal.Ref), removal.Live); err != nil {
				return fmt.Errorf("letting go of %s: %w", removal.Ref, err)
			}
			delete(e.writer.Inherited, removal.Ref)
		}
		e.recorder.note(removal)
	}
	return nil
}

func (e *execution) reportKept(removal change.Removal) {
	e.listKept(removal)
	e.call.journal.Warnf(removal.Ref, "kept: %s", removal.Reason)
}

// listKept adds a kept object to the result without a warning, as for a forget, which is meant to keep them all.
func (e *execution) listKept(removal change.Removal) {
	j := e.call.journal
	j.Emit(report.Event{Type: report.DeleteEvent, Object: removal.Ref, Action: report.Kept, Message: removal.Reason})
	e.result.Objects = append(e.result.Objects, report.Object{
		Object:  removal.Ref,
		Action:  report.Kept,
		Verdict: status.Verdict{State: status.Ready, Reason: "Kept", Message: j.Line(removal.Reason)},
	})
}

// reportLeftClaims lists the PersistentVolumeClaims that deleted StatefulSets made, which are no members and stay.
func (e *execution) reportLeftClaims(ctx context.Context, removals []change.Removal) {
	deleted := map[manifest.Ref]bool{}
	for _, removal := range removals {
		deleted[removal.Ref] = removal.Action == change.Delete
	}
	claims, _ := e.observer.kinds.Nearest(kube.Claim.WithVersion("v1"))
	for _, set := range removals {
		if !set.LeavesClaims() || deleted[change.NamespaceRef(set.Ref.Namespace)] {
			continue
		}
		list, err := e.call.session.List(ctx, cluster.Scope{Resource: claims, Namespace: set.Ref.Namespace, MetadataOnly: true})
		if err != nil {
			e.call.journal.Warnf(set.Ref, "the PersistentVolumeClaims that it made stay, and could not be listed: %v", err)
		}
		for _, claim := range list.Items {
			ref := manifest.RefOf(claim)
			if _, isMember := deleted[ref]; !isMember && claim.GetDeletionTimestamp() == nil && kube.IsClaimOf(set.Live, ref.Name) {
				e.reportKept(set.LeftClaim(ref))
			}
		}
	}
}
