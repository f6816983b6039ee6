// Package app keeps each App deployed.
//
// Reconcile never waits. It takes in what background work has found (input.go, deploy.go, drift.go, deletion.go),
// asks decide what to do next, starts or cancels that, and writes the status. Nothing else writes the status.
package app

import (
	"context"
	"errors"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/settle/settle/internal/controller/api/v1alpha1"
	"github.com/settle/settle/internal/controller/render"
	"github.com/settle/settle/internal/controller/runs"
	"github.com/settle/settle/internal/controller/tenant"
	"github.com/settle/settle/source/remote"
)

const kind = "App"

// The cache's indexes of Apps.
const (
	byAccount = "spec.serviceAccountName"
	byNeed    = "spec.needs"
)

// workers only write statuses and finalizers, so a few serve any number of Apps.
const workers = 8

// Reconciler keeps the Apps of one shard deployed.
type Reconciler struct {
	// Client is the controller's own. It serves only for Apps.
	Client   client.Client
	Events   events.EventRecorder
	Accounts *tenant.Accounts
	Watches  *tenant.Watches
	Renderer *render.Pool
	Fetcher  *remote.Fetcher
	// Runs change the cluster. Reads get inputs from it and Downloads from elsewhere, each
	// with turns of its own, so that a new ConfigMap is seen at once however slow the rest is.
	Runs, Reads, Downloads *runs.Runner
	Shard                  runs.Shard

	trigger runs.Trigger

	mu     sync.Mutex
	states map[types.NamespacedName]*state
}

// SetUp adds the reconciler to a manager.
func (r *Reconciler) SetUp(ctx context.Context, m manager.Manager) error {
	r.states = map[types.NamespacedName]*state{}
	err := errors.Join(
		m.GetFieldIndexer().IndexField(ctx, &v1alpha1.App{}, byAccount, func(object client.Object) []string {
			return []string{object.(*v1alpha1.App).Spec.ServiceAccountName}
		}),
		m.GetFieldIndexer().IndexField(ctx, &v1alpha1.App{}, byNeed, func(object client.Object) []string {
			return object.(*v1alpha1.App).Spec.Needs
		}))
	if err != nil {
		return err
	}
	return builder.ControllerManagedBy(m).
		For(&v1alpha1.App{}).
		Watches(&v1alpha1.App{}, handler.EnqueueRequestsFromMapFunc(r.related)).
		Watches(tenant.Metadata(), handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, account client.Object) []reconcile.Request {
			return r.naming(ctx, byAccount, account)
		})).
		WatchesRawSource(&r.trigger).
		WithOptions(controller.Options{MaxConcurrentReconciles: workers}).
		Complete(r)
}

// Reconcile implements [reconcile.Reconciler].
func (r *Reconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	app := &v1alpha1.App{}
	err := r.Client.Get(ctx, request.NamespacedName, app)
	if apierrors.IsNotFound(err) || err == nil && !r.Shard.Has(app) {
		r.forget(request.NamespacedName)
		return reconcile.Result{}, nil
	}
	if err != nil {
		return reconcile.Result{}, err
	}

	s := r.stateOf(app)
	s.collect(ctx)
	advance := r.advance
	if app.DeletionTimestamp != nil {
		advance = r.advanceDeletion
	}
	inTheWay, err := advance(ctx, app, s)
	if err == nil {
		err = r.report(ctx, app, s, inTheWay)
	}
	// The App has changed or gone, and the cache will soon say so.
	if apierrors.IsConflict(err) || apierrors.IsNotFound(err) {
		return reconcile.Result{}, nil
	}
	return reconcile.Result{}, err
}

// naming returns the Apps of the object's namespace that have its name in an index.
func (r *Reconciler) naming(ctx context.Context, index string, object client.Object) []reconcile.Request {
	var requests []reconcile.Request
	for _, app := range r.appsNaming(ctx, index, object) {
		requests = append(requests, reconcile.Request{NamespacedName: client.ObjectKeyFromObject(&app)})
	}
	return requests
}

// appsNaming returns the cache's own objects, which must not be changed.
func (r *Reconciler) appsNaming(ctx context.Context, index string, object client.Object) []v1alpha1.App {
	var apps v1alpha1.AppList
	// A cache that has started fails only for an unknown index.
	_ = r.Client.List(ctx, &apps, client.InNamespace(object.GetNamespace()), client.MatchingFields{index: object.GetName()}, client.UnsafeDisableDeepCopy)
	return apps.Items
}
