package instance

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/settle/settle"
	"github.com/settle/settle/internal/controller/api/kudo"
	"github.com/settle/settle/internal/controller/render"
	"github.com/settle/settle/internal/controller/runs"
	"github.com/settle/settle/report"
	"github.com/settle/settle/source"
)

// planTimeout is long, as KUDO has none and an Instance has no field for one. Trouble that will not pass ends a plan much sooner.
const planTimeout = time.Hour

// executionMark comes before an execution's ID in the description of its runs.
const executionMark = ", execution "

// planJob is all that an attempt at a plan needs.
type planJob struct {
	key        types.NamespacedName
	execution  kudo.Execution
	packages   packages
	parameters map[string]string
	// hasLostParameters is set after a restart, if the spec has changed since it was accepted. Only the app's record has them then.
	hasLostParameters bool
	// isFirst says that no earlier attempt can have been made.
	isFirst bool
}

func applyOptions(key types.NamespacedName) settle.ApplyOptions {
	return settle.ApplyOptions{
		App:       key.Name,
		Namespace: key.Namespace,
		Patience:  settle.Patience{Timeout: planTimeout},
		// Published packages use API versions that have since been removed.
		UpgradeAPIs: true,
		Decrypter:   &settle.Decrypter{Disabled: true},
	}
}

func (r *reconciler) runPlan(ctx context.Context, job *planJob, a *attempt) progress {
	a.setWords(newWording(job.key, job.packages, job.parameters))
	deployer, err := r.deployer(job.key)
	if err != nil {
		return progress{status: kudo.Error, message: a.words.of(err)}
	}
	if !job.isFirst {
		history, err := readAttempts(ctx, deployer, job.key)
		if err != nil {
			return progress{status: kudo.Error, message: a.words.of(err)}
		}
		if end, hasEnded := job.endIn(history, a.words); hasEnded {
			return end
		}
		a.setUnderWay()
	}

	input := &render.Instance{
		Version:        job.execution.OperatorVersion,
		Versions:       job.packages.specs(),
		Parameters:     job.parameters,
		KeepParameters: job.hasLostParameters,
	}
	if job.execution.Triggered {
		input.Plan = job.execution.Plan
	}
	options := applyOptions(job.key)
	options.Description = job.description()
	options.OnEvent = a.observe
	result, err := deployer.ApplyFrom(ctx, source.Func(func(ctx context.Context, target source.Target) (source.Input, error) {
		out, err := r.Renderer.Source(render.Job{Name: input.Version, Instance: input}).Render(ctx, target)
		if err == nil {
			a.setWords(newWording(job.key, job.packages, out.Parameters))
		}
		return out, err
	}), options)
	runs.Measure("Instance", "plan", result)
	return a.conclude(result, err)
}

func (j *planJob) description() string {
	what := "plan " + j.execution.Plan
	if j.execution.NoTasks {
		what = "no plan"
	}
	return what + executionMark + string(j.execution.ID)
}

// readAttempts returns every run in the app's history, the latest first.
func readAttempts(ctx context.Context, deployer *settle.Client, key types.NamespacedName) ([]report.Attempt, error) {
	revisions, err := deployer.History(ctx, settle.HistoryOptions{App: key.Name, Namespace: key.Namespace})
	if errors.Is(err, settle.ErrNoApp) {
		return nil, nil
	}
	var attempts []report.Attempt
	for _, revision := range revisions {
		if revision.Details != nil {
			attempts = append(attempts, revision.Details.Attempts...)
		}
	}
	slices.Reverse(attempts)
	return attempts, err
}

// endIn finds out from the app's history whether the execution is over. A process may die after its run has
// written its end into the record, and before the status says so.
func (j *planJob) endIn(history []report.Attempt, words wording) (_ progress, hasEnded bool) {
	i := slices.IndexFunc(history, func(a report.Attempt) bool {
		return strings.HasSuffix(a.Description, executionMark+string(j.execution.ID))
	})
	switch {
	case i < 0 && j.hasLostParameters:
		return progress{status: kudo.FatalError, message: "it never began, as the controller restarted and the spec has changed since"}, true
	case i < 0:
		return progress{}, false
	case history[i].Outcome == report.Settled:
		return progress{status: kudo.Complete}, true
	case history[i].Outcome != report.Failed && history[i].Outcome != report.TimedOut:
		return progress{}, false
	}
	return j.lastingFailure(history[i].Failures, words)
}

// lastingFailure returns the first that trying again cannot mend.
func (j *planJob) lastingFailure(failures []*report.Failure, words wording) (_ progress, found bool) {
	for _, failure := range failures {
		if failure.Cause == report.CauseUnreachable || failure.Cause == report.CauseForbidden {
			continue
		}
		end := progress{status: kudo.FatalError, message: words.of(failure), failedStep: failure.Step}
		if j.hasLostParameters {
			// Values that are not known cannot be masked.
			end.message = "settle history -a " + j.key.Name + " says why"
		}
		return end, true
	}
	return progress{}, false
}
