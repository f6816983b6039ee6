package deploy

import (
	"bytes"
	"context"
	"errors"
	"slices"

	"github.com/settle/settle/internal/graph"
	"github.com/settle/settle/internal/record"
	"github.com/settle/settle/internal/text"
	"github.com/settle/settle/manifest"
	"github.com/settle/settle/report"
	"github.com/settle/settle/source"
)

// Apply deploys a source.
func Apply(ctx context.Context, from source.Source, o Options) (*report.Result, error) {
	return perform(ctx, o, func(ctx context.Context, c *call) error {
		if c.RollbackOnFailure && c.store == nil {
			return refusef("--rollback-on-failure needs an app to keep revisions: name one with -a")
		}
		return c.deployOrRollBack(ctx, applying(from))
	})
}

func (c *call) deployOrRollBack(ctx context.Context, asked request) error {
	defer c.unlock()
	ch, err := c.deploy(ctx, asked)
	if err != nil && ch != nil && c.RollbackOnFailure {
		return errors.Join(err, ch.rollBackAfter(err))
	}
	return err
}

// deploy returns the change if it got as far as beginning it.
func (c *call) deploy(ctx context.Context, asked request) (*change, error) {
	ch, err := c.beginRun(ctx, func() (*change, error) {
		ch, err := c.workOut(ctx, asked)
		if err == nil && c.Preflight {
			err = ch.preflight(ctx)
		}
		return ch, err
	})
	if err != nil {
		return nil, err
	}
	ch.announce()
	err = ch.carryOut(ctx, func() error {
		if err := ch.confirmPlanMembers(ctx); err != nil {
			return err
		}
		if err := ch.prune(ctx); err != nil {
			return err
		}
		return ch.completeTakeover(ctx)
	})
	if err != nil {
		ch.afterFailure(err)
	} else {
		c.result.Notes = c.journal.Block(ch.input.Notes)
	}
	return ch, errors.Join(err, ch.recordEnd(err))
}

// carryOut runs the graph, and then, if that succeeds, the rest. The record follows the graph's progress.
func (ch *change) carryOut(ctx context.Context, rest func() error) error {
	ch.changed = true
	stored := ch.storeSnapshot(ctx)
	defer stored()
	follower := ch.followProgress(ctx)
	done, err := ch.execute(ctx, ch.graph, follower.note)
	follower.stop()
	ch.setProgress(done.Progress)
	if err := ch.absorb(done, err); err != nil {
		if n := len(ch.removal.doomed); n > 0 && ch.operation != report.Delete {
			ch.journal.Warnf(manifest.Ref{}, "%s not pruned, as the run did not succeed", text.Count(n, "object"))
		}
		return err
	}
	return rest()
}

// isReadOnly reports a run that has nothing to write or record, and so needs no lock.
func (ch *change) isReadOnly() bool {
	r, last := ch.removal, ch.record
	return ch.operation == report.Apply && ch.revision.isSettled && !ch.verifies() && last.Run.Outcome == report.Settled && last.Run.Operation != report.Delete &&
		!ch.takesOver(last) && !hasWork(ch.input.Plan) && bytes.Equal(last.Memory, ch.input.Memory) && len(last.Revisions) <= ch.History &&
		len(r.doomed)+len(r.gone)+len(r.foreign) == 0 &&
		!slices.ContainsFunc(r.kept, func(kept keptObject) bool {
			member, _ := ch.ledger.Get(kept.ref)
			return kept.forGood || member.Role != record.Dropped
		}) &&
		!slices.ContainsFunc(ch.graph.Nodes, func(node *graph.Node) bool {
			return ch.done[node] == "" && node.Action != graph.Barrier && node.Action != graph.Await
		})
}
