package app

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/settle/settle"
	"github.com/settle/settle/internal/controller/api/v1alpha1"
	"github.com/settle/settle/internal/controller/runs"
)

const (
	// deletion stands in the status for the digest of an input, so that a delete fails and is retried as a deploy is.
	deletion = "deletion"
	wayOut   = "; to leave the objects, set spec.deletionPolicy to Orphan"
)

// syncFinalizer holds an App only if it has run, and its objects are to go with it. Any other goes even while no controller is running.
func (r *Reconciler) syncFinalizer(ctx context.Context, app *v1alpha1.App, hasRun bool) error {
	switch {
	case app.Spec.DeletionPolicy != v1alpha1.Delete:
		return r.patchFinalizer(ctx, app, controllerutil.RemoveFinalizer)
	case hasRun:
		return r.patchFinalizer(ctx, app, controllerutil.AddFinalizer)
	}
	return nil
}

func (r *Reconciler) patchFinalizer(ctx context.Context, app *v1alpha1.App, change func(client.Object, string) bool) error {
	// Background work may be reading the App, so the answer goes into a copy.
	return runs.EditFinalizer(ctx, r.Client, app.DeepCopy(), change)
}

// advanceDeletion is advance for an App that is being deleted.
func (r *Reconciler) advanceDeletion(ctx context.Context, app *v1alpha1.App, s *state) (*obstacle, error) {
	s.stopWatching()
	isDeleted := s.status.Attempted.Digest == deletion && s.status.Attempted.Outcome == v1alpha1.Settled
	if isDeleted || app.Spec.DeletionPolicy != v1alpha1.Delete || !controllerutil.ContainsFinalizer(app, runs.Finalizer) {
		return r.release(ctx, app, s, "")
	}
	if app.Spec.Suspend {
		return r.release(ctx, app, s, "it is suspended")
	}
	account := accountOf(app)
	exists, err := r.Accounts.Exists(ctx, account)
	if err != nil {
		return nil, err
	}
	if !exists {
		return r.release(ctx, app, s, fmt.Sprintf("ServiceAccount %s is gone", account))
	}

	s.takeRequest(app)
	f := r.factsOf(s)
	f.digest = deletion
	switch decide(f) {
	case cancel:
		s.cancelWork()
		return &obstacle{reason: reasonDeleting, message: "stopping the run in progress", weight: waiting}, nil
	case deploy:
		if dependant := r.goesFirst(ctx, app); dependant != "" {
			return &obstacle{reason: reasonDeleting, message: "waiting until App " + dependant + ", which needs it, is deleted", weight: waiting}, nil
		}
		r.startDelete(app, s)
	}
	return nil, nil
}

// release lets the App go. If its objects were meant to go too, whyOrphaned says why they stay.
func (r *Reconciler) release(ctx context.Context, app *v1alpha1.App, s *state, whyOrphaned string) (*obstacle, error) {
	s.cancelWork()
	if err := r.patchFinalizer(ctx, app, controllerutil.RemoveFinalizer); err != nil {
		return nil, err
	}
	if whyOrphaned != "" {
		message := "the App's objects are left, as " + whyOrphaned + "; settle delete removes them"
		r.Events.Eventf(app, nil, corev1.EventTypeWarning, reasonOrphaned, "Delete", "%s", message)
		log.FromContext(ctx).Info("orphaned", "message", message)
	}
	return &obstacle{weight: gone}, nil
}

func (r *Reconciler) startDelete(app *v1alpha1.App, s *state) {
	s.beginAttempt(v1alpha1.Revision{Digest: deletion}, "deleting")
	p := r.newProgress(s)
	var result *settle.Result
	r.startWork(s, p, func(ctx context.Context, turn *runs.Turn) error {
		client, err := r.clientFor(app)
		if err != nil {
			return err
		}
		result, err = client.Delete(ctx, settle.DeleteOptions{App: app.Name, Patience: patienceOf(app), OnEvent: p.begin(turn)})
		runs.Measure(kind, "delete", result)
		return err
	}, func(ctx context.Context, err error) {
		s.endAttempt(ctx, result, err)
		if err != nil {
			s.status.Attempted.Message += wayOut
		}
	})
}
