package change

import (
	"cmp"
	"time"

	"github.com/settle/settle/internal/record"
	"github.com/settle/settle/report"
)

// Caller is who makes a run, and why. All of it is fit to store.
type Caller struct {
	// By, User and CI are those of [report.Run].
	By          string
	User        string
	CI          report.CI
	Description string
}

// BeginAttempt is [Change.Begin] with what the history says of a run. None of that is a reason to write, so
// it is kept apart from what [Change.UpdatesRecord] compares.
func (c Change) BeginAttempt(s *record.Summary, caller Caller, now time.Time) {
	if s.Run.Outcome != report.Settled || !c.Revision.IsNew {
		s.KeepLastRun()
	}
	c.Begin(s, caller.By, now)
	s.Run.User = caller.User
	s.Run.CI = caller.CI
	if c.EndsApp() {
		return
	}
	description := cmp.Or(caller.Description, c.Revision.Purpose)
	if caller.Description != "" && c.Revision.Purpose != "" {
		description = c.Revision.Purpose + ": " + caller.Description
	}
	latest := s.Latest()
	if !c.Revision.IsSettled {
		latest.User = caller.User
		latest.CI = caller.CI
		latest.Description = cmp.Or(description, latest.Description)
	}
	// The sources go with the snapshot, which holds what was made from them.
	if c.Revision.Snapshot != nil {
		latest.SetSources(c.Revision.Sources)
	}
	s.AddAttempt(description)
	s.Fit()
}

// EndAttempt is [Change.End] with why the run did not settle.
func (c Change) EndAttempt(s *record.Summary, outcome report.Outcome, message string, failures []*report.Failure, now time.Time) {
	c.End(s, outcome, now)
	if !wasCutOff(outcome, failures) {
		s.Resumable = record.Resumable{}
	}
	s.Run.Message = message
	s.EndAttempt(failures, !c.Options.NoWait)
	s.Fit()
}
