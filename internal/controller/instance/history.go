package instance

import (
	"context"
	"errors"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"github.com/settle/settle"
	"github.com/settle/settle/internal/controller/api/kudo"
	"github.com/settle/settle/report"
)

// executionMark comes before an execution's ID in the description of its runs.
const executionMark = ", execution "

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

// lastIn returns the execution's latest run, or nil if none has begun.
func (j *planJob) lastIn(history []report.Attempt) *report.Attempt {
	for i := range history {
		if strings.HasSuffix(history[i].Description, executionMark+string(j.execution.ID)) {
			return &history[i]
		}
	}
	return nil
}

// endBy finds out from its latest run whether the execution is over. A process may die after its run has
// written its end into the record, and before the status says so.
func (j *planJob) endBy(last *report.Attempt, words wording) (_ progress, hasEnded bool) {
	switch {
	case last == nil && j.hasLostParameters:
		return progress{status: kudo.FatalError, message: "it never began, as the controller restarted and the spec has changed since"}, true
	case last == nil:
		return progress{}, false
	case last.Outcome == report.Settled:
		return progress{status: kudo.Complete}, true
	case last.Outcome != report.Failed && last.Outcome != report.TimedOut:
		return progress{}, false
	}
	return j.lastingFailure(last.Failures, words)
}

func isDenial(failure *report.Failure) bool { return failure.Cause == report.CauseForbidden }

// lastingFailure returns the first that trying again cannot mend.
func (j *planJob) lastingFailure(failures []*report.Failure, words wording) (_ progress, found bool) {
	for _, failure := range failures {
		if failure.Cause == report.CauseUnreachable || isDenial(failure) {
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
