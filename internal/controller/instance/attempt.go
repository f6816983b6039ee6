package instance

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/settle/settle"
	"github.com/settle/settle/internal/controller/api/kudo"
	"github.com/settle/settle/internal/controller/runs"
	"github.com/settle/settle/manifest"
	"github.com/settle/settle/report"
)

// progressDelay lets the steps of a quick plan share a write of the status.
const progressDelay = 200 * time.Millisecond

// progress is how an execution stands.
type progress struct {
	// status is empty while there is no news.
	status  kudo.Status
	message string
	// steps is nil if it is not known how they stand.
	steps []report.Step
	// failedStep is the path of the step that the message is about, if any.
	failedStep []string
	warnings   []string
}

// attempt is one try at an execution, in the background.
type attempt struct {
	*runs.Run
	execution kudo.Execution
	turn      *runs.Turn
	notify    func()

	mu    sync.Mutex
	words wording
	// underWay says that the plan has begun, and so that the app's record has its parameters.
	underWay bool
	progress progress
	troubles map[manifest.Ref]string
}

func (r *reconciler) startAttempt(key types.NamespacedName, execution kudo.Execution, do func(context.Context, *attempt) progress) *attempt {
	a := &attempt{
		execution: execution,
		notify:    func() { r.trigger.After(key, progressDelay) },
		troubles:  map[manifest.Ref]string{},
	}
	a.Run = r.Runs.Go(key.Namespace, func(ctx context.Context, turn *runs.Turn) error {
		a.turn = turn
		end := do(ctx, a)
		if ctx.Err() != nil && end.status != kudo.Complete && end.status != kudo.FatalError {
			// Whoever has interrupted it decides what comes next.
			end = progress{}
		}
		a.mu.Lock()
		defer a.mu.Unlock()
		a.progress = end
		return nil
	}, func() { r.trigger.Now(key) })
	return a
}

func (a *attempt) setWords(words wording) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.words = words
}

func (a *attempt) isUnderWayAt(execution *kudo.Execution) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.underWay && execution != nil && execution.ID == a.execution.ID
}

// latest returns how the attempt stands, and whether that is its last word.
func (a *attempt) latest() (_ progress, ended bool) {
	ended = a.Ended()
	a.mu.Lock()
	defer a.mu.Unlock()
	if ended && a.Err() != nil {
		return progress{status: kudo.Error, message: a.words.of(a.Err())}, true
	}
	latest := a.progress
	latest.steps = slices.Clone(latest.steps)
	if !ended && latest.status != kudo.InProgress {
		// An end counts only once the work has returned, so that it is taken in once.
		return progress{}, false
	}
	return latest, ended
}

// observe is given the run's events.
func (a *attempt) observe(event settle.Event) {
	a.turn.Observe(event)
	a.mu.Lock()
	defer a.mu.Unlock()
	switch {
	case event.Type == report.PlanEvent:
		a.underWay = true
		a.progress = progress{status: kudo.InProgress, steps: slices.Clone(event.Plan.Steps)}
	case event.Type == report.StepEvent:
		for i, step := range a.progress.steps {
			if slices.Equal(step.Path, event.Step.Path) {
				a.progress.steps[i].Status = event.Step.Status
			}
		}
	case event.Type == report.StatusEvent && len(event.Troubles) > 0:
		a.troubles[event.Object] = a.words.line(event.Object.String() + ": " + event.Troubles[0].Message)
	case event.Type == report.StatusEvent && a.troubles[event.Object] != "":
		delete(a.troubles, event.Object)
	default:
		return
	}
	a.progress.message = ""
	if len(a.troubles) > 0 {
		a.progress.message = slices.Min(slices.Collect(maps.Values(a.troubles)))
	}
	a.notify()
}

// conclude says what the end of a run means for its execution.
func (a *attempt) conclude(result *settle.Result, err error) progress {
	end := progress{steps: result.Steps}
	switch {
	case err == nil:
		end.status = kudo.Complete
	case result.Outcome == report.Interrupted || runs.ShouldRetry(result, err):
		end.status = kudo.Error
		end.message = a.words.of(err)
	default:
		end.status = kudo.FatalError
		end.message = a.words.of(err)
	}
	if len(result.Failures) > 0 {
		end.failedStep = result.Failures[0].Step
	}
	for _, warning := range result.Warnings {
		end.warnings = append(end.warnings, a.words.warning(warning))
	}
	return end
}
