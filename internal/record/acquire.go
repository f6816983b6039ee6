package record

import (
	"context"
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// ErrLocked means that another run held the lock for as long as this one would wait.
var ErrLocked = errors.New("timed out waiting for the app's lock")

// LockOptions say how to take and hold a lock.
type LockOptions struct {
	Patience time.Duration
	// OnWait hears who is in the way.
	OnWait func(holder string)
	// OnLost is called from another goroutine if the lock cannot be kept.
	OnLost func(error)
}

// Lock takes the app's lock, and keeps it until it is released, even after ctx ends.
// Waited says that another run held it meanwhile.
func (s *Store) Lock(ctx context.Context, o LockOptions) (lock *Lock, waited bool, err error) {
	lock = &Lock{store: s, holder: newHolder(), done: make(chan struct{})}
	deadline := time.Now().Add(o.Patience)
	for version := ""; ; {
		err = lock.claim(ctx, version)
		if !apierrors.IsAlreadyExists(err) && !apierrors.IsConflict(err) {
			break
		}
		waited = true
		if version, err = lock.awaitTurn(ctx, deadline, o.OnWait); err != nil {
			return nil, true, err
		}
	}
	if err != nil {
		return nil, waited, fmt.Errorf("locking app %s: %w", s.App, err)
	}
	ctx, lock.stop = context.WithCancel(context.WithoutCancel(ctx))
	go lock.keep(ctx, o.OnLost)
	return lock, waited, nil
}

// awaitTurn waits until the lease is gone, or has stood unchanged for long enough, and returns the version to claim it over.
func (l *Lock) awaitTurn(ctx context.Context, deadline time.Time, onWait func(string)) (version string, err error) {
	lease, holder, err := l.store.readLease(ctx)
	switch {
	case apierrors.IsNotFound(err):
		return "", nil
	case err != nil:
		return "", fmt.Errorf("locking app %s: %w", l.store.App, err)
	case holder == l.holder || holder == "":
		return lease.ResourceVersion, nil
	}
	if time.Now().Before(deadline) {
		onWait(whoIs(holder))
	}

	errExpired := errors.New("expired")
	ctx, cancel := context.WithDeadlineCause(ctx, deadline, ErrLocked)
	defer cancel()
	ctx, expire := context.WithCancelCause(ctx)
	defer expire(nil)
	unchanged := time.AfterFunc(takeOverAfter, func() { expire(errExpired) })
	defer unchanged.Stop()
	version = lease.ResourceVersion
	err = l.store.session.Until(ctx, l.store.lease(), func(seen *unstructured.Unstructured) bool {
		if seen != nil && seen.GetResourceVersion() != version {
			version = seen.GetResourceVersion()
			holder, _, _ = unstructured.NestedString(seen.Object, "spec", "holderIdentity")
			unchanged.Reset(takeOverAfter)
		}
		return seen == nil
	})
	switch {
	case errors.Is(err, errExpired):
		return version, nil
	case errors.Is(err, ErrLocked):
		return "", fmt.Errorf("%w: %s is running %s; wait for that run, or raise --lock-timeout", ErrLocked, whoIs(holder), l.store.App)
	case err != nil:
		return "", fmt.Errorf("%w, while waiting for the lock of app %s, which %s holds", err, l.store.App, whoIs(holder))
	}
	return "", nil
}
