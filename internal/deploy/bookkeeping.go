package deploy

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/settle/settle/internal/engine"
	"github.com/settle/settle/internal/graph"
	"github.com/settle/settle/internal/policy"
	"github.com/settle/settle/internal/record"
	"github.com/settle/settle/manifest"
	"github.com/settle/settle/report"
)

// maxMessage keeps a failure's text from crowding the record.
const maxMessage = 1000

// recordStart says that the run is in progress, and lists its objects beside the old ones before any is written.
func (ch *change) recordStart(ctx context.Context) error {
	r, now := ch.record, ch.now()
	ch.untidy = r.Run.Outcome == report.Running || ch.revision.snapshot != nil && !ch.revision.isNew
	if r.Run.Outcome == report.Running {
		r.Abandon()
	}
	earlierSteps := r.Run.Steps
	r.Holder = ch.lock.Holder()
	r.Run = report.Run{Operation: ch.operation, Outcome: report.Running, Revision: ch.revision.Number, By: record.Who(), Started: now}
	if ch.operation != report.Delete {
		ch.recordInput(earlierSteps)
	} else if latest := r.Latest(); latest != nil && latest.PlanDigest != "" {
		r.UnfinishedPlan = "cleanup" // should the delete not finish, the next apply must deploy again
	}
	ch.setProgress(engine.Opening(ch.graph))
	ch.enter(ch.graph)
	ch.noteUnwrittenMarks()
	return ch.save(ctx)
}

func (ch *change) now() time.Time { return ch.session.Now().UTC().Truncate(time.Millisecond) }

func (ch *change) recordInput(earlierSteps []report.Step) {
	r, in := ch.record, ch.input
	r.Memory, r.Adopting, r.Dismantling = in.Memory, len(ch.predecessors) > 0, false
	switch {
	case hasWork(in.Plan):
		r.UnfinishedPlan = in.Plan.Name
	case in.Plan == nil:
		r.UnfinishedPlan = ""
	case r.UnfinishedPlan == "":
		r.Run.Steps = earlierSteps
	}
	if ch.revision.isSettled {
		return
	}
	current := ch.revision.Revision
	current.Outcome, current.By, current.Time = report.Running, r.Run.By, r.Run.Started
	if ch.revision.isNew {
		r.Revisions = append(r.Revisions, current)
	} else {
		*r.Latest() = current
	}
}

// enter lists what the graph may write, so that a run which dies leaves no orphan.
func (ch *change) enter(g *graph.Graph) {
	for _, node := range g.Nodes {
		if !writes(node) {
			continue
		}
		if live := ch.survey.Object(node.Ref); live != nil && node.Item.Write == policy.CreateOnly && !ch.writer.MayWrite(live) {
			ch.ledger.Forget(node.Ref)
			continue
		}
		ch.ledger.Update(node.Ref, func(m *record.Member) {
			m.Version, m.Unawaited, m.Pending = node.Item.GroupVersionKind().Version, node.Item.NoWait, m.Pending || ch.done[node] == ""
			m.KeepOnPrune, m.KeepOnDelete = keepMarks(node.Item.Keep)
			switch {
			case node.Item.Hook != nil:
				m.Role = record.Hook
			case len(node.Step) > 0:
				m.Role = record.Step
			default:
				m.Role = record.Plain
			}
		})
	}
}

// noteUnwrittenMarks records the keep marks of members that the input now leaves alone, as the cluster will never show them.
func (ch *change) noteUnwrittenMarks() {
	for _, item := range ch.input.set.Items {
		if item.Write < policy.AwaitOnly {
			continue
		}
		if _, member := ch.ledger.Get(item.Ref()); member {
			ch.ledger.Update(item.Ref(), func(m *record.Member) { m.KeepOnPrune, m.KeepOnDelete = keepMarks(item.Keep) })
		}
	}
}

func (ch *change) setProgress(progress engine.Progress) {
	run := &ch.record.Run
	run.Done, run.Total = progress.Done, progress.Total
	if len(progress.Steps) == 0 {
		return
	}
	run.Steps = make([]report.Step, len(progress.Steps))
	for i, step := range progress.Steps {
		run.Steps[i] = report.Step{Path: step.Path, Status: step.Status}
	}
}

func (ch *change) save(ctx context.Context) error {
	ch.record.Members = ch.ledger.Members()
	ch.record.LetGo = slices.DeleteFunc(ch.record.LetGo, func(former record.Member) bool {
		_, back := ch.ledger.Get(former.Ref)
		return back
	})
	return ch.store.Save(ctx, ch.record)
}

// storeSnapshot writes the revision's manifests beside the run, and returns a function that waits for that.
func (ch *change) storeSnapshot(ctx context.Context) (wait func()) {
	if ch.revision.snapshot == nil {
		return func() {}
	}
	stored := ahead(ch.call, func() (struct{}, error) {
		return struct{}{}, ch.store.WriteSnapshot(ctx, ch.revision.Blob, ch.revision.snapshot)
	})
	return func() {
		if _, err := stored(); err != nil && ctx.Err() == nil {
			ch.journal.Warnf(manifest.Ref{}, "revision %d cannot be rolled back to: %v", ch.revision.Number, err)
		}
	}
}

// recordEnd stores the run's outcome. A run that has lost its lock leaves the record alone.
func (ch *change) recordEnd(cause error) error {
	if !ch.holdsLock() {
		if ch.lock != nil && !errors.Is(cause, record.ErrLockLost) {
			return record.ErrLockLost
		}
		return nil
	}
	r := ch.record
	cause = interpret(ch.caller, cause)
	r.Run.Outcome, r.Run.Finished = outcomeOf(cause), ch.now()
	if cause != nil && r.Run.Outcome != report.Interrupted { // the outcome says all
		first, _, _ := strings.Cut(cause.Error(), "\n")
		message := ch.journal.Line(first)
		r.Run.Message = strings.ToValidUTF8(message[:min(len(message), maxMessage)], "")
	}
	if ch.operation != report.Delete {
		if !ch.revision.isSettled || ch.verifies() && r.Run.Outcome != report.Interrupted {
			r.Latest().Outcome, r.Latest().Unverified = r.Run.Outcome, ch.NoWait && cause == nil
		}
		if cause == nil {
			r.Installed, r.Adopting, r.UnfinishedPlan = true, false, ""
		}
		before := len(r.Revisions)
		r.Trim(ch.History)
		ch.untidy = ch.untidy || len(r.Revisions) < before
	}
	ctx, cancel := ch.wrapUp()
	defer cancel()
	if err := ch.save(ctx); err != nil {
		return err
	}
	if err := ch.store.Sweep(ctx, r, ch.untidy); err != nil {
		ch.journal.Warnf(manifest.Ref{}, "%v", err)
	}
	return nil
}
