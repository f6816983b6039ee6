package instance

import (
	"context"
	"strconv"

	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/settle/settle/internal/controller/api/kudo"
	"github.com/settle/settle/internal/controller/runs"
)

// deploy reconciles an Instance that is not being deleted.
func (r *reconciler) deploy(ctx context.Context, seen *observed, w *work) error {
	u := newUpdate(seen)
	ended := u.takeAttempt(w.attempt)
	judged := w.judging
	if judged != nil && !judged.Ended() {
		judged = nil
	}
	if judged != nil {
		u.takeJudgement(judged.change, judged.judgement())
	} else if w.judging == nil && seen.needsJudging() {
		u.takeUnjudged(seen)
	}
	if w.attempt != nil && !seen.hasAccount {
		w.attempt.Cancel()
	}
	if isUnfinished(u.Execution) && (w.attempt == nil || ended) {
		if _, missing := seen.packagesOf(u.Execution.OperatorVersion); missing != nil {
			u.take(progress{status: kudo.Error, message: missing.message})
		}
	}

	if u.Execution != nil {
		if err := runs.EditFinalizer(ctx, r.client, seen.Instance, controllerutil.AddFinalizer); err != nil {
			return err
		}
	}
	if err := r.store(ctx, seen, u); err != nil {
		return err
	}
	if ended {
		w.endAttempt(seen.Status.Execution)
	}
	if judged != nil {
		w.endJudging(seen.Status.Execution)
	}

	r.attemptIfDue(seen, w)
	r.judgeIfDue(seen, w)
	return nil
}

// endAttempt is called once the attempt's end is in the status.
func (w *work) endAttempt(execution *kudo.Execution) {
	if execution != nil && execution.ID == w.attempt.execution.ID && execution.Status == kudo.Error {
		w.attemptAgain.fail(string(execution.ID))
	}
	w.attempt = nil
}

// endJudging is called once the judgement is in the status.
func (w *work) endJudging(execution *kudo.Execution) {
	judged := w.judging
	w.judging = nil
	if judged.judgement().fault != "" {
		w.judgeAgain.fail(strconv.FormatInt(judged.change.generation, 10))
	}
	if execution != nil && execution.ID == judged.change.id {
		w.accepted = judged.change
	}
}

// attemptIfDue runs the status's execution, once any other has ended.
func (r *reconciler) attemptIfDue(seen *observed, w *work) {
	execution := seen.Status.Execution
	if !r.mayAttempt(seen, w) {
		return
	}
	found, missing := seen.packagesOf(execution.OperatorVersion)
	if missing != nil {
		return
	}
	job := &planJob{key: seen.key(), execution: *execution, packages: found}
	switch {
	case w.accepted != nil && w.accepted.id == execution.ID:
		job.parameters = w.accepted.parameters
		job.isFirst = execution.Status == kudo.InProgress
	case specDigest(seen.Instance) == execution.SpecDigest:
		job.parameters = seen.Spec.Parameters
	default:
		job.hasLostParameters = true
	}
	w.attempt = r.startAttempt(seen.key(), *execution, func(ctx context.Context, a *attempt) progress { return r.runPlan(ctx, job, a) })
}

// mayAttempt reports whether the execution should run now. It ends an attempt at another one, and waits out a back-off.
func (r *reconciler) mayAttempt(seen *observed, w *work) bool {
	execution := seen.Status.Execution
	if w.attempt != nil {
		if execution == nil || execution.ID != w.attempt.execution.ID {
			w.attempt.Cancel()
		}
		return false
	}
	if !isUnfinished(execution) {
		w.accepted = nil
		w.attemptAgain = backoff{}
		return false
	}
	if delay := w.attemptAgain.remaining(string(execution.ID)); delay > 0 {
		r.trigger.After(seen.key(), delay)
		return false
	}
	return true
}

func (r *reconciler) judgeIfDue(seen *observed, w *work) {
	if !seen.needsJudging() {
		w.judgeAgain = backoff{}
		return
	}
	// A change is judged against the app's record, which has a plan's parameters only once that has begun. And after
	// a restart, a plan that the status shows running may have ended, and must not be the reason for a refusal.
	if w.judging != nil || w.attempt != nil && !w.attempt.isUnderWayAt(seen.Status.Execution) {
		return
	}
	found, missing := seen.wantedPackages()
	if missing != nil {
		return
	}
	if delay := w.judgeAgain.remaining(strconv.FormatInt(seen.Generation, 10)); delay > 0 {
		r.trigger.After(seen.key(), delay)
		return
	}
	w.judging = r.startJudging(newChange(seen.Instance, found))
}
