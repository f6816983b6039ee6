package render

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/settle/settle/source"
)

// These end an attempt, and lead to another.
var (
	errMadeWay = errors.New("it made way for other jobs")
	errCrashed = errors.New("the process that rendered it ended")
)

// task is one render of a job by a worker.
type task struct {
	pool *Pool
	job  Job

	target source.Target
	past   *past
	// lane is the one in which the task has its place, or will ask for one.
	lane *lane
	// clusterErr is the first error that the cluster gave.
	clusterErr error
}

// render may start the job more than once, which is safe, as rendering writes nothing.
func (t *task) render(ctx context.Context, target source.Target) (source.Input, error) {
	t.target = target
	t.lane = t.pool.quick
	if target.Cluster != nil {
		var err error
		if t.past, err = pastOf(ctx, target.Cluster); err != nil {
			return source.Input{}, err
		}
	}
	for hasCrashed := false; ; {
		r, err := t.attempt(ctx)
		switch {
		case err == nil:
			return t.open(r)
		case ctx.Err() != nil:
			return source.Input{}, context.Cause(ctx)
		case t.pool.isStopped():
			err = fmt.Errorf("%w: %w", source.ErrUnavailable, errStopped)
		case errors.Is(err, errMadeWay):
			t.lane = t.pool.slow
			continue
		case errors.Is(err, errCrashed) && !hasCrashed:
			// Something else may have ended the worker, even before it had this job.
			hasCrashed = true
			continue
		}
		return source.Input{}, fmt.Errorf("%s: %w", cmp.Or(t.job.Name, "the source"), err)
	}
}

// open gives a failure the cluster's own error as a cause, so that the caller can tell an outage or a denial.
func (t *task) open(r *result) (source.Input, error) {
	input, err := r.open()
	if err != nil && t.clusterErr != nil {
		err = &wrapped{message: err.Error(), cause: errors.Join(err, t.clusterErr)}
	}
	return input, err
}

func (t *task) attempt(ctx context.Context) (*result, error) {
	if err := t.lane.enter(ctx, t.target.Namespace); err != nil {
		return nil, err
	}
	defer func() { t.lane.leave(t.target.Namespace) }()
	worker, err := t.pool.take()
	if err != nil {
		return nil, fmt.Errorf("%w: cannot start a process to render it: %w", source.ErrUnavailable, err)
	}

	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	spare := context.AfterFunc(ctx, worker.stop)
	r, err := t.supervise(ctx, cancel, worker)
	if spare() && err == nil && !r.IsLast {
		t.pool.keep(worker)
		return r, nil
	}
	t.pool.discard(worker)
	switch {
	case err == nil:
		return r, nil
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case errors.Is(err, errTooLarge):
		return nil, err
	case !worker.isReady:
		return nil, fmt.Errorf("%w: the process to render it did not start (%s)", source.ErrUnavailable, worker.command.ProcessState)
	case worker.stderr.outOfMemory.Load():
		return nil, t.outOfMemory()
	}
	return nil, fmt.Errorf("%w (%s); render it with the settle command to see why", errCrashed, worker.command.ProcessState)
}
