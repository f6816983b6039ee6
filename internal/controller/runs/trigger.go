package runs

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// Trigger lets background work have an object reconciled. Give it to the builder's WatchesRawSource.
// A controller starts its sources before it first calls Reconcile, so the work that Reconcile starts may always use it.
type Trigger struct {
	queue workqueue.TypedRateLimitingInterface[reconcile.Request]
}

// Start implements source.Source.
func (t *Trigger) Start(_ context.Context, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
	t.queue = queue
	return nil
}

// String names the source in the controller's log.
func (t *Trigger) String() string { return "background work" }

// Now has the object reconciled. It does not block.
func (t *Trigger) Now(key types.NamespacedName) { t.queue.Add(reconcile.Request{NamespacedName: key}) }

// After has the object reconciled later. Of several calls, the one with the earliest time counts.
func (t *Trigger) After(key types.NamespacedName, delay time.Duration) {
	t.queue.AddAfter(reconcile.Request{NamespacedName: key}, delay)
}
