package app

import (
	"context"
	"crypto/sha256"
	"fmt"

	"github.com/settle/settle"
	"github.com/settle/settle/internal/controller/api/v1alpha1"
	"github.com/settle/settle/internal/controller/runs"
	"github.com/settle/settle/report"
)

// describeRun is the run's description in the app's history. It is the same for all runs of one App, input and request.
func describeRun(app *v1alpha1.App, status v1alpha1.AppStatus) string {
	sum := sha256.Sum256(fmt.Appendln(nil, app.UID, status.Attempted.Digest, status.LastHandledRequest))
	return fmt.Sprintf("App input %x", sum[:6])
}

// recall returns the result and the error of the run with this description, if that was the app's last and came to a verdict.
// So a controller that died before it could write the status does not repeat the hooks of a failed input.
func recall(ctx context.Context, client *settle.Client, app, description string) (*settle.Result, error) {
	attempts, err := runs.Attempts(ctx, client, app)
	if err != nil {
		return nil, err
	}
	result := lastVerdict(attempts, description)
	if result == nil || result.Outcome == report.Settled {
		return result, nil
	}
	return result, &settle.Error{Outcome: result.Outcome, Failures: result.Failures}
}

// lastVerdict returns nil unless the latest run has this description, and either settled or failed for good.
func lastVerdict(attempts []report.Attempt, description string) *settle.Result {
	var rolledBackTo int
	if len(attempts) > 0 && attempts[0].Operation == report.Rollback && attempts[0].Outcome == report.Settled {
		rolledBackTo = attempts[0].Revision
		attempts = attempts[1:]
	}
	if len(attempts) == 0 {
		return nil
	}
	last := attempts[0]
	hasSettled := last.Outcome == report.Settled && rolledBackTo == 0
	if last.Description != description || !hasSettled && runs.LastingFailure(last) == nil {
		return nil
	}
	return &settle.Result{Outcome: last.Outcome, Revision: last.Revision, Failures: last.Failures, RolledBackTo: rolledBackTo}
}
