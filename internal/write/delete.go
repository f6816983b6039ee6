package write

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/internal/cluster"
	"github.com/settle/settle/internal/kube"
	"github.com/settle/settle/report"
)

// Deletion is what came of deleting an object.
type Deletion struct {
	// Action is Deleted, Kept, or empty if there was nothing to delete.
	Action report.Action
	// Leaving is the object if it is not gone yet.
	Leaving *unstructured.Unstructured
	// Reason is why it was kept.
	Reason string
}

// Delete removes job.Live, unless spare gives a reason to keep it. That is asked again if the object has changed since it was read.
func (w *Writer) Delete(ctx context.Context, job Job, spare func(*unstructured.Unstructured) string) (Deletion, error) {
	var deletion Deletion
	tried := 0
	remove := func() (err error) {
		tried++
		// Past that, its status changes faster than it can be read.
		deletion, err = w.deleteOnce(ctx, job, spare, tried <= maxRaces)
		return err
	}
	readAgain := func() (err error) {
		job.Live, err = w.Session.Get(ctx, job.At)
		return err
	}
	err := retryRaces(ctx, maxRaces+2, remove, readAgain)
	return deletion, explain(err, job)
}

func (w *Writer) deleteOnce(ctx context.Context, job Job, spare func(*unstructured.Unstructured) string, onlyIfUnchanged bool) (Deletion, error) {
	if job.Live == nil {
		return Deletion{}, nil
	}
	if reason := spare(job.Live); reason != "" {
		return Deletion{Action: report.Kept, Reason: reason}, nil
	}
	options := deleteOptions(job.Live, job.Propagation)
	if onlyIfUnchanged {
		options.Preconditions.ResourceVersion = new(job.Live.GetResourceVersion())
	}
	answer, err := w.do(ctx, job, job.At.Delete(options))
	switch {
	case err == nil && answer.GetDeletionTimestamp() != nil:
		return Deletion{Action: report.Deleted, Leaving: answer}, nil
	// A kind that is not served may still have its objects.
	case err == nil, apierrors.IsNotFound(err) && !cluster.IsKindMissing(err):
		return Deletion{Action: report.Deleted}, nil
	case apierrors.IsConflict(err) && job.Live.GetDeletionTimestamp() != nil: // a Namespace objects to a second deletion
		return Deletion{Action: report.Deleted, Leaving: job.Live}, nil
	case apierrors.IsConflict(err):
		// The server's words may say that the conflict is of another sort.
		return Deletion{}, fmt.Errorf("%w: %w", errRaced, err)
	}
	return Deletion{}, err
}

func deleteOptions(live *unstructured.Unstructured, propagation metav1.DeletionPropagation) metav1.DeleteOptions {
	usual := metav1.DeletePropagationBackground
	// A workload is gone only when its pods are, which may still need their configuration as they stop.
	if group := live.GroupVersionKind().Group; group == "apps" || group == "batch" {
		usual = metav1.DeletePropagationForeground
	}
	return metav1.DeleteOptions{Preconditions: &metav1.Preconditions{UID: new(live.GetUID())}, PropagationPolicy: new(cmp.Or(propagation, usual))}
}

// Blockers says what holds back an object's deletion, as a clause to append. It is empty if nothing is known to.
func Blockers(live *unstructured.Unstructured) string {
	finalizers := slices.DeleteFunc(live.GetFinalizers(), func(f string) bool { return f == metav1.FinalizerDeleteDependents })
	var reasons []string
	if len(finalizers) < len(live.GetFinalizers()) {
		reasons = append(reasons, "what it owns is not gone yet")
	}
	if len(finalizers) > 0 {
		reasons = append(reasons, "held by finalizer "+strings.Join(finalizers, ", "))
	}
	for _, condition := range kube.Of(live).Maps("status", "conditions") {
		kind := condition.Text("type")
		explains := strings.HasPrefix(kind, "Namespace") && live.GetKind() == cluster.Namespaces.Kind || kind == "DeleteFailed"
		if message := condition.Text("message"); explains && condition.Text("status") == "True" && message != "" {
			reasons = append(reasons, message)
		}
	}
	if len(reasons) == 0 {
		return ""
	}
	return ": " + strings.Join(reasons, "; ")
}
