package app

import (
	"context"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/settle/settle/internal/controller/api/v1alpha1"
	"github.com/settle/settle/internal/controller/runs"
	"github.com/settle/settle/internal/text"
)

// related returns the Apps that may be waiting for this one: those that need it and, for their deletion, those that it needs.
func (r *Reconciler) related(ctx context.Context, object client.Object) []reconcile.Request {
	requests := r.naming(ctx, byNeed, object)
	for _, name := range object.(*v1alpha1.App).Spec.Needs {
		requests = append(requests, reconcile.Request{NamespacedName: client.ObjectKey{Namespace: object.GetNamespace(), Name: name}})
	}
	return requests
}

// unmetNeed returns nil once every App that this one needs is Ready at its current input.
func (r *Reconciler) unmetNeed(ctx context.Context, app *v1alpha1.App) (*obstacle, error) {
	if cycle := findCycle(app.Name, r.needsIn(ctx, app.Namespace)); cycle != nil {
		message := fmt.Sprintf("these Apps need each other: %s; remove one of them from spec.needs", strings.Join(cycle, " -> "))
		return &obstacle{reason: reasonNeedsCycle, message: text.Excerpt(message), weight: stalled}, nil
	}
	for _, name := range app.Spec.Needs {
		needed := &v1alpha1.App{}
		err := r.Client.Get(ctx, client.ObjectKey{Namespace: app.Namespace, Name: name}, needed)
		if apierrors.IsNotFound(err) {
			return &obstacle{reason: reasonNeedNotReady, message: "it needs App " + name + ", which does not exist", weight: troubled}, nil
		}
		if err != nil {
			return nil, err
		}
		if r.isReady(needed) {
			continue
		}
		unmet := &obstacle{reason: reasonNeedNotReady, message: "waiting for App " + name, weight: waiting}
		ready := readyOf(needed.Status)
		if ready.Status == metav1.ConditionFalse || ready.Reason == reasonSuspended {
			unmet.message = text.Excerpt(unmet.message + ": " + ready.Message)
			unmet.weight = troubled
		}
		return unmet, nil
	}
	return nil, nil
}

// isReady also asks this shard's own state, since one commit may change two Apps' inputs before either status shows it.
func (r *Reconciler) isReady(app *v1alpha1.App) bool {
	request := versionOf(app).request
	isCurrent := app.Status.ObservedGeneration == app.Generation && (request == "" || request == app.Status.LastHandledRequest)
	if !isCurrent || app.DeletionTimestamp != nil || !meta.IsStatusConditionTrue(app.Status.Conditions, v1alpha1.Ready) {
		return false
	}
	if !r.Shard.Has(app) {
		return true
	}
	s := r.knownState(client.ObjectKeyFromObject(app))
	return s != nil && !s.inputChanged.Load() && s.isReady.Load()
}

// goesFirst names an App that needs this one and whose objects are being deleted too, as its hooks may use this one's.
func (r *Reconciler) goesFirst(ctx context.Context, app *v1alpha1.App) string {
	if findCycle(app.Name, r.needsIn(ctx, app.Namespace)) != nil {
		return ""
	}
	var names []string
	for _, dependant := range r.appsNaming(ctx, byNeed, app) {
		if dependant.DeletionTimestamp != nil && controllerutil.ContainsFinalizer(&dependant, runs.Finalizer) {
			names = append(names, dependant.Name)
		}
	}
	if len(names) == 0 {
		return ""
	}
	return slices.Min(names)
}

// needsIn returns a function that gives the needs of a namespace's App. One that does not exist has none.
func (r *Reconciler) needsIn(ctx context.Context, namespace string) func(name string) []string {
	return func(name string) []string {
		app := &v1alpha1.App{}
		if r.Client.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, app, client.UnsafeDisableDeepCopy) != nil {
			return nil
		}
		return app.Spec.Needs
	}
}

// findCycle returns a chain of needs that leads from an App back to itself, or nil.
func findCycle(start string, needsOf func(name string) []string) []string {
	visited := map[string]bool{}
	var search func(name string) []string
	search = func(name string) []string {
		visited[name] = true
		for _, need := range needsOf(name) {
			if need == start {
				return []string{name, start}
			}
			if visited[need] {
				continue
			}
			if rest := search(need); rest != nil {
				return append([]string{name}, rest...)
			}
		}
		return nil
	}
	return search(start)
}
