// Package instance serves KUDO's Instances, with no webhook.
//
// Each change to a spec is first judged, by rendering it and writing nothing. One that is accepted becomes the status's
// execution, and only once that is stored does its plan run. Judging and running happen in the background. Reconcile alone
// writes the status, which is all that a new process needs to carry on.
package instance

import (
	"context"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/settle/settle/internal/controller/api/kudo"
	"github.com/settle/settle/internal/controller/render"
	"github.com/settle/settle/internal/controller/runs"
	"github.com/settle/settle/internal/controller/tenant"
)

// workers bounds the calls of Reconcile, each of which makes only a few requests.
const workers = 8

// Options are what the reconciler shares with the rest of the controller.
type Options struct {
	// ServiceAccount names the account, in each Instance's namespace, as which its plans run.
	ServiceAccount string
	Shard          runs.Shard
	Accounts       *tenant.Accounts
	Renderer       *render.Pool
	// Runs is for plans and deletions. Reads is for judging changes, which need not queue behind those.
	Runs, Reads *runs.Runner
	Events      events.EventRecorder
}

// SetUp adds the reconciler to a manager, whose scheme must have KUDO's kinds.
func SetUp(ctx context.Context, m manager.Manager, options Options) error {
	// Asking now reports a missing CRD at once, and fills the cache of a replica that is not yet the leader.
	for _, kind := range []client.Object{&kudo.Instance{}, &kudo.OperatorVersion{}} {
		if _, err := m.GetCache().GetInformer(ctx, kind); err != nil {
			return err
		}
	}
	r := &reconciler{
		Options: options,
		client:  m.GetClient(),
		live:    m.GetAPIReader(),
		work:    map[types.NamespacedName]*work{},
	}
	return builder.ControllerManagedBy(m).
		For(&kudo.Instance{}).
		Watches(&kudo.OperatorVersion{}, handler.EnqueueRequestsFromMapFunc(r.instancesBeside)).
		Watches(tenant.Metadata(), handler.EnqueueRequestsFromMapFunc(r.instancesOfAccount)).
		WatchesRawSource(&r.trigger).
		WithOptions(controller.Options{MaxConcurrentReconciles: workers}).
		Complete(r)
}

func (r *reconciler) instancesOfAccount(ctx context.Context, account client.Object) []reconcile.Request {
	if account.GetName() != r.ServiceAccount {
		return nil
	}
	return r.instancesBeside(ctx, account)
}

// instancesBeside returns all those of an object's namespace, as any of them may have an OperatorVersion for a child.
func (r *reconciler) instancesBeside(ctx context.Context, object client.Object) []reconcile.Request {
	var instances kudo.InstanceList
	if err := r.client.List(ctx, &instances, client.InNamespace(object.GetNamespace()), client.UnsafeDisableDeepCopy); err != nil {
		log.FromContext(ctx).Error(err, "Instances could not be listed", "namespace", object.GetNamespace())
		return nil
	}
	var requests []reconcile.Request
	for i := range instances.Items {
		requests = append(requests, reconcile.Request{NamespacedName: client.ObjectKeyFromObject(&instances.Items[i])})
	}
	return requests
}
