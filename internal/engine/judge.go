package engine

import (
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/internal/graph"
	"github.com/settle/settle/internal/patience"
	"github.com/settle/settle/internal/write"
	"github.com/settle/settle/report"
	"github.com/settle/settle/status"
)

const (
	// A settled object is watched for going bad only if the run lasts this long.
	relapseDelay = 2 * time.Second
	// hintAfter is how long a wait lasts before its rule's advice is shown.
	hintAfter = 3 * time.Second
	// evidenceWait is how long a certain failure waits for the pods that would explain it.
	evidenceWait = 2 * time.Second
)

func (r *run) judgeDirty() {
	for r.notePhase(); len(r.dirty) > 0; r.notePhase() {
		batch := r.dirty
		r.dirty = nil
		for _, t := range batch {
			if t.isDirty = false; t.phase == waiting || t.phase == settled {
				r.judge(t)
			}
		}
	}
}

// notePhase has troubled objects judged again when their neighbours' state has changed.
func (r *run) notePhase() {
	if phase := r.neighbours.Phase(); phase != r.phase {
		r.phase = phase
		for t := range r.troubled {
			r.touch(t)
		}
	}
}

func (r *run) judge(t *task) {
	s := r.tracker.objects[t.Ref]
	switch {
	case t.phase == waiting && t.Item.Timeout > 0 && time.Since(t.started) >= t.Item.Timeout && r.Mode != Glance:
		r.expire(t)
	case s.unreadable != nil && t.phase == waiting:
		r.fail(t, status.Trouble{Class: status.Certain, Cause: report.CauseForbidden, Message: "it cannot be read: " + s.unreadable.Error()})
	case t.Action == graph.Delete || r.Mode == UntilGone:
		r.judgeLeaving(t, s)
	case s.object == nil:
		r.judgeAbsent(t)
	case s.missing || t.uid != "" && t.uid != s.object.GetUID():
		r.judgeMissing(t, s)
	default:
		r.pass(t, graph.Exists)
		r.judgePresent(t, s.object)
	}
}

func (r *run) deadline(t *task) time.Time {
	if t.Item.Timeout == 0 || t.phase != waiting {
		return time.Time{}
	}
	return t.started.Add(t.Item.Timeout)
}

// evaluate runs the object's rule, and reports whether the rule went without something that is on its way.
func (r *run) evaluate(t *task, object *unstructured.Unstructured) (verdict status.Verdict, loading bool) {
	subject := status.Subject{
		Object: object, Manifest: t.Item.Unstructured, Before: t.before, Written: t.written, Previous: t.judged, Since: t.since, Now: r.Session.Now(),
	}
	if t.awaited {
		subject.Lookup = func(q status.Query) ([]metav1.Object, status.Availability) {
			found, availability := r.lookup(t, q)
			// Events only add evidence, and are not waited for.
			loading = loading || availability == status.Loading && (q.Kind != eventKind || r.Mode == Glance)
			return found, availability
		}
		subject.Schema = func() (status.Schema, status.Availability) {
			shape, availability := r.schema(t)
			loading = loading || availability == status.Loading
			return shape, availability
		}
	}
	if t.rule == nil {
		t.rule = r.ruleFor(t, object)
	}
	t.judged = t.rule(subject)
	// With no manifest every pause counts as wanted, but the object itself shows whether settle asked for it.
	if t.judged.State == status.Suspended && subject.Manifest == nil {
		if subject.Manifest = write.AsApplied(object); subject.Manifest != nil {
			t.judged = t.rule(subject)
		}
	}
	return t.judged, loading
}

