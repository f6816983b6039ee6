package instance

import (
	"context"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/settle/settle"
	"github.com/settle/settle/internal/controller/api/kudo"
	"github.com/settle/settle/internal/controller/render"
	"github.com/settle/settle/internal/controller/runs"
	"github.com/settle/settle/source"
)

// planTimeout is long, as KUDO has none and an Instance has no field for one. Trouble that will not pass ends a plan much sooner.
const planTimeout = time.Hour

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
	options := applyOptions(job.key)
	options.Description = job.description()
	options.OnEvent = a.observe
	if !job.isFirst {
		history, err := runs.Attempts(ctx, deployer, job.key.Name)
		if err != nil {
			return progress{status: kudo.Error, message: a.words.of(err)}
		}
		last := job.lastIn(history)
		if end, hasEnded := job.endBy(last, a.words); hasEnded {
			return end
		}
		// A plan that was denied starts from its first step, which must not be repeated until it can get further.
		options.Preflight = last != nil && slices.ContainsFunc(last.Failures, isDenial)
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
