// Package runs does a reconciler's slow work in the background, so that an app which waits holds up no other.
package runs

import (
	"context"
	"sync"

	"github.com/settle/settle/internal/worker"
)

// Runner starts runs, and ends them all when the controller stops. It is safe for concurrent use.
type Runner struct {
	turns *turns
	// ctx is the parent of every run's context. A run outlives the call of Reconcile that starts it.
	ctx  context.Context
	stop context.CancelFunc

	// mu keeps a run from starting while Start waits for the others.
	mu      sync.Mutex
	running sync.WaitGroup
}

// NewRunner returns a runner of which this many runs work at once. One that only waits does not count.
func NewRunner(concurrency int) *Runner {
	ctx, stop := context.WithCancel(context.Background())
	return &Runner{turns: newTurns(concurrency), ctx: ctx, stop: stop}
}

// Start implements manager.Runnable. Once ctx ends, it interrupts every run, and waits while they record that and free their locks.
func (r *Runner) Start(ctx context.Context) error {
	<-ctx.Done()
	r.mu.Lock()
	r.stop()
	r.mu.Unlock()
	r.running.Wait()
	return nil
}

// Run is one piece of background work.
type Run struct {
	cancel context.CancelFunc
	ended  chan struct{}
	err    error
}

// Go calls work once it is the namespace's turn, and then onEnd. If the run is cancelled before that, only onEnd is called.
// What work has written may be read without a lock once [Run.Ended] is true.
func (r *Runner) Go(namespace string, work func(context.Context, *Turn) error, onEnd func()) *Run {
	ctx, cancel := context.WithCancel(r.ctx)
	run := &Run{cancel: cancel, ended: make(chan struct{})}

	r.mu.Lock()
	defer r.mu.Unlock()
	if r.ctx.Err() != nil {
		// The run never ends, so the reconciler neither reports on it nor starts another.
		return run
	}
	r.running.Go(func() {
		defer onEnd()
		defer close(run.ended)
		defer cancel()
		turn, err := r.turns.take(ctx, namespace)
		if err != nil {
			run.err = err
			return
		}
		defer turn.end()
		run.err = worker.Catch(func() error { return work(ctx, turn) })
	})
	return run
}

// Cancel interrupts the run, and does not wait for it to end.
func (r *Run) Cancel() { r.cancel() }

// Ended reports whether the work has returned.
func (r *Run) Ended() bool {
	select {
	case <-r.ended:
		return true
	default:
		return false
	}
}

// Err returns the error or the panic of a run that has ended.
func (r *Run) Err() error { return r.err }
