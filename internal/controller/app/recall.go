package app

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	"github.com/settle/settle"
	"github.com/settle/settle/internal/controller/api/v1alpha1"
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
	history, err := client.History(ctx, settle.HistoryOptions{App: app})
	if errors.Is(err, settle.ErrNoApp) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	result := lastVerdict(history, description)
	if result == nil || result.Outcome == report.Settled {
		return result, nil
	}
	return result, &settle.Error{Outcome: result.Outcome, Failures: result.Failures}
}

// lastVerdict returns nil unless the last run has this description, and either settled or failed for good.
func lastVerdict(history []report.Revision, description string) *settle.Result {
	var attempts []report.Attempt
	for _, revision := range history {
		if revision.Details != nil {
			attempts = append(attempts, revision.Details.Attempts...)
		}
	}
	var rolledBackTo int
	if n := len(attempts); n > 0 && attempts[n-1].Operation == report.Rollback && attempts[n-1].Outcome == report.Settled {
		rolledBackTo = attempts[n-1].Revision
		attempts = attempts[:n-1]
	}
	if len(attempts) == 0 {
		return nil
	}
	last := attempts[len(attempts)-1]
	isUnreachable := slices.ContainsFunc(last.Failures, func(f *report.Failure) bool { return f.Cause == report.CauseUnreachable })
	hasFailed := last.Outcome == report.Failed && len(last.Failures) > 0 && !isUnreachable
	hasSettled := last.Outcome == report.Settled && rolledBackTo == 0
	if last.Description != description || !hasFailed && !hasSettled {
		return nil
	}
	return &settle.Result{Outcome: last.Outcome, Revision: last.Revision, Failures: last.Failures, RolledBackTo: rolledBackTo}
}
