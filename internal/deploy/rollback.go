package deploy

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/settle/settle/internal/record"
	"github.com/settle/settle/internal/text"
	"github.com/settle/settle/manifest"
	"github.com/settle/settle/report"
	"github.com/settle/settle/source"
)

// Rollback deploys an earlier revision's input again. Number 0 is the last good one before the current.
func Rollback(ctx context.Context, number int, o Options) (*report.Result, error) {
	return perform(ctx, o, func(ctx context.Context, c *call) error {
		if c.store == nil {
			return errNeedsApp
		}
		return c.deployOrRollBack(ctx, rollingBack(number))
	})
}

var errNeedsApp = refusef("this needs an app: name one with -a")

func rollingBack(number int) request {
	return request{report.Rollback, func(ctx context.Context, v *view) (source.Source, string, error) {
		r, err := v.record()
		if err != nil {
			return nil, "", err
		}
		target, err := chooseRevision(v.App, r, number)
		if err != nil {
			return nil, "", err
		}
		if latest := r.Latest(); target.Digest == latest.Digest && latest.Outcome == report.Settled {
			v.journal.Warnf(manifest.Ref{}, "revision %d has the same objects as the current one, so nothing is undone: name an earlier revision to go further back", target.Number)
		}
		snapshot, err := v.store.ReadSnapshot(ctx, *target)
		if errors.Is(err, record.ErrNoSnapshot) {
			err = refusef("%w: choose another", err)
		}
		return source.Objects(snapshot.Objects...), fmt.Sprintf("rollback to %d", target.Number), err
	}}
}

func chooseRevision(app record.App, r *record.Record, number int) (*record.Revision, error) {
	if r.Latest() == nil {
		return nil, noApp(app)
	}
	history := text.Command("settle", "history", "-a", app.Name, "-n", app.Namespace)
	target := r.LastGood(r.Latest().Number)
	if number != 0 {
		i := slices.IndexFunc(r.Revisions, func(revision record.Revision) bool { return revision.Number == number })
		if i < 0 {
			return nil, refusef("app %s has no revision %d: %s lists those that are kept", app, number, history)
		}
		target = &r.Revisions[i]
	}
	if target == nil {
		return nil, refusef("app %s has no good revision before %d: name one of those that %s lists", app, r.Latest().Number, history)
	}
	if target.PlanDigest != "" || r.Latest().PlanDigest != "" {
		return nil, refusef("app %s runs plans, whose steps cannot be undone: apply the package with the parameters that you want", app)
	}
	return target, nil
}

// prepareRollback notes what exists now, as a rollback after a failure removes only what the failed run has made.
func (ch *change) prepareRollback() {
	if !ch.RollbackOnFailure {
		return
	}
	if ch.input.Plan != nil || ch.input.Cleanup != nil {
		ch.journal.Warnf(manifest.Ref{}, "--rollback-on-failure will do nothing, as the steps of a plan cannot be undone")
	}
	ch.existing = map[manifest.Ref]bool{}
	for _, ref := range slices.AppendSeq(ch.holdings(), maps.Keys(ch.wanted)) {
		ch.existing[ref] = ch.survey.Object(ref) != nil
	}
}

// rollBackAfter returns to the last good revision under the same lock. The result still describes the run that failed.
func (ch *change) rollBackAfter(cause error) error {
	if !ch.holdsLock() || outcomeOf(interpret(ch.caller, cause)) == report.Interrupted {
		return nil
	}
	target, err := chooseRevision(ch.App, ch.record, 0)
	if wasGood := ch.revision.isSettled && !ch.revision.Unverified; err != nil || wasGood {
		reason := "the input is that of the last good revision"
		if !wasGood {
			reason = err.Error()
		}
		ch.journal.Warnf(manifest.Ref{}, "not rolled back: %s", reason)
		return nil
	}
	failed := ch.result
	ch.result = report.Result{}
	ch.MaxPrune, ch.Preflight, ch.Adopt, ch.Reapply = nil, false, false, false
	ch.predating = ch.existing
	ctx, cancel := ch.withTimeout()
	defer cancel()
	_, err = ch.deploy(ctx, rollingBack(target.Number))
	ch.result = failed
	if err != nil {
		ch.journal.Warnf(manifest.Ref{}, "the rollback to revision %d did not succeed either: %v", target.Number, err)
		return fmt.Errorf("the rollback to revision %d did not succeed either: %s", target.Number, ch.journal.Block(err.Error()))
	}
	ch.result.RolledBackTo = target.Number
	return nil
}
