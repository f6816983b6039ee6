package runs

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/settle/settle/report"
	"github.com/settle/settle/status"
)

func TestARunGivesUpItsTurnWhenItWaitsOrIsSlow(t *testing.T) {
	for _, c := range []struct {
		name   string
		worked time.Duration
		state  status.State
		want   time.Duration
	}{
		{"it waits at once", 0, status.Progressing, shortWait},
		{"it waits on a slow cluster", 300 * time.Millisecond, status.Progressing, 1500 * time.Millisecond},
		{"it waits on a very slow cluster", 2 * time.Second, status.Progressing, longestTurn},
		{"it does not say that it waits", 0, status.Ready, longestTurn},
	} {
		synctest.Test(t, func(t *testing.T) {
			r := NewRunner(1)
			stuck := r.Go("a", func(ctx context.Context, turn *Turn) error {
				<-time.After(c.worked)
				turn.Observe(report.Event{State: c.state})
				<-ctx.Done()
				return nil
			}, func() {})
			defer stuck.Cancel()
			synctest.Wait()

			began, ended := time.Now(), make(chan struct{})
			r.Go("a", func(context.Context, *Turn) error { return nil }, func() { close(ended) })
			<-ended
			if got := time.Since(began); got != c.want {
				t.Errorf("%s: the next run waited %s, want %s", c.name, got, c.want)
			}
		})
	}
}

func TestOneTenantsQueueDoesNotHoldUpAnother(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := NewRunner(1)
		proceed := make(chan struct{})
		var order []string
		for _, namespace := range []string{"busy", "busy", "busy", "busy", "quiet"} {
			r.Go(namespace, func(context.Context, *Turn) error {
				<-proceed
				order = append(order, namespace)
				return nil
			}, func() {})
			synctest.Wait()
		}
		close(proceed)
		synctest.Wait()
		if slices.Index(order, "quiet") != 1 || len(order) != 5 || len(r.turns.queues) > 0 {
			t.Errorf("the order is %q, with %d queues left", order, len(r.turns.queues))
		}
	})
}

func TestAStopWaitsForRunsToWrapUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := NewRunner(1)
		var started atomic.Int32
		work := func(ctx context.Context, _ *Turn) error {
			started.Add(1)
			<-ctx.Done()
			<-time.After(time.Second)
			return ctx.Err()
		}
		running := r.Go("a", work, func() {})
		synctest.Wait()
		queued := r.Go("a", work, func() {})

		ctx, stop := context.WithCancel(t.Context())
		stop()
		if err := r.Start(ctx); err != nil || !running.Ended() || !queued.Ended() || !errors.Is(queued.Err(), context.Canceled) {
			t.Errorf("the runner stopped with %v before its runs", err)
		}
		r.Go("a", work, func() {})
		synctest.Wait()
		if started.Load() != 1 {
			t.Errorf("%d runs started", started.Load())
		}
	})
}

func TestAPanicEndsOnlyItsRun(t *testing.T) {
	ended := make(chan struct{})
	run := NewRunner(1).Go("a", func(context.Context, *Turn) error { panic("a bug") }, func() { close(ended) })
	<-ended
	if !run.Ended() || !strings.Contains(run.Err().Error(), "a bug") {
		t.Errorf("got %v", run.Err())
	}
}
