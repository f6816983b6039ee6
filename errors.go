package settle

import (
	"github.com/settle/settle/internal/deploy"
	"github.com/settle/settle/report"
)

// The values that most callers need from package report.
type (
	// Event is one piece of news from a run.
	Event = report.Event
	// Result is all that a run did.
	Result = report.Result
	// Failure explains why one object failed or ran out of time. A run's error wraps each of its failures.
	Failure = report.Failure
)

var (
	// ErrRefused means that the input or the options were bad or unsafe, and that nothing was changed.
	// Faults that have a place in the input are each a [manifest.Error].
	ErrRefused = deploy.ErrRefused
	// ErrTimeout means that time ran out, for the run, for one object, or for the lock, before anything had failed.
	ErrTimeout = deploy.ErrTimeout
	// ErrNoApp means that the app has no record. Such an error is also [ErrRefused].
	ErrNoApp = deploy.ErrNoApp
)
