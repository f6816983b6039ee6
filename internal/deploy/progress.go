package deploy

import (
	"context"
	"errors"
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

// follower writes a run's progress into its record, which it owns until it is stopped.
type follower struct {
	latest chan engine.Progress
	stop   func()
}

func (ch *change) followProgress(ctx context.Context) *follower {
	ctx, cancel := context.WithCancel(ctx)
	done := make(chan struct{})
	f := &follower{latest: make(chan engine.Progress, 1), stop: func() { cancel(); <-done }}
	go func() {
		defer close(done)
		if ch.lock != nil {
			ch.writeProgress(ctx, f.latest)
		}
	}()
	return f
}

// note replaces any progress that has not been written yet.
func (f *follower) note(progress engine.Progress) {
	select {
	case <-f.latest:
	default:
	}
	f.latest <- progress
}

func (ch *change) writeProgress(ctx context.Context, latest <-chan engine.Progress) {
	saved, savedAt := ch.record.Run, time.Now()
	for cluster.Pause(ctx, stepInterval) == nil {
		select {
		case progress := <-latest:
			ch.setProgress(progress)
		default:
		}
		run := ch.record.Run
		sameSteps := slices.EqualFunc(run.Steps, saved.Steps, func(a, b report.Step) bool { return a.Status == b.Status })
		if sameSteps && (run.Done == saved.Done || time.Since(savedAt) < countInterval) {
			continue
		}
		if err := ch.store.SaveSummary(ctx, ch.record); errors.Is(err, record.ErrChanged) {
			ch.abort(err)
		}
		saved, savedAt = run, time.Now()
	}
}