func (r *run) judgePresent(t *task, object *unstructured.Unstructured) {
	verdict, loading := r.evaluate(t, object)
	now := time.Now()
	if !t.awaited {
		if verdict.State == status.Failed && r.Mode != Glance {
			r.Journal.Warnf(t.Ref, "it has failed, which does not fail the run, as it is not waited for: %s", verdict.Message)
		}
		r.show(t, verdict)
		r.settle(t, finished)
		return
	}
	r.readLogsOf(t, verdict.Troubles)
	if trouble := r.interference(t, object); trouble != nil {
		r.fail(t, *trouble)
		return
	}
	if verdict.State == status.Failed {
		r.judgeFailed(t, verdict, loading, now)
		return
	}
	// An autoscaler's later change is not this run's to wait for.
	if t.phase == settled && verdict.State == status.Progressing && len(verdict.Troubles) == 0 && object.GetGeneration() != t.generation {
		return
	}
	decision := t.timers.Decide(patience.Observation{Verdict: verdict, Now: now, ServerNow: r.Session.Now(), Loading: loading, Waited: r.waited(t, object)})
	if decision.Settled {
		r.judgeSettled(t, object, verdict, decision.Assumed)
		return
	}
	if decision.Proving > 0 {
		verdict.State, verdict.Reason = status.Progressing, "Stabilizing"
		verdict.Message = fmt.Sprintf("running; making sure that it stays up for %s", decision.Proving)
	}
	r.reopen(t)
	if r.Mode == Glance && !loading {
		r.show(t, verdict)
		r.settle(t, finished)
		return
	}
	if !loading || t.action != report.Unchanged && t.Action != graph.Await {
		r.show(t, withArrivals(verdict, t.arrived))
	}
	r.keepWaiting(t, verdict, decision, now)
}

func (r *run) keepWaiting(t *task, verdict status.Verdict, decision patience.Decision, now time.Time) {
	if r.troubled[t] = true; len(verdict.Troubles) == 0 {
		delete(r.troubled, t)
	}
	if decision.Fatal != nil && r.FailFast && r.Mode != Glance {
		r.failUnlessMended(t, *decision.Fatal)
	}
	var recheckAt, hintAt time.Time
	if verdict.Recheck > 0 {
		recheckAt = now.Add(verdict.Recheck)
	}
	if verdict.Hint != "" && now.Sub(t.started) >= hintAfter {
		r.Journal.Warnf(t.Ref, "%s", verdict.Hint)
	} else if verdict.Hint != "" {
		hintAt = t.started.Add(hintAfter)
	}
	r.wake(t, decision.Again, recheckAt, hintAt, r.deadline(t))
	if r.Mode != Glance {
		r.track(t, 0)
	}
}

func (r *run) judgeSettled(t *task, object *unstructured.Unstructured, verdict status.Verdict, assumed bool) {
	if assumed {
		r.Journal.Warnf(t.Ref, "%s", verdict.Assumption)
		verdict = status.Verdict{State: status.Ready, Reason: "Assumed", Message: verdict.Assumption}
	}
	if verdict.State == status.Suspended {
		r.Journal.Warnf(t.Ref, "not waited for, as it is suspended: %s", verdict.Message)
	}
	r.show(t, verdict)
	t.stopAlarm()
	_, hasStatus := object.Object["status"]
	if t.Once || verdict.Final || r.Mode == Glance || !hasStatus && !assumed {
		r.settle(t, finished)
		return
	}
	t.generation = object.GetGeneration()
	r.settle(t, settled)
	if t.generation > 0 {
		r.track(t, relapseDelay)
	}
}

func (r *run) judgeFailed(t *task, verdict status.Verdict, loading bool, now time.Time) {
	if t.loadingSince.IsZero() {
		t.loadingSince = now
	}
	if until := t.loadingSince.Add(evidenceWait); loading && now.Before(until) {
		r.reopen(t)
		r.wake(t, until)
		return
	}
	trouble := status.Trouble{Class: status.Certain, Cause: status.Cause(verdict.Reason), Message: verdict.Message}
	if len(verdict.Troubles) > 0 {
		trouble = verdict.Troubles[0]
	}
	r.fail(t, trouble)
}

// waited is how much of its grace period an object has had already.
func (r *run) waited(t *task, object *unstructured.Unstructured) time.Duration {
	switch {
	case t.Action == graph.Await && r.Mode != Glance:
		return max(t.since.Sub(object.GetCreationTimestamp().Time)-time.Second, 0)
	case t.written == nil:
		return r.Grace
	}
	return 0
}
