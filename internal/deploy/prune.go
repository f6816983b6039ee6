package deploy

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/settle/settle/internal/cluster"
	"github.com/settle/settle/internal/graph"
	"github.com/settle/settle/internal/policy"
	"github.com/settle/settle/internal/record"
	"github.com/settle/settle/manifest"
	"github.com/settle/settle/report"
	"github.com/settle/settle/status"
)

// prune deletes what the input no longer has. It runs only after success.
func (ch *change) prune(ctx context.Context) error {
	ch.dropAliases()
	if len(ch.removal.doomed) > 0 {
		g, err := graph.Removal(graph.RemovalInput{Live: ch.removal.doomed, Stored: ch.input.set.Items})
		if err != nil {
			return err
		}
		if err := ch.absorb(ch.execute(ctx, g, nil)); err != nil {
			return err
		}
	}
	return ch.settleLeftovers(ctx)
}

// dropAliases spares an object that is wanted under another group, which serves the very same object.
func (ch *change) dropAliases() {
	if len(ch.removal.doomed) == 0 {
		return
	}
	wanted := map[types.UID]bool{}
	for ref := range ch.wanted {
		if live := ch.survey.Object(ref); live != nil {
			wanted[live.GetUID()] = true
		}
	}
	ch.removal.doomed = slices.DeleteFunc(ch.removal.doomed, func(item policy.Item) bool {
		if wanted[item.GetUID()] {
			ch.ledger.Forget(item.Ref())
		}
		return wanted[item.GetUID()]
	})
}

// settleLeftovers reports what is not deleted, and brings the ledger in line.
func (ch *change) settleLeftovers(ctx context.Context) error {
	r := ch.removal
	for _, ref := range r.gone {
		ch.ledger.Forget(ref)
	}
	for _, ref := range r.foreign {
		if member, _ := ch.ledger.Get(ref); member.UID != "" {
			ch.reportKept(ref, "it has been replaced, or has lost this app's label, so it is no longer this app's")
		}
		ch.letGo(ref)
	}
	for _, ref := range r.unknown {
		ch.journal.Warnf(ref, "not deleted yet, as the API server for %s is not answering", ref.Group)
	}
	for _, kept := range r.kept {
		ch.reportKept(kept.ref, kept.reason)
		if !kept.forGood && r.occasion == pruning {
			if _, member := ch.ledger.Get(kept.ref); member {
				ch.ledger.Update(kept.ref, func(m *record.Member) { m.Role = record.Dropped })
			}
			continue
		}
		if err := ch.writer.Release(ctx, ch.address(kept.ref), ch.survey.Object(kept.ref)); err != nil {
			return fmt.Errorf("letting go of %s: %w", kept.ref, err)
		}
		ch.letGo(kept.ref)
		delete(ch.writer.Inherited, kept.ref)
	}
	return nil
}

// keepWhatHooksLeft adds to the kept objects those that a delete's own hooks and plan made, and that it did not delete.
func (ch *change) keepWhatHooksLeft() {
	decided, left := map[manifest.Ref]bool{}, map[manifest.Ref]bool{}
	for _, node := range ch.graph.Nodes {
		decided[node.Ref] = decided[node.Ref] || node.Action == graph.Delete
	}
	for _, kept := range ch.removal.kept {
		decided[kept.ref] = true
	}
	for _, node := range ch.graph.Nodes {
		live := ch.survey.Object(node.Ref)
		if !writes(node) || decided[node.Ref] || left[node.Ref] || live == nil || !ch.writer.MayDelete(live) {
			continue
		}
		if kept, keep := ch.protect(live, ch.removal.occasion); keep {
			ch.removal.kept, left[node.Ref] = append(ch.removal.kept, kept), true
		}
	}
	ch.result.Objects = slices.DeleteFunc(ch.result.Objects, func(o report.Object) bool { return left[o.Object] })
}

// letGo moves an object that stays in the cluster from the members to the former members.
func (ch *change) letGo(ref manifest.Ref) {
	ch.ledger.Forget(ref)
	ch.record.LetGo = append(ch.record.LetGo, record.Member{Ref: ref, Version: ch.address(ref).Version})
}

func (ch *change) reportKept(ref manifest.Ref, reason string) {
	ch.journal.Emit(report.Event{Type: report.DeleteEvent, Object: ref, Action: report.Kept, Message: reason})
	ch.journal.Warnf(ref, "kept: %s", reason)
	ch.result.Objects = append(ch.result.Objects, report.Object{
		Object: ref, Action: report.Kept, Verdict: status.Verdict{State: status.Ready, Reason: "Kept", Message: ch.journal.Line(reason)},
	})
}

// address is where an object that exists can be found.
func (ch *change) address(ref manifest.Ref) cluster.Address {
	resource, _ := ch.kinds.Nearest(ch.survey.Object(ref).GroupVersionKind())
	return resource.At(ref.Namespace, ref.Name)
}
