package deploy

import (
	"context"
	"errors"
	"time"

	"github.com/settle/settle/internal/cluster"
	"github.com/settle/settle/internal/record"
	"github.com/settle/settle/manifest"
	"github.com/settle/settle/report"
)

// wrapUpTime is what a run gets after its end, or its interruption, to record that and free the lock.
const wrapUpTime = 10 * time.Second

// beginRun works out a change, takes the lock, and records that the run is in progress. The change is worked
// out before the lock is held, so a refusal writes nothing. If another run came between, it is worked out again.
// A change that was worked out is returned even if it could not begin.
func (c *call) beginRun(ctx context.Context, workOut func() (*change, error)) (*change, error) {
	for conflicts := 0; ; {
		ch, err := workOut()
		if err != nil {
			return nil, err
		}
		if c.store == nil {
			return ch, ch.createNamespace(ctx)
		}
		if c.lock == nil && ch.isReadOnly() {
			return ch, nil
		}
		if c.lock == nil {
			if waited, err := ch.takeLock(ctx); err != nil {
				return ch, err
			} else if waited {
				continue
			}
		}
		if err = ch.recordStart(ctx); !errors.Is(err, record.ErrChanged) || conflicts > 1 {
			return ch, err
		}
		conflicts++
	}
}

func (c *call) lockOptions() record.LockOptions {
	return record.LockOptions{Patience: c.LockTimeout, OnLost: c.abort, OnWait: func(holder string) {
		c.journal.Warnf(manifest.Ref{}, "waiting for the app's lock, which %s holds", holder)
	}}
}

func (ch *change) takeLock(ctx context.Context) (waited bool, err error) {
	options := ch.lockOptions()
	ch.lock, waited, err = ch.store.Lock(ctx, options)
	switch {
	case ch.operation == report.Delete: // it has no use for a new Namespace
	case cluster.IsNamespaceTerminating(err):
		return true, ch.outlastOwnNamespace(ctx)
	case cluster.IsNamespaceMissing(err):
		if err = ch.createOwnNamespace(ctx); err == nil {
			ch.lock, waited, err = ch.store.Lock(ctx, options)
		}
	}
	if err == nil {
		ch.session.Guard(ch.lock.Check)
	}
	return waited, err
}

// wrapUp returns a context for what must be done even after a timeout or an interruption.
func (c *call) wrapUp() (context.Context, context.CancelFunc) {
	if c.wrapUpBy.IsZero() || c.caller.Err() == nil {
		c.wrapUpBy = time.Now().Add(wrapUpTime)
	}
	return context.WithDeadlineCause(context.WithoutCancel(c.caller), c.wrapUpBy, errors.New("the server did not answer in time"))
}

func (c *call) unlock() {
	if c.lock == nil {
		return
	}
	ctx, cancel := c.wrapUp()
	defer cancel()
	if err := c.lock.Release(ctx); err != nil {
		c.journal.Warnf(manifest.Ref{}, "%v", err)
	}
}

// holdsLock is false for a run that never took the lock, or has lost it.
func (c *call) holdsLock() bool { return c.lock != nil && c.lock.Check() == nil }
