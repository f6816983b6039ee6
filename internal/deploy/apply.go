package deploy

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/settle/settle/internal/change"
	"github.com/settle/settle/internal/cluster"
	"github.com/settle/settle/internal/engine"
	"github.com/settle/settle/internal/fault"
	"github.com/settle/settle/internal/record"
	"github.com/settle/settle/internal/text"
	"github.com/settle/settle/report"
	"github.com/settle/settle/source"
	"github.com/settle/settle/status"
)

// Apply deploys a source.
func Apply(ctx context.Context, from source.Source, o Options) (*report.Result, error) {
	return perform(ctx, o, func(ctx context.Context, c *call) error {
		_, err := c.deployOrRollBack(ctx, c.applying(from))
		return err
	})
}

func (c *call) deployOrRollBack(ctx context.Context, asked request) (*execution, error) {
	if err := c.checkCanRollBack(); err != nil {
		return nil, err
	}
	defer c.unlock()
	e, err := c.deploy(ctx, asked, &c.result)
	if err != nil && e != nil && c.RollbackOnFailure {
		return e, also(err, c.rollBackAfter(e, err))
	}
	return e, err
}

func (c *call) checkCanRollBack() error {
	if c.RollbackOnFailure && c.store == nil {
		return fault.Refusef("ApplyOptions.RollbackOnFailure needs an app to keep revisions: set ApplyOptions.App")
	}
	return nil
}

// deploy is one apply or rollback from end to end. It returns the execution if it got as far as beginning it.
func (c *call) deploy(ctx context.Context, asked request, result *report.Result) (*execution, error) {
	e, err := c.begin(ctx, result, func() (*proposal, error) {
		p, err := c.proposeDeploy(ctx, asked)
		if asked.preflight && cluster.IsDenied(err) {
			return nil, c.preflightUnread(ctx, asked, err, result)
		}
		if err != nil {
			return nil, err
		}
		if input := p.intent.Input; c.RollbackOnFailure && (input.Plan != nil || input.Cleanup != nil) {
			c.warnf("ApplyOptions.RollbackOnFailure will do nothing, as the steps of a plan cannot be undone")
		}
		if asked.preflight {
			err = c.preflight(ctx, p, result)
		}
		return p, err
	})
	if err != nil {
		return nil, err
	}
	if err := e.deploy(ctx); err != nil {
		return e, e.fail(err)
	}
	result.Notes = c.journal.Block(e.intent.Input.Notes)
	return e, e.end(nil)
}

// deploy writes and waits, and only after that has succeeded removes anything.
func (e *execution) deploy(ctx context.Context) error {
	if err := e.recorder.storeImport(ctx); err != nil {
		return err
	}
	if err := e.runTasks(ctx); err != nil {
		if n := len(change.Deletions(e.Change.Removals)); n > 0 {
			e.call.warnf("%s not pruned, as the run did not succeed", text.Count(n, "object"))
		}
		return err
	}
	if e.waited {
		if err := e.verify(ctx); err != nil {
			return err
		}
	}
	if err := e.confirmPlanMembers(ctx); err != nil {
		return err
	}
	if e.Change.Defers {
		return nil
	}
	return e.finish(ctx)
}

// finish does what cannot be undone.
func (e *execution) finish(ctx context.Context) error {
	if err := e.prune(ctx); err != nil {
		return err
	}
	return e.completeTakeover(ctx)
}

// confirmPlanMembers keeps the verdict true when there is no plan to run, or only the rest of one: what earlier runs made must still be well.
func (e *execution) confirmPlanMembers(ctx context.Context) error {
	if e.Change.Plan == nil || !e.Change.Plan.Idle && e.Change.Resumed == nil || e.Change.Options.NoWait {
		return nil
	}
	members := leftByPlans(e.writer.Ledger.Members())
	if resumed := e.Change.Resumed; resumed != nil {
		made := sets.New(resumed.Made...)
		members = slices.DeleteFunc(members, func(m record.Member) bool { return !made.Has(m.Ref) })
	}
	w, err := e.call.listMembers(ctx, e.observer.kinds, members, true)
	if err != nil {
		return err
	}
	done, err := w.run(ctx, engine.WhilePresent, nil)
	for _, object := range done.Objects {
		if member, _ := e.writer.Ledger.Get(object.Object); object.State == status.Absent && !member.Unawaited {
			done.Failures = append(done.Failures, &report.Failure{Object: object.Object, Trouble: status.Trouble{
				Class:   status.Certain,
				Cause:   report.CauseVanished,
				Message: "it no longer exists",
				Remedy:  "run the plan that makes it, with kudo.Options.Plan",
			}})
		}
	}
	return e.call.absorb(e.result, done, err)
}

// leftByPlans returns the members that earlier plans made to last. A Job that has run may have been cleared away, or
// have failed in a plan that has nothing to do with this run, so it is left out.
func leftByPlans(members []record.Member) []record.Member {
	return slices.DeleteFunc(slices.Clone(members), func(m record.Member) bool {
		return m.Role != record.Step || m.Pending || change.MayExpire(m)
	})
}
