package render

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"
)

const (
	// maxQuestions bounds a template that calls lookup in a loop, as the time for the answers is not counted.
	maxQuestions = 5000
	// laneInterval is how often a job that has become slow looks for a place in the slow lane.
	laneInterval = 100 * time.Millisecond
)

// supervise lets the worker render, and moves the task out of the quick lane if it takes long.
func (t *task) supervise(ctx context.Context, cancel context.CancelCauseFunc, worker *process) (r *result, err error) {
	if err := worker.awaitReady(); err != nil {
		return nil, err
	}
	done := make(chan struct{})
	moved := make(chan *lane, 1)
	go func(from *lane) { moved <- t.giveWay(from, done, cancel) }(t.lane)
	r, err = t.converse(ctx, cancel, worker)
	close(done)
	t.lane = <-moved
	return r, err
}

// giveWay returns the lane in which the task is once it is done. If the slow lane has no place for it
// and another job is waiting for the one that it has, it is cancelled, to start again when there is one.
func (t *task) giveWay(from *lane, done <-chan struct{}, cancel context.CancelCauseFunc) *lane {
	namespace := t.target.Namespace
	for wait := quickTime; from == t.pool.quick; wait = laneInterval {
		select {
		case <-done:
			return from
		case <-time.After(wait):
		}
		if t.pool.slow.tryEnter(namespace) {
			from.leave(namespace)
			return t.pool.slow
		}
		if from.holdsUp(namespace) {
			cancel(errMadeWay)
			break
		}
	}
	return from
}

// converse gives the worker its order, and answers its questions until it has a result.
func (t *task) converse(ctx context.Context, cancel context.CancelCauseFunc, worker *process) (*result, error) {
	left := t.pool.limits.Time
	started := time.Now()
	timer := time.AfterFunc(left, func() {
		cancel(fmt.Errorf("rendering took longer than the limit of %s; look for a loop in its templates", t.pool.limits.Time))
	})
	defer timer.Stop()
	t.clusterErr = nil
	err := worker.order(order{Job: t.job, App: t.target.App, Namespace: t.target.Namespace, AllowEmpty: t.target.AllowEmpty, Past: t.past})
	for questions := 1; err == nil; questions++ {
		var message fromWorker
		if err := worker.pipe.receive(&message); err != nil {
			return nil, err
		}
		switch {
		case message.Result != nil:
			return message.Result, nil
		case message.OutOfMemory:
			cancel(t.outOfMemory())
		case message.Question == nil || t.target.Cluster == nil:
			return nil, errors.New("the worker sent a message out of turn")
		case questions > maxQuestions:
			cancel(fmt.Errorf("its templates call lookup more often than the limit of %d; keep a result in a variable", maxQuestions))
		}
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		timer.Stop()
		left -= time.Since(started)
		a, clusterErr := answerFrom(ctx, t.target.Cluster, *message.Question)
		t.clusterErr = cmp.Or(t.clusterErr, clusterErr)
		started = time.Now()
		timer.Reset(left)
		err = worker.pipe.send(toWorker{Answer: a})
	}
	return nil, err
}

func (t *task) outOfMemory() error {
	return fmt.Errorf("rendering needs more memory than the limit of %d MiB; look for a template that piles up text or lists", t.pool.limits.Memory>>20)
}
