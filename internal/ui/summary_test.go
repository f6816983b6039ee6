package ui

import (
	"strings"
	"testing"

	"github.com/settle/settle/report"
	"github.com/settle/settle/status"
)

func TestSummaryClaimsOnlyWhatWasSeen(t *testing.T) {
	lingering := report.Object{Action: report.Deleted, Verdict: status.Verdict{State: status.Terminating}}
	failed := report.Object{Verdict: status.Verdict{State: status.Failed}}
	for _, c := range []struct {
		operation report.Operation
		outcome   report.Outcome
		object    report.Object
		want      string
	}{
		{report.Delete, report.TimedOut, lingering, "✗ timed out after 0ms: 1 terminating\n"},
		{report.Delete, report.Settled, lingering, "✓ marked for deletion in 0ms: 1 terminating\n"},
		{report.Apply, report.Settled, lingering, "✓ applied in 0ms: 1 terminating\n"},
		{report.Wait, report.Settled, failed, "✓ ended in 0ms: 1 failed\n"},
	} {
		if got := summary(false, 0, c.operation, &report.Result{Outcome: c.outcome, Objects: []report.Object{c.object}}); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestUnverifiedRevisionIsNotCalledSettled(t *testing.T) {
	got := revisions(false, 0, []report.Revision{{Number: 1, Outcome: report.Settled, Unverified: true}}, timestamp)
	if !strings.Contains(got, "applied") || strings.Contains(got, "settled") {
		t.Errorf("got:\n%s", got)
	}
}
