package deploy

import (
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/settle/settle/internal/cluster"
	"github.com/settle/settle/internal/policy"
	"github.com/settle/settle/internal/record"
	"github.com/settle/settle/internal/takeover"
	"github.com/settle/settle/internal/write"
	"github.com/settle/settle/manifest"
)

// findPredecessors looks for other tools' records of the app.
func (ch *change) findPredecessors(ctx context.Context, v *view) error {
	if !ch.takesOver(ch.record) {
		return nil
	}
	finders := []func() (*takeover.Predecessor, error){v.release, func() (*takeover.Predecessor, error) {
		return takeover.Kapp(ctx, ch.session, ch.kinds.served, ch.App.Name, ch.App.Namespace)
	}}
	if inventory := ch.input.set.Inventory; inventory != nil {
		finders = append(finders, func() (*takeover.Predecessor, error) { return takeover.CLIUtils(ctx, ch.session, *inventory) })
	}
	for _, find := range finders {
		found, err := find()
		if err != nil {
			return err
		}
		if found != nil {
			ch.predecessors = append(ch.predecessors, found)
		}
	}
	return nil
}

// inherit notes which of the predecessors' objects are still theirs, less those that the input says to leave alone.
func (ch *change) inherit() {
	ch.writer.Inherited = map[manifest.Ref]types.UID{}
	if ch.input == nil || !ch.takesOver(ch.record) {
		return
	}
	for _, predecessor := range ch.predecessors {
		for _, ref := range predecessor.Objects {
			if live := ch.survey.Object(ref); live != nil && predecessor.Owns(live) {
				ch.writer.Inherited[ref] = live.GetUID()
			}
		}
	}
	warned := map[string]bool{}
	for _, item := range ch.input.set.Items {
		switch live := ch.survey.Object(item.Ref()); {
		case item.Write >= policy.AwaitOnly:
			delete(ch.writer.Inherited, item.Ref())
		case ch.Adopt && live != nil && !ch.writer.Marks(live) && takeover.IsListed(live) && !ch.isPredecessors(live) && !warned[takeover.Marks(live)]:
			warned[takeover.Marks(live)] = true
			owner, _ := takeover.Owner(ch.caller, ch.session, live, ch.App.Namespace)
			ch.journal.Warnf(item.Ref(), "it is marked as belonging to %s, which this run does not retire, so that tool may still delete it", owner)
		}
	}
}

// warnOfTakingMembers names the apps that --adopt takes objects from.
func (ch *change) warnOfTakingMembers(ctx context.Context) {
	if !ch.Adopt {
		return
	}
	owners := map[string]string{}
	for _, node := range ch.graph.Nodes {
		live := ch.survey.Object(node.Ref)
		if !writes(node) || live == nil || !ch.writer.IsAnotherApps(live) || !ch.writer.MayWrite(live) {
			continue
		}
		claimant := write.Claimant(live)
		if owners[claimant] == "" {
			owners[claimant], _ = ch.writer.DescribeApp(ctx, ch.session, live)
		}
		ch.journal.Warnf(node.Ref, "taking it from %s", owners[claimant])
	}
}

func (ch *change) isPredecessors(live *unstructured.Unstructured) bool {
	return slices.ContainsFunc(ch.predecessors, func(p *takeover.Predecessor) bool { return p.Owns(live) })
}

// eachHeld visits the members and inherited objects that are known to exist, side by side.
func (ch *change) eachHeld(visit func(cluster.Address, *unstructured.Unstructured) error) error {
	var group errgroup.Group
	group.SetLimit(cluster.MaxInFlight)
	for _, ref := range ch.holdings() {
		if live := ch.survey.Object(ref); live != nil && live.GetDeletionTimestamp() == nil {
			group.Go(func() error { return visit(ch.address(ref), live) })
		}
	}
	return group.Wait()
}

// completeTakeover retires the old records, once the app's own lists all that they did.
// They go last: while one exists, a run that died here is finished by the next.
func (ch *change) completeTakeover(ctx context.Context) error {
	if len(ch.predecessors) == 0 {
		return nil
	}
	err := ch.eachHeld(func(at cluster.Address, live *unstructured.Unstructured) error {
		ref := manifest.RefOf(live)
		if _, member := ch.ledger.Get(ref); member && ch.writer.Marks(live) || !ch.isPredecessors(live) || !ch.writer.MayDelete(live) {
			return nil
		}
		ch.ledger.Update(ref, func(m *record.Member) { m.Version, m.UID, m.Role = at.Version, live.GetUID(), record.Dropped })
		_, err := ch.writer.Mark(ctx, at, live)
		return err
	})
	if err != nil {
		return fmt.Errorf("taking over what is kept: %w", err)
	}
	if err := ch.save(ctx); err != nil {
		return err
	}
	err = ch.eachHeld(func(at cluster.Address, live *unstructured.Unstructured) error {
		if _, member := ch.ledger.Get(manifest.RefOf(live)); !member || !ch.isPredecessors(live) {
			return nil
		}
		return ch.writer.ClearOldMarks(ctx, at, live)
	})
	if err != nil {
		return fmt.Errorf("removing the old tool's marks: %w", err)
	}
	for ; len(ch.predecessors) > 0; ch.predecessors = ch.predecessors[1:] {
		if err := ch.predecessors[0].Retire(ctx, ch.session); err != nil {
			return err
		}
		ch.journal.Warnf(manifest.Ref{}, "took over the %s and retired its record, so that tool can no longer change or delete the app", ch.predecessors[0].Name)
	}
	return nil
}

// abandonTakeover leaves the old tool able to go on after a failure, with the old input or the new.
func (ch *change) abandonTakeover(ctx context.Context) {
	for _, predecessor := range ch.predecessors {
		ch.journal.Warnf(manifest.Ref{}, "the %s stays in place until a run succeeds", predecessor.Name)
		err := ch.eachHeld(func(at cluster.Address, live *unstructured.Unstructured) error {
			if member, _ := ch.ledger.Get(manifest.RefOf(live)); member.Role == record.Hook {
				return nil
			}
			return ch.writer.HandBack(ctx, at, predecessor)
		})
		if err != nil {
			ch.journal.Warnf(manifest.Ref{}, "the %s may meet field conflicts: %v", predecessor.Name, err)
		}
	}
}
