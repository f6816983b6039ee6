package deploy

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/settle/settle/internal/cluster"
	"github.com/settle/settle/internal/graph"
	"github.com/settle/settle/internal/record"
	"github.com/settle/settle/manifest"
	"github.com/settle/settle/report"
)

// wrapUpTime is what a run gets after its end, or its interruption, to record that and free the lock.
const wrapUpTime = 10 * time.Second

// beginRun works out a change, takes the lock, and records that the run is in progress. The change is worked
// out before the lock is held, so a refusal writes nothing. If another run came between, it is worked out again.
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
				return nil, err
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
	if cluster.IsNamespaceMissing(err) {
		if err = ch.createOwnNamespace(ctx); err == nil {
			ch.lock, waited, err = ch.store.Lock(ctx, options)
		}
	}
	if err == nil {
		ch.session.Guard(ch.lock.Check)
	}
	return waited, err
}

// createOwnNamespace makes room for the lock and the record.
func (ch *change) createOwnNamespace(ctx context.Context) error {
	ref := namespaceRef(ch.App.Namespace)
	i := slices.IndexFunc(ch.graph.Nodes, func(node *graph.Node) bool { return node.Ref == ref && node.Action == graph.Apply })
	if i < 0 && !ch.CreateNamespace {
		return refuse(ch.checkNamespaces([]string{ref.Name}))
	}
	if i < 0 {
		return ch.createNamespace(ctx)
	}
	ch.announce()
	node := ch.graph.Nodes[i]
	outcome, err := ch.writer.Apply(ctx, ch.job(node))
	if err != nil {
		return node.Item.Errorf("%v", err)
	}
	ch.survey.Set(ref, outcome.Object)
	ch.done[node] = report.Created
	return nil
}

// createNamespace serves --create-namespace.
func (ch *change) createNamespace(ctx context.Context) error {
	name := ch.App.Namespace
	if !ch.CreateNamespace || ch.store == nil && ch.wanted[namespaceRef(name)] {
		return nil
	}
	at := cluster.Namespaces.At("", name)
	if found, err := ch.session.Get(ctx, at); found != nil || apierrors.IsForbidden(err) {
		return nil
	}
	body, err := json.Marshal(corev1.Namespace{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: at.Kind}, ObjectMeta: metav1.ObjectMeta{Name: name}})
	if err != nil {
		return err
	}
	if _, err := ch.session.Do(ctx, at.Create(body)); err != nil && !apierrors.IsAlreadyExists(err) {
		return fmt.Errorf("creating namespace %s: %w", name, err)
	}
	return nil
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
