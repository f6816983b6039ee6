package deploy

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/settle/settle/internal/cluster"
	"github.com/settle/settle/internal/engine"
	"github.com/settle/settle/internal/record"
	"github.com/settle/settle/report"
)

// The record follows a run by the clock, and not by the object. A plan's steps are worth showing sooner.
const (
	countInterval = 2 * time.Second
	stepInterval  = 200 * time.Millisecond
)

func (r *appRecorder) progress(ctx context.Context) (note func(engine.Progress), stop func()) {
	r.noteSaved()
	ctx, cancel := context.WithCancel(ctx)
	followed := ahead(r.call, func() (struct{}, error) {
		for cluster.Pause(ctx, stepInterval) == nil {
			r.follow(ctx)
		}
		return struct{}{}, nil
	})
	stop = func() {
		cancel()
		if _, err := followed(); err != nil {
			r.call.abort(err)
		}
		r.takeLatest()
	}
	return func(progress engine.Progress) { r.latest.Store(&progress) }, stop
}

// follow writes the summary if it has changed enough.
func (r *appRecorder) follow(ctx context.Context) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.takeLatest()
	run := r.record.Run
	sameSteps := slices.EqualFunc(run.Steps, r.saved.Steps, func(a, b report.Step) bool { return a.Status == b.Status })
	if sameSteps && (run.Done == r.saved.Done || time.Since(r.savedAt) < countInterval) {
		return
	}
	// If it matters, the next checkpoint meets the same error.
	if err := r.saveProgress(ctx); err != nil {
		r.saved = run
		r.savedAt = time.Now()
	}
}

// checkpoint writes only the summary. The members stay pending until the run ends, as a later step may make one anew.
func (r *appRecorder) checkpoint(ctx context.Context) error {
	latest := r.latest.Load()
	// Most writes follow no new step, and need not wait for a write of the count that is under way.
	if latest == nil || countComplete(latest.Steps) <= r.savedSteps.Load() {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if countComplete(latest.Steps) <= r.savedSteps.Load() {
		return nil
	}
	r.takeLatest()
	if err := r.saveProgress(ctx); err != nil {
		return fmt.Errorf("noting that the steps before it are complete: %w", err)
	}
	return nil
}

// saveProgress gives way to a webhook that covers the record, as a later step may be what brings that up.
func (r *appRecorder) saveProgress(ctx context.Context) error {
	err := r.call.store.TrySaveSummary(ctx, r.record)
	if errors.Is(err, record.ErrChanged) {
		r.call.abort(err)
	}
	if err != nil && cluster.RefusingWebhook(err) == "" {
		return err
	}
	r.noteSaved()
	return nil
}

func (r *appRecorder) noteSaved() {
	r.saved = r.record.Run
	r.savedAt = time.Now()
	r.savedSteps.Store(countComplete(r.saved.Steps))
}

func countComplete(steps []report.Step) (count int64) {
	for _, step := range steps {
		if step.Status == report.StepComplete {
			count++
		}
	}
	return count
}

func (r *appRecorder) takeLatest() {
	if progress := r.latest.Load(); progress != nil {
		r.setProgress(*progress)
	}
}

func (r *appRecorder) setProgress(progress engine.Progress) {
	run := &r.record.Run
	run.Done, run.Total = progress.Done, progress.Total
	if len(progress.Steps) == 0 {
		return
	}
	run.Steps = make([]report.Step, len(progress.Steps))
	for i, step := range progress.Steps {
		run.Steps[i] = report.Step{Path: step.Path, Status: step.Status}
	}
}
