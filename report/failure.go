package report

import (
	"github.com/settle/settle/manifest"
	"github.com/settle/settle/status"
)

// Causes that a run finds, beside those that rules give.
const (
	// CauseRejected is for an object that the server or a webhook would not take.
	CauseRejected status.Cause = "Rejected"
	// CauseImmutable is for a change to a field that cannot be changed.
	CauseImmutable status.Cause = "Immutable"
	// CauseConflict is for an object or a field that belongs to someone else.
	CauseConflict status.Cause = "Conflict"
	// CauseForbidden is for a missing permission.
	CauseForbidden status.Cause = "Forbidden"
	// CauseUnreachable is for a server or webhook that kept failing to answer.
	CauseUnreachable status.Cause = "Unreachable"
	// CauseVanished is for an object that someone deleted during the wait.
	CauseVanished status.Cause = "Vanished"
	// CauseNotReady is for an object that ran out of time with no known trouble.
	CauseNotReady status.Cause = "NotReady"
	// CauseNotGone is for an object that outlasted its deletion.
	CauseNotGone status.Cause = "NotGone"
	// CauseTaskFailed is for a task of a plan that failed by itself.
	CauseTaskFailed status.Cause = "TaskFailed"
)

// Failure explains why one object failed or ran out of time.
type Failure struct {
	// Object is zero for a task that has none.
	Object manifest.Ref    `json:"object,omitzero"`
	Origin manifest.Origin `json:"origin,omitzero"`
	// Step is the path of the plan's step, if any.
	Step []string `json:"step,omitempty"`
	status.Trouble
	// Others are the object's lesser troubles.
	Others   []status.Trouble `json:"others,omitempty"`
	Progress *status.Progress `json:"progress,omitempty"`
	TimedOut bool             `json:"timedOut,omitempty"`
	// After runs from the object's start.
	After Duration `json:"afterSeconds"`
	// Logs are the last lines of the container's failed run.
	Logs []string `json:"logs,omitempty"`
	// Command looks further. It is quoted for a POSIX shell.
	Command string `json:"command,omitempty"`
}

// Error is one line: the object, what is wrong, and the remedy if there is one.
func (f *Failure) Error() string {
	line := f.Message
	if f.Remedy != "" {
		line += "; " + f.Remedy
	}
	switch {
	case f.Object == (manifest.Ref{}):
		return line
	case f.TimedOut:
		return f.Object.String() + " timed out: " + line
	}
	return f.Object.String() + " failed: " + line
}
