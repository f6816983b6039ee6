package instance

import (
	"context"
	"sync"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/settle/settle"
	"github.com/settle/settle/internal/controller/api/kudo"
	"github.com/settle/settle/internal/controller/runs"
	"github.com/settle/settle/internal/controller/tenant"
)

type reconciler struct {
	Options
	// client reads from the cache, and live does not.
	client  client.Client
	live    client.Reader
	trigger runs.Trigger

	mu sync.Mutex
	// work has an entry for each Instance that is not at rest.
	work map[types.NamespacedName]*work
}

// Reconcile takes in what the background work has found, stores that in the status, and then starts what is due.
func (r *reconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	err := r.reconcile(ctx, request.NamespacedName)
	if apierrors.IsConflict(err) || apierrors.IsNotFound(err) {
		// The Instance has changed since it was read, and its watch will say so.
		err = nil
	}
	return reconcile.Result{}, err
}

func (r *reconciler) reconcile(ctx context.Context, key types.NamespacedName) error {
	w := r.takeWork(key)
	defer r.keepWork(key, w)

	if w.isIdle() {
		cached, err := r.observe(ctx, r.client, key)
		if err != nil || cached == nil || cached.isAtRest() {
			return err
		}
	}
	// The cache may lack the last status that was written, and by an older one a plan that has ended would run again.
	seen, err := r.observe(ctx, r.live, key)
	if err != nil {
		return err
	}
	if seen == nil || seen.UID != w.owner {
		w.abandon()
	}
	if seen == nil {
		return nil
	}
	w.owner = seen.UID

	if seen.DeletionTimestamp != nil {
		return r.uninstall(ctx, seen, w)
	}
	return r.deploy(ctx, seen, w)
}

func (r *reconciler) takeWork(key types.NamespacedName) *work {
	r.mu.Lock()
	defer r.mu.Unlock()
	if w := r.work[key]; w != nil {
		delete(r.work, key)
		return w
	}
	return &work{}
}

func (r *reconciler) keepWork(key types.NamespacedName, w *work) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !w.isIdle() {
		r.work[key] = w
	}
}

// store writes the status if it has changed, and then tells of what has happened. It fails if the Instance has changed since it was read.
func (r *reconciler) store(ctx context.Context, seen *observed, u *update) error {
	u.setReady()
	if !equality.Semantic.DeepEqual(seen.Status, u.InstanceStatus) {
		before := seen.DeepCopy()
		seen.Status = u.InstanceStatus
		if err := r.client.Status().Patch(ctx, seen.Instance, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{})); err != nil {
			return err
		}
	}
	for _, n := range u.notices {
		r.announce(ctx, seen, n)
	}
	return nil
}

func (r *reconciler) announce(ctx context.Context, seen *observed, n notice) {
	log.FromContext(ctx).Info(n.message, "reason", n.reason)
	r.Events.Eventf(seen.Instance, nil, n.severity, n.reason, n.reason, "%s", n.message)
}

func hasFinalizer(instance *kudo.Instance) bool {
	return controllerutil.ContainsFinalizer(instance, runs.Finalizer)
}

// deployer returns a client that acts as the namespace's account, for this Instance.
func (r *reconciler) deployer(key types.NamespacedName) (*settle.Client, error) {
	return r.Accounts.Deployer(tenant.Account{Namespace: key.Namespace, Name: r.ServiceAccount}, kudo.GroupVersion.WithKind("Instance"), key.Name)
}
