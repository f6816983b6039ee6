package deploy

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/settle/settle/internal/change"
	"github.com/settle/settle/internal/fault"
	"github.com/settle/settle/internal/normalize"
	"github.com/settle/settle/internal/plans"
	"github.com/settle/settle/internal/policy"
	"github.com/settle/settle/internal/record"
	"github.com/settle/settle/manifest"
	"github.com/settle/settle/report"
	"github.com/settle/settle/source"
)

// Test runs the tests that are stored with an app's last revision.
func Test(ctx context.Context, filter change.TestFilter, withLogs bool, o Options) (*report.Result, error) {
	return perform(ctx, o, func(ctx context.Context, c *call) error {
		if c.store == nil {
			return errNeedsApp
		}
		defer c.unlock()
		if err := c.lockExisting(ctx); err != nil {
			return err
		}
		p, err := c.propose(ctx, false, func(v *view) (change.Intent, error) { return v.intendTest(ctx, filter) })
		if err != nil {
			return err
		}
		revision := p.Change.Revision.Revision
		if len(p.Change.Tasks) == 0 {
			c.warnOfNoTests(revision)
			return nil
		}
		if revision.Outcome != report.Settled {
			c.warnf("revision %d, whose tests these are, has not settled", revision.Number)
		}
		e := c.newExecution(p, &c.result)
		e.recorder = testRecorder{call: c, record: p.record, members: e.writer.Ledger}
		if err := e.recorder.save(ctx); err != nil {
			return err
		}
		if err := e.test(ctx, withLogs); err != nil {
			return e.fail(err)
		}
		return e.end(nil)
	})
}

// lockExisting lets a test take the lock before it looks, as a run in progress may not have stored its revision yet.
func (c *call) lockExisting(ctx context.Context) error {
	r, err := c.store.Read(ctx)
	if err != nil {
		return err
	}
	if !r.Exists() {
		return change.NoApp(c.App)
	}
	_, err = c.acquire(ctx)
	return err
}

func (c *call) warnOfNoTests(revision record.Revision) {
	// A rollback to a revision of the first release leaves one that names no source, and has no stored tests.
	var remedy string
	if len(revision.Packages)+len(revision.Sources()) == 0 {
		remedy = "; if it was made from a chart that has some, apply that chart again"
	}
	c.warnf("revision %d of app %s has no tests%s", revision.Number, c.App, remedy)
}

func (e *execution) test(ctx context.Context, withLogs bool) error {
	if withLogs {
		// The graph deletes nothing until all the tests have passed. The logs are read then, or else at its end.
		e.keepLogs = sync.OnceFunc(func() { e.result.Logs = e.testLogs() })
		defer e.keepLogs()
	}
	return e.runTasks(ctx)
}

func (v *view) intendTest(ctx context.Context, filter change.TestFilter) (change.Intent, error) {
	r, err := v.record()
	if err != nil {
		return change.Intent{}, err
	}
	latest, err := change.FindRevision(v.App, r.Summary, 0)
	if err != nil {
		return change.Intent{}, err
	}
	stored, err := v.store.ReadSnapshot(ctx, latest)
	if errors.Is(err, record.ErrNoSnapshot) {
		return change.Intent{}, fault.Refusef("%w, so its tests cannot run: apply it again with ApplyOptions.Reapply", err)
	}
	if err != nil {
		return change.Intent{}, err
	}
	input := change.Input{Input: source.Input{Objects: stored.Objects, Tests: stored.Tests}}
	v.journal.Hide(secretsOf(stored))
	v.journal.Spare(append(normalize.Names(everyObject(input.Input)), v.App.Name, v.App.Namespace))

	// The objects were checked when they were stored.
	set, _ := policy.Read(stored.Objects, policy.Env{Namespace: v.App.Namespace})
	input.Items = set.Items
	const upgradeAPIs = true // The cluster may have been upgraded since.
	input.TestItems, err = v.takeTests(ctx, input, upgradeAPIs)
	if err != nil {
		return change.Intent{}, err
	}
	return change.ToTest(v.App, latest, input, filter)
}

// takeTests makes an input's tests fit to send. Only a run that is to run them does so, since a faulty test must not stop a deploy.
func (v *view) takeTests(ctx context.Context, in change.Input, upgradeAPIs bool) ([]policy.Item, error) {
	amongObjects := slices.DeleteFunc(slices.Clone(in.Objects), func(o manifest.Object) bool { return !policy.IsOnlyTest(o) })
	objects := slices.Concat(amongObjects, in.Tests)
	k, err := v.kinds()
	if err != nil {
		return nil, err
	}
	k.define(objects)
	if err := k.refreshIfMissing(ctx, v.session, kindsOf(objects)); err != nil {
		return nil, err
	}
	fit, warnings, normalizeErr := normalize.Objects(objects, normalize.Options{Namespace: v.App.Namespace, UpgradeAPIs: upgradeAPIs, Scope: k.scope})
	v.journal.Warn(warnings...)
	tests, warnings, policyErr := policy.ReadTests(plans.Each(fit, v.choices.Namer("tests")), in.Items)
	v.journal.Warn(warnings...)
	return tests, fault.Refuse(errors.Join(normalizeErr, policyErr, v.checkObjects(change.Input{Items: tests}, k)))
}

// testRecorder lists what the tests make among the members, so that a delete finds it.
// It leaves the last run and the revisions as they are, since a test says nothing of how the deploy went.
type testRecorder struct {
	noRecorder
	call    *call
	record  *record.Record
	members *record.Ledger
}

func (r testRecorder) save(ctx context.Context) error {
	r.record.Members = r.members.Members()
	return r.call.store.Save(ctx, r.record)
}

func (r testRecorder) end(*report.Error) error {
	// A run that has lost its lock says so itself.
	if !r.call.holdsLock() {
		return nil
	}
	ctx, cancel := r.call.wrapUp()
	defer cancel()
	if err := r.save(ctx); err != nil {
		return err
	}
	if err := r.call.store.Sweep(ctx, r.record, false); err != nil {
		r.call.warnf("%v", err)
	}
	return nil
}
