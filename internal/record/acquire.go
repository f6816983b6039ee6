package record

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/user"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/internal/cluster"
	"github.com/settle/settle/internal/kube"
)

// ErrLocked means that another run held the lock for as long as this one would wait.
var ErrLocked = errors.New("timed out")

// LockOptions say how to take and hold a lock.
type LockOptions struct {
	Patience time.Duration
	// OnWait hears who is in the way.
	OnWait func(holder string)
	// OnLost is called from another goroutine if the lock cannot be kept. It must not panic.
	OnLost func(error)
}

// Lock takes the lock, and keeps it until it is released, even after ctx ends.
// Waited says that another run held it meanwhile. If a webhook is in the way, the caller decides whether to try again.
func (s *locker) Lock(ctx context.Context, o LockOptions) (lock *Lock, waited bool, err error) {
	lock = &Lock{store: s, holder: s.Actor + " " + strings.ToLower(rand.Text()[:8])}
	deadline := time.Now().Add(o.Patience)
	version := ""
	for {
		sent := time.Now()
		err = finishing(ctx, func(ctx context.Context) error { return lock.claim(ctx, version, isWebhookInTheWay) })
		if err == nil {
			lock.begin(ctx, sent, o.OnLost)
			if lock.foundAbandoned {
				// The former holder may be going on from a read. If ctx ends, the caller's next step finds that out.
				_ = cluster.Pause(ctx, confirmedFor)
			}
			return lock, waited, nil
		}
		isHeld := apierrors.IsAlreadyExists(err) || apierrors.IsConflict(err)
		if isWebhookInTheWay(err) && version == "" {
			// The server calls webhooks before it looks for an object of that name. If this read fails, err is reported.
			isHeld, _ = s.IsLocked(ctx)
		}
		if !isHeld {
			return nil, waited, fmt.Errorf("locking %s %s: %w", s.noun, s.subject, err)
		}
		waited = true
		version, err = lock.awaitTurn(ctx, deadline, o.OnWait)
		if err != nil {
			return nil, true, err
		}
	}
}

func isWebhookInTheWay(err error) bool { return cluster.RefusingWebhook(err) != "" }

// begin starts the tenure of a lease whose claim was sent at this time.
func (l *Lock) begin(ctx context.Context, sent time.Time, onLost func(error)) {
	l.tenure.extend(sent)
	// A webhook that fails open holds a write up until its own timeout, which may be longer than the tenure.
	if l.tenure.sinceRenewal() >= overdueAfter {
		sent = time.Now()
		if l.confirm(ctx) == nil {
			l.tenure.confirm(sent)
		}
	}
	l.startRenewing(ctx, onLost)
}

// awaitTurn waits until the lease is gone, or has stood unchanged for long enough, and returns the version to claim it over.
func (l *Lock) awaitTurn(ctx context.Context, deadline time.Time, onWait func(string)) (version string, err error) {
	lease, holder, err := l.store.readLease(ctx)
	switch {
	case apierrors.IsNotFound(err):
		return "", nil
	case err != nil:
		return "", fmt.Errorf("locking %s %s: %w", l.store.noun, l.store.subject, err)
	case holder == l.holder || holder == "":
		return lease.ResourceVersion, nil
	}
	age := l.store.age(lease)
	if time.Now().Before(deadline) && age < longDeadAfter {
		onWait(whoIs(holder))
	}

	version = lease.ResourceVersion
	err = awaitRelease(ctx, age, deadline, func(ctx context.Context, onRenewal func()) error {
		return l.store.session.Until(ctx, l.store.leaseAt, func(seen *unstructured.Unstructured) bool {
			if seen != nil && seen.GetResourceVersion() != version {
				version = seen.GetResourceVersion()
				holder = kube.Of(seen).Map("spec").Text("holderIdentity")
				onRenewal()
			}
			return seen == nil
		})
	})
	switch {
	case errors.Is(err, errAbandoned):
		l.foundAbandoned = true
		return version, nil
	case errors.Is(err, ErrLocked):
		return "", fmt.Errorf("%w waiting for the %s's lock: %s is running %s; wait for that run, or raise ApplyOptions.LockTimeout",
			ErrLocked, l.store.noun, whoIs(holder), l.store.subject)
	case err != nil:
		return "", fmt.Errorf("%w, while waiting for the lock of %s %s, which %s holds", err, l.store.noun, l.store.subject, whoIs(holder))
	}
	return "", nil
}

// Who names the user and machine of this process. It is the default of [Store.Actor].
func Who() string {
	name := "unknown"
	if current, err := user.Current(); err == nil {
		name = current.Username
	}
	host, _ := os.Hostname()
	return strings.TrimSuffix(name+"@"+host, "@")
}

// whoIs leaves out the random end of a holder, which only tells one actor's runs apart.
func whoIs(holder string) string {
	if i := strings.LastIndex(holder, " "); i > 0 {
		return holder[:i]
	}
	return holder
}
