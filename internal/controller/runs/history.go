package runs

import (
	"context"
	"errors"
	"slices"

	"github.com/settle/settle"
	"github.com/settle/settle/report"
)

// Attempts returns every run in an app's history, the latest first. A controller may die
// after a run has written its end there, and before the object's status says so.
func Attempts(ctx context.Context, client *settle.Client, app string) ([]report.Attempt, error) {
	revisions, err := client.History(ctx, settle.HistoryOptions{App: app})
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

// LastingFailure returns the first reason not to make a recorded run again, or nil.
// A timeout is one, since the history does not say whether the run had hooks.
func LastingFailure(attempt report.Attempt) *report.Failure {
	if attempt.Outcome != report.Failed && attempt.Outcome != report.TimedOut {
		return nil
	}
	for _, failure := range attempt.Failures {
		if failure.Cause != report.CauseForbidden && failure.Cause != report.CauseUnreachable {
			return failure
		}
	}
	return nil
}
