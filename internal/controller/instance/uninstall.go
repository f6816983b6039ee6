package instance

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/settle/settle"
	"github.com/settle/settle/internal/controller/api/kudo"
	"github.com/settle/settle/internal/controller/runs"
	"github.com/settle/settle/report"
)

// uninstall reconciles an Instance that is being deleted. Its execution is named cleanup, and lasts until the app is gone.
// The cleanup plan is the one in the app's record, so no OperatorVersion is needed.
func (r *reconciler) uninstall(ctx context.Context, seen *observed, w *work) error {
	if w.judging != nil {
		w.judging.Cancel()
		w.judging = nil
	}
	switch {
	case !hasFinalizer(seen.Instance):
		w.abandon()
		return nil
	case !seen.hasAccount:
		w.abandon()
		if err := runs.EditFinalizer(ctx, r.client, seen.Instance, controllerutil.RemoveFinalizer); err != nil {
			return err
		}
		message := fmt.Sprintf("ServiceAccount %s is gone, so cleanup has not run and the objects stay; remove them with settle delete -a %s", seen.account, seen.Name)
		r.announce(ctx, seen, notice{severity: corev1.EventTypeWarning, reason: reasonNoAccount, message: message})
		return nil
	}

	u := newUpdate(seen)
	ended := u.takeAttempt(w.attempt)
	if isCleanup(u.Execution) && u.Execution.Status == kudo.Complete {
		if err := runs.EditFinalizer(ctx, r.client, seen.Instance, controllerutil.RemoveFinalizer); err != nil {
			return err
		}
		w.abandon()
		r.announce(ctx, seen, notice{severity: corev1.EventTypeNormal, reason: reasonUninstalled, message: "the app has been deleted"})
		return nil
	}
	if id := u.takeDeletion(seen.Instance); id != "" {
		w.firstAt = id
	}
	if err := r.store(ctx, seen, u); err != nil {
		return err
	}
	if ended {
		w.endAttempt(seen.Status.Execution)
	}
	if !r.mayAttempt(seen, w) {
		return nil
	}

	execution := *seen.Status.Execution
	job := &deleteJob{
		key:          seen.key(),
		skipsCleanup: execution.NoTasks,
		mayHaveEnded: execution.Status == kudo.InProgress && w.firstAt != execution.ID,
	}
	found, _ := findPackages(seen.versions, seen.Spec.OperatorVersion.Name)
	words := newWording(job.key, found, seen.Spec.Parameters)
	w.attempt = r.startAttempt(job.key, execution, func(ctx context.Context, a *attempt) progress {
		a.setWords(words)
		return r.runDelete(ctx, job, a)
	})
	return nil
}

// deleteJob is all that an attempt at a deletion needs.
type deleteJob struct {
	key          types.NamespacedName
	skipsCleanup bool
	// mayHaveEnded is set after a restart, when the record may know of a failure that the status does not.
	mayHaveEnded bool
}

func (r *reconciler) runDelete(ctx context.Context, job *deleteJob, a *attempt) progress {
	deployer, err := r.deployer(job.key)
	if err != nil {
		return progress{status: kudo.Error, message: a.words.of(err)}
	}
	if job.mayHaveEnded && !job.skipsCleanup {
		// If the status cannot be read, the deletion will say why.
		last, _ := deployer.Status(ctx, settle.StatusOptions{App: job.key.Name, Namespace: job.key.Namespace})
		if last != nil && last.App.Run.Operation == report.Delete && hasFailed(last.App.Run.Steps) {
			return progress{status: kudo.FatalError, message: a.words.line(last.App.Run.Message), steps: last.App.Run.Steps}
		}
	}

	result, err := deployer.Delete(ctx, settle.DeleteOptions{
		App:       job.key.Name,
		Namespace: job.key.Namespace,
		NoHooks:   job.skipsCleanup,
		Patience:  settle.Patience{Timeout: planTimeout},
		OnEvent:   a.observe,
	})
	runs.Measure("Instance", "delete", result)
	end := a.conclude(result, err)
	// Only the plan must not be repeated. Deleting objects again does no harm.
	switch planFailed := hasFailed(result.Steps); {
	case planFailed && runs.IsForbidden(err):
		end.status = kudo.FatalError
	case !planFailed && end.status == kudo.FatalError:
		end.status = kudo.Error
	}
	return end
}

func hasFailed(steps []report.Step) bool {
	return slices.ContainsFunc(steps, func(step report.Step) bool { return step.Status == report.StepFatalError })
}
