package app

import (
	"testing"

	"github.com/settle/settle/report"
	"github.com/settle/settle/status"
)

func TestLastVerdict(t *testing.T) {
	run := func(operation report.Operation, description string, outcome report.Outcome, causes ...status.Cause) report.Revision {
		attempt := report.Attempt{Run: report.Run{Operation: operation, Outcome: outcome, Revision: 7}, Description: description}
		for _, cause := range causes {
			attempt.Failures = append(attempt.Failures, &report.Failure{Trouble: status.Trouble{Cause: cause}})
		}
		return report.Revision{Details: &report.RevisionDetails{Attempts: []report.Attempt{attempt}}}
	}
	failed := run(report.Apply, "mine", report.Failed, report.CauseRejected)
	settled := run(report.Apply, "mine", report.Settled)
	for name, c := range map[string]struct {
		history []report.Revision
		want    report.Outcome
	}{
		"no details":             {[]report.Revision{{}}, ""},
		"settled":                {[]report.Revision{settled}, report.Settled},
		"failed":                 {[]report.Revision{failed}, report.Failed},
		"failed and rolled back": {[]report.Revision{failed, run(report.Rollback, "", report.Settled)}, report.Failed},
		"a rollback cut off":     {[]report.Revision{failed, run(report.Rollback, "", report.Abandoned)}, ""},
		"rolled back by hand":    {[]report.Revision{settled, run(report.Rollback, "", report.Settled)}, ""},
		"another input since":    {[]report.Revision{failed, run(report.Apply, "other", report.Settled)}, ""},
		"cut off":                {[]report.Revision{run(report.Apply, "mine", report.Abandoned)}, ""},
		"an outage":              {[]report.Revision{run(report.Apply, "mine", report.Failed, report.CauseUnreachable)}, ""},
	} {
		var got report.Outcome
		if result := lastVerdict(c.history, "mine"); result != nil {
			got = result.Outcome
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
