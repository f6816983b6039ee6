package record

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/user"
	"strings"
	"sync"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/settle/settle/internal/cluster"
)

// A holder gives up well before another run may take over, so the two never write at once.
const (
	renewEvery    = 2 * time.Second
	giveUpAfter   = 10 * time.Second
	takeOverAfter = 15 * time.Second
)

// ErrLockLost ends a run that can no longer be sure of being the only one.
var ErrLockLost = errors.New("this run lost the app's lock, so it stopped and pruned nothing: run it again")

// Lock is a hold on an app.
type Lock struct {
	store  *Store
	holder string
	stop   context.CancelFunc
	done   chan struct{}

	mu      sync.Mutex
	lease   coordinationv1.Lease
	renewed time.Time
	lost    bool
}

// Who names the user and machine of this process.
var Who = sync.OnceValue(func() string {
	name := "unknown"
	if current, err := user.Current(); err == nil {
		name = current.Username
	}
	host, _ := os.Hostname()
	return strings.TrimSuffix(name+"@"+host, "@")
})

func newHolder() string { return Who() + " " + strings.ToLower(rand.Text()[:8]) }

// whoIs leaves out the part of a holder that only tells one user's runs apart.
func whoIs(holder string) string {
	if i := strings.LastIndex(holder, " "); i > 0 {
		return holder[:i]
	}
	return holder
}

func (s *Store) lease() cluster.Address { return cluster.Leases.At(s.Namespace, s.headName()) }

// Holder is this run's identity.
func (l *Lock) Holder() string { return l.holder }

// Check fails once the lock may have passed to another run. It reads the clock
// itself, so that a process which was suspended finds out before its next write.
func (l *Lock) Check() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	// The monotonic clock stands still while a laptop sleeps, and the wall clock does not.
	if l.lost = l.lost || max(time.Since(l.renewed), time.Since(l.renewed.Round(0))) > giveUpAfter; l.lost {
		return ErrLockLost
	}
	return nil
}

// claim writes the lease in this run's name, over the given version if there is one.
func (l *Lock) claim(ctx context.Context, version string) error {
	at, now, began := l.store.lease(), metav1.NewMicroTime(l.store.session.Now()), time.Now()
	lease := coordinationv1.Lease{
		TypeMeta:   metav1.TypeMeta{APIVersion: at.GroupVersion().String(), Kind: at.Kind},
		ObjectMeta: metav1.ObjectMeta{Name: at.Object, ResourceVersion: version, UID: l.lease.UID, Labels: map[string]string{appLabel: l.store.Name}},
		Spec: coordinationv1.LeaseSpec{
			HolderIdentity: &l.holder, LeaseDurationSeconds: new(int32(takeOverAfter / time.Second)), AcquireTime: l.lease.Spec.AcquireTime, RenewTime: &now,
		},
	}
	if lease.Spec.AcquireTime == nil {
		lease.Spec.AcquireTime = &now
	}
	body, err := json.Marshal(lease)
	if err != nil {
		return err
	}
	request := at.Create(body)
	if version != "" {
		request = at.Update(body)
	}
	request.Urgent = true
	var stored coordinationv1.Lease
	if err := l.store.session.Into(ctx, request, &stored); err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.lease, l.renewed = stored, began
	return nil
}

func (s *Store) readLease(ctx context.Context) (lease coordinationv1.Lease, holder string, err error) {
	request := s.lease().Read()
	request.Urgent = true
	if err = s.session.Into(ctx, request, &lease); lease.Spec.HolderIdentity != nil {
		holder = *lease.Spec.HolderIdentity
	}
	return lease, holder, err
}

// keep renews the lease until it is stopped, and calls onLost if it cannot.
func (l *Lock) keep(ctx context.Context, onLost func(error)) {
	defer close(l.done)
	for cluster.Pause(ctx, time.Until(l.renewed.Add(renewEvery))) == nil {
		attempt, cancel := context.WithDeadline(ctx, l.renewed.Add(giveUpAfter))
		err := l.renew(attempt)
		cancel()
		if err != nil && ctx.Err() == nil {
			l.mu.Lock()
			l.lost = true
			l.mu.Unlock()
			onLost(fmt.Errorf("%w (%s)", ErrLockLost, err.Error()))
			return
		}
	}
}

func (l *Lock) renew(ctx context.Context) error {
	for version := l.lease.ResourceVersion; ; {
		if err := l.Check(); err != nil {
			return fmt.Errorf("it was not renewed for %s", giveUpAfter)
		}
		err := l.claim(ctx, version)
		if !apierrors.IsConflict(err) {
			return err
		}
		// The write in the way may be this run's own, whose answer was lost.
		lease, holder, err := l.store.readLease(ctx)
		if err != nil {
			return err
		}
		if holder != l.holder || lease.UID != l.lease.UID {
			return fmt.Errorf("%s has taken it", whoIs(holder))
		}
		version = lease.ResourceVersion
	}
}

// Release frees the lock, unless it has passed to another run. It may be called again.
func (l *Lock) Release(ctx context.Context) error {
	l.stop()
	<-l.done
	if l.Check() != nil {
		return nil
	}
	l.mu.Lock()
	l.lost = true
	l.mu.Unlock()
	for lease := l.lease; ; {
		request := l.store.lease().Delete(metav1.DeleteOptions{Preconditions: &metav1.Preconditions{UID: &lease.UID, ResourceVersion: &lease.ResourceVersion}})
		request.Urgent = true
		_, err := l.store.session.Do(ctx, request)
		if apierrors.IsConflict(err) {
			var holder string
			if lease, holder, err = l.store.readLease(ctx); err == nil && holder == l.holder {
				continue
			}
		}
		if err != nil && !apierrors.IsNotFound(err) {
			return fmt.Errorf("freeing the lock of app %s, which expires in %s: %w", l.store.App, takeOverAfter, err)
		}
		return nil
	}
}
