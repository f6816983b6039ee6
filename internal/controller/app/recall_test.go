package app

import (
	"slices"
	"testing"

	"github.com/settle/settle/report"
	"github.com/settle/settle/status"
)

func TestLastVerdict(t *testing.T) {
	run := func(operation report.Operation, description string, outcome report.Outcome, causes ...status.Cause) report.Attempt {
		attempt := report.Attempt{Run: report.Run{Operation: operation, Outcome: outcome, Revision: 7}, Description: description}
		for _, cause := range causes {
			attempt.Failures = append(attempt.Failures, &report.Failure{Trouble: status.Trouble{Cause: cause}})
		}
		return attempt
	}
	failed := run(report.Apply, "mine", report.Failed, report.CauseRejected)
	settled := run(report.Apply, "mine", report.Settled)
	for name, c := range map[string]struct {
		history []report.Attempt
		want    report.Outcome
	}{
		"no run":                 {nil, ""},
		"settled":                {[]report.Attempt{settled}, report.Settled},
		"failed":                 {[]report.Attempt{failed}, report.Failed},
		"failed and rolled back": {[]report.Attempt{failed, run(report.Rollback, "", report.Settled)}, report.Failed},
		"a rollback cut off":     {[]report.Attempt{failed, run(report.Rollback, "", report.Abandoned)}, ""},
		"rolled back by hand":    {[]report.Attempt{settled, run(report.Rollback, "", report.Settled)}, ""},
		"another input since":    {[]report.Attempt{failed, run(report.Apply, "other", report.Settled)}, ""},
		"timed out":              {[]report.Attempt{run(report.Apply, "mine", report.TimedOut, report.CauseNotReady)}, report.TimedOut},
		"cut off":                {[]report.Attempt{run(report.Apply, "mine", report.Abandoned)}, ""},
		"an outage":              {[]report.Attempt{run(report.Apply, "mine", report.Failed, report.CauseUnreachable)}, ""},
	} {
		var got report.Outcome
		slices.Reverse(c.history)
		if result := lastVerdict(c.history, "mine"); result != nil {
			got = result.Outcome
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
