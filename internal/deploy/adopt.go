package deploy

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/settle/settle/internal/cluster"
	"github.com/settle/settle/internal/record"
	"github.com/settle/settle/internal/takeover"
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

// inherit notes which of the predecessors' objects are still theirs.
func (ch *change) inherit() {
	ch.writer.Inherited = map[manifest.Ref]types.UID{}
	for _, predecessor := range ch.predecessors {
		for _, ref := range predecessor.Objects {
			if live := ch.survey.Object(ref); live != nil && predecessor.Owns(live) {
				ch.writer.Inherited[ref] = live.GetUID()
			}
		}
	}
}

// eachInherited visits the inherited objects that still exist, side by side.
func (ch *change) eachInherited(visit func(cluster.Address, *unstructured.Unstructured) error) error {
	var group errgroup.Group
	group.SetLimit(cluster.MaxInFlight)
	for _, ref := range slices.Collect(maps.Keys(ch.writer.Inherited)) {
		if live := ch.survey.Object(ref); live != nil && live.GetDeletionTimestamp() == nil {
			group.Go(func() error { return visit(ch.address(ref), live) })
		}
	}
	return group.Wait()
}

// completeTakeover retires the old records, once the app's own lists all that they did.
func (ch *change) completeTakeover(ctx context.Context) error {
	if len(ch.predecessors) == 0 {
		return nil
	}
	err := ch.eachInherited(func(at cluster.Address, live *unstructured.Unstructured) error {
		ref := manifest.RefOf(live)
		if _, member := ch.ledger.Get(ref); member || !ch.writer.MayDelete(live) {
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
	for _, predecessor := range ch.predecessors {
		if err := predecessor.Retire(ctx, ch.session); err != nil {
			return err
		}
		ch.journal.Warnf(manifest.Ref{}, "took over the %s and retired its record, so that tool can no longer change or delete the app", predecessor.Name)
	}
	ch.predecessors = nil
	return ch.eachInherited(func(at cluster.Address, live *unstructured.Unstructured) error {
		return ch.writer.ClearOldMarks(ctx, at, live)
	})
}

// abandonTakeover leaves the old tool able to go on after a failure.
func (ch *change) abandonTakeover(ctx context.Context) {
	for _, predecessor := range ch.predecessors {
		ch.journal.Warnf(manifest.Ref{}, "the %s stays in place until a run succeeds", predecessor.Name)
		if predecessor.Manager == "" {
			continue
		}
		err := ch.eachInherited(func(at cluster.Address, live *unstructured.Unstructured) error {
			return ch.writer.HandBack(ctx, at, live, predecessor.Manager)
		})
		if err != nil {
			ch.journal.Warnf(manifest.Ref{}, "the %s may meet field conflicts: %v", predecessor.Name, err)
		}
	}
}
