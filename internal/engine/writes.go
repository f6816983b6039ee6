package engine

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/internal/change"
	"github.com/settle/settle/internal/cluster"
	"github.com/settle/settle/internal/graph"
	"github.com/settle/settle/internal/write"
	"github.com/settle/settle/report"
	"github.com/settle/settle/status"
)

// A few more writes than the session sends at once, so that it never runs dry.
const maxWrites = cluster.MaxInFlight + 16

// dispatch starts as many of the queued writes as may be in flight.
func (r *run) dispatch() {
	for len(r.writeQueue) > 0 && !r.stopping {
		t := r.writeQueue[0]
		if action, done := r.Done[t.Node]; done && (t.recheck == nil || action == report.Created) {
			r.writeQueue = r.writeQueue[1:]
			r.wrote(t, t.surveyed, write.Outcome{Action: action, Object: t.surveyed})
			r.judgeDirty()
			continue
		}
		if r.writesInFlight >= maxWrites {
			return
		}
		r.writeQueue = r.writeQueue[1:]
		r.launch(t)
	}
}

func (r *run) launch(t *task) {
	r.reportProgress()
	job := write.Job{Item: t.Item, At: t.at, Live: r.tracker.latest(t.Ref)}
	if t.Writes() {
		t.baselines = r.baselines(t)
	}
	r.writesInFlight++
	release := sync.OnceFunc(func() { r.writesInFlight-- })
	job.OnDelay = func(cause *write.Error) {
		r.post(func() {
			release()
			r.hasWaited = true
			r.showDelay(t, cause.Trouble(status.Passing))
		})
	}
	r.spawn(func() func() {
		ctx, cancel := r.withTimeoutOf(t)
		defer cancel()
		record, err := r.perform(ctx, t, job)
		expired := errors.Is(ctx.Err(), context.DeadlineExceeded)
		return func() {
			release()
			switch {
			case err == nil:
				record()
			case expired:
				r.expire(t)
			default:
				r.refuse(t, err)
			}
		}
	})
}

// perform makes the task's requests, and returns what the run's goroutine is to do about the answer.
func (r *run) perform(ctx context.Context, t *task, job write.Job) (record func(), err error) {
	if r.BeforeWrite != nil {
		if err := r.BeforeWrite(ctx); err != nil {
			return nil, err
		}
	}
	// One that was absent needs no second look, as creating it fails if it has come since.
	if t.recheck != nil && job.Live != nil && t.Action != graph.Delete {
		job.Live, err = t.recheck.Object(r.ctx, t.at, t.Ref)
		if err != nil {
			return nil, fmt.Errorf("reading it again: %w", err)
		}
	}
	if t.Action == graph.Delete {
		if reading := r.Survey.Reading(t.Ref); reading.Presence == change.Unknown {
			return nil, fmt.Errorf("it cannot be deleted while %s", reading.Reason)
		}
		if err := r.BeforeDelete(ctx, t.Node); err != nil {
			return nil, err
		}
		deletion, err := r.Writer.Delete(ctx, job, func(live *unstructured.Unstructured) string { return r.Spare(t.Node, live) })
		return func() { r.deleted(t, deletion) }, err
	}
	job.Item, err = r.fill(ctx, t)
	if err != nil {
		return nil, err
	}
	outcome, err := r.Writer.Apply(ctx, job)
	return func() { r.wrote(t, job.Live, outcome) }, err
}

func (r *run) refuse(t *task, err error) {
	r.fail(t, blameRefusal(asWriteError(err).Trouble(status.Certain), r.Obstacles[t.Ref]))
}

// asWriteError also takes the errors of the reads and checkpoints before a write. An outage in those can pass, like one in the write.
func asWriteError(err error) *write.Error {
	if known, ok := errors.AsType[*write.Error](err); ok {
		return known
	}
	if cluster.IsTransient(err) {
		return &write.Error{Cause: report.CauseUnreachable, Message: err.Error()}
	}
	return &write.Error{Cause: report.CauseTaskFailed, Message: err.Error()}
}

func (r *run) wrote(t *task, before *unstructured.Unstructured, outcome write.Outcome) {
	object := outcome.Object
	t.action = outcome.Action
	t.uid = object.GetUID()
	t.phase = waiting
	switch {
	case outcome.Action == report.Created, outcome.Action == report.Replaced, before == nil || before.GetUID() != t.uid:
		t.written = object
	case outcome.Action == report.Configured && before.GetGeneration() != object.GetGeneration():
		t.before, t.written = before, object
	}
	if outcome.Action != report.Unchanged && outcome.Action != report.Skipped {
		r.group.NoteChange(time.Now())
		r.noteInputChange(t, before, object)
	}
	r.observe(t.Ref, object, false)
	r.Journal.Emit(report.Event{Type: report.ApplyEvent, Object: t.Ref, Action: t.action})
	r.touch(t)
	r.pass(t, graph.Exists)
}

func (r *run) deleted(t *task, deletion write.Deletion) {
	t.action = deletion.Action
	if deletion.Action != "" {
		r.Journal.Emit(report.Event{Type: report.DeleteEvent, Object: t.Ref, Action: deletion.Action, Message: deletion.Reason})
	}
	switch {
	case deletion.Action == report.Kept:
		if live := r.tracker.latest(t.Ref); live != nil && !r.Writer.MayDelete(live) {
			r.Writer.Ledger.Forget(t.Ref)
		}
		r.Journal.Warnf(t.Ref, "kept: %s", deletion.Reason)
		r.show(t, status.Verdict{State: status.Ready, Reason: "Kept", Message: deletion.Reason})
		r.settle(t, finished)
	case deletion.Leaving == nil:
		r.gone(t)
	default:
		t.uid, t.phase = deletion.Leaving.GetUID(), waiting
		// A finished Pod goes at once, and its watch may say so before this answer comes. No more news would follow.
		if s := r.tracker.objects[t.Ref]; !s.missing || s.object.GetUID() != t.uid {
			r.observe(t.Ref, deletion.Leaving, false)
		}
		r.touch(t)
		r.pass(t, graph.Exists)
	}
}

// gone ends a task whose object no longer exists.
func (r *run) gone(t *task) {
	if t.Action == graph.Delete {
		r.Writer.Ledger.Forget(t.Ref)
		r.forget(t.Ref)
	}
	r.show(t, status.Verdict{State: status.Absent})
	r.settle(t, finished)
}

// finishWrites lets the writes under way end, so that the record knows of them and a rollback does not race them.
func (r *run) finishWrites() {
	r.stopping = true
	r.drain(time.Second, func() bool { return r.writesInFlight == 0 })
}
