package deploy

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/settle/settle/internal/change"
	"github.com/settle/settle/internal/cluster"
	"github.com/settle/settle/internal/fault"
	"github.com/settle/settle/internal/graph"
	"github.com/settle/settle/internal/kube"
	"github.com/settle/settle/internal/normalize"
	"github.com/settle/settle/internal/plans"
	"github.com/settle/settle/internal/policy"
	"github.com/settle/settle/internal/record"
	"github.com/settle/settle/manifest"
	"github.com/settle/settle/report"
	"github.com/settle/settle/source"
)

// Delete removes an app's objects, and then its record.
func Delete(ctx context.Context, o Options) (*report.Result, error) {
	return perform(ctx, o, func(ctx context.Context, c *call) error { return c.deleteApp(ctx, review{}) })
}

func (c *call) deleteApp(ctx context.Context, reviewed review) error {
	if c.store == nil {
		return errNeedsApp
	}
	defer c.unlock()
	e, err := c.begin(ctx, &c.result, func() (*proposal, error) { return c.proposeDeletion(ctx, reviewed) })
	_, unreadable := errors.AsType[*record.UnreadableError](err)
	switch {
	case e != nil && (cluster.IsNamespaceTerminating(err) || cluster.IsNamespaceMissing(err)):
		return e.deleteWithoutHome(ctx)
	case (unreadable || errors.Is(err, fault.ErrNoApp)) && c.isDeletingHome(ctx):
		return c.endWithHome(ctx)
	case errors.Is(err, errNotItsOwn):
		c.warnf("app %s was not deployed by %s, so nothing was deleted", c.App, c.Controller)
		return nil
	case errors.Is(err, fault.ErrNoApp):
		c.warnf("there is no app %q in namespace %s, so nothing was deleted", c.App.Name, c.App.Namespace)
		return c.clearStaleLock(ctx)
	case err != nil:
		return err
	}
	if err := e.delete(ctx); err != nil {
		e.observer.catchUp(e.writer.Ledger)
		e.record.Dismantling = e.record.Dismantling && e.Change.HasDismantled(e.observer.observed)
		return e.fail(err)
	}
	return e.removeRecord(ctx)
}

func (c *call) proposeDeletion(ctx context.Context, reviewed review) (*proposal, error) {
	p, err := c.propose(ctx, false, func(v *view) (change.Intent, error) {
		if err := v.follow(ctx, reviewed); err != nil {
			return change.Intent{}, err
		}
		k, r, err := v.kindsAndRecord()
		if err != nil {
			return change.Intent{}, err
		}
		if !r.Exists() {
			return change.Intent{}, change.NoApp(c.App)
		}
		if c.Controller != (record.Controller{}) && !r.Controller.Is(c.Controller) {
			return change.Intent{}, errNotItsOwn
		}
		stored, err := c.lastSnapshot(ctx, r)
		if err != nil {
			return change.Intent{}, err
		}
		objects := everyObject(source.Input{Objects: stored.Objects, Plan: stored.Plan, Cleanup: stored.Cleanup})
		c.journal.Hide(secretsOf(stored))
		c.journal.Spare(normalize.Names(objects))
		k.define(plans.Written(stored.Cleanup))
		stored.Objects = plans.Each(stored.Objects, v.choices.Namer("objects"))
		stored.Cleanup = plans.NamedBy(stored.Cleanup, v.choices.Namer("cleanup"))
		return change.ToDelete(c.App, c.ChangeOptions, stored), nil
	})
	err = c.holdTo(ctx, reviewed, p, err)
	if err != nil {
		return nil, err
	}
	for _, node := range p.Graph.Nodes {
		if _, known := p.observer.kinds.Nearest(node.Kind()); node.Writes() && !known {
			return nil, fault.Refusef("%s: %s; %s", node.Ref, p.observer.kinds.whyUnknown(node.Kind()), change.SkipHooks)
		}
	}
	return p, nil
}

// lastSnapshot returns the input whose hooks and order the delete follows.
func (c *call) lastSnapshot(ctx context.Context, r *record.Record) (record.Snapshot, error) {
	for _, revision := range slices.Backward(r.Revisions) {
		snapshot, err := c.store.ReadSnapshot(ctx, revision)
		if !errors.Is(err, record.ErrNoSnapshot) {
			return snapshot, err
		}
		warning, refusal := change.WithoutRevision(revision, c.ChangeOptions, err)
		if refusal != nil {
			return record.Snapshot{}, refusal
		}
		if warning != "" {
			c.warnf("%s", warning)
		}
		// An earlier revision's hooks are not the app's any more, if this one worked without any.
		if revision.NoDeleteHooks && revision.Outcome == report.Settled {
			break
		}
	}
	return record.Snapshot{}, nil
}

func (e *execution) delete(ctx context.Context) error {
	if err := e.runTasks(ctx); err != nil {
		return err
	}
	e.reportLeftClaims(ctx, e.Change.Removals)
	left, err := e.reconsider(ctx)
	if err != nil {
		return err
	}
	// What the delete's own hooks made is in the result already, and is now reported as kept instead.
	released := map[manifest.Ref]bool{}
	for _, removal := range left {
		released[removal.Ref] = removal.Action == change.Release
	}
	e.result.Objects = slices.DeleteFunc(e.result.Objects, func(o report.Object) bool { return released[o.Object] })
	return e.leave(ctx, left)
}

// checkStillUnshared keeps a Namespace into which another app has been deployed while the delete's hooks or finalizers ran.
// If that may no longer be read, as when the delete has removed its own RoleBinding, the first answer stands.
func (e *execution) checkStillUnshared(ctx context.Context, ref manifest.Ref) error {
	if ref.GroupKind() != kube.Namespace {
		return nil
	}
	neighbours := func() (map[string]string, error) { return e.call.store.Neighbours(ctx) }
	tenant, err := e.observer.findTenant(ctx, ref.Name, neighbours)
	if err != nil {
		return err
	}
	if tenant.Presence == change.Present {
		return fmt.Errorf("app %q has been deployed into it since the delete began; delete again, which keeps this Namespace", tenant.App)
	}
	return nil
}

// removeRecord ends a delete. If the app's home is to go, the record goes with it, so that the home is never without one.
func (e *execution) removeRecord(ctx context.Context) error {
	for _, member := range e.writer.Ledger.Members() {
		if live := e.live(member.Ref); live != nil && live.GetDeletionTimestamp() != nil {
			e.call.warnf("the record stays until every object is gone: run settle delete again")
			return e.end(nil)
		}
	}
	home := slices.DeleteFunc(change.Deletions(e.Change.Removals), func(item policy.Item) bool {
		return item.Ref() != change.NamespaceRef(e.Change.App.Namespace)
	})
	if len(home) == 0 {
		return e.call.store.Remove(ctx, e.record)
	}
	g, err := graph.Removal(graph.RemovalInput{Live: home})
	if err != nil {
		return err
	}
	e.record.Dismantling = true
	if err := e.end(nil); err != nil {
		return err
	}
	e.call.unlock()
	e.call.session.Guard(nil)
	return e.run(ctx, g)
}

// clearStaleLock removes the lock of a run that died just after deleting the record, or just before writing it.
func (c *call) clearStaleLock(ctx context.Context) error {
	if locked, err := c.store.IsLocked(ctx); !locked || c.lock != nil {
		return err
	}
	// In a Namespace that is being deleted, the lock goes by itself.
	if _, err := c.acquire(ctx); !cluster.IsNamespaceTerminating(err) {
		return err
	}
	return nil
}
