package instance

import (
	"strings"

	"github.com/settle/settle/internal/controller/api/kudo"
	"github.com/settle/settle/internal/controller/runs"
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
	}
	failure := runs.LastingFailure(*last)
	if failure == nil {
		return progress{}, false
	}
	end := progress{status: kudo.FatalError, message: words.of(failure), failedStep: failure.Step}
	if j.hasLostParameters {
		// Values that are not known cannot be masked.
		end.message = "settle history -a " + j.key.Name + " says why"
	}
	return end, true
}

func isDenial(failure *report.Failure) bool { return failure.Cause == report.CauseForbidden }
