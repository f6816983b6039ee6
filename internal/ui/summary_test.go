package ui

import (
	"testing"

	"github.com/settle/settle/report"
	"github.com/settle/settle/status"
)

func TestAnObjectThatLingersIsNotCountedAsDeleted(t *testing.T) {
	run := &report.Result{Outcome: report.TimedOut, Objects: []report.Object{{Action: report.Deleted, Verdict: status.Verdict{State: status.Terminating}}}}
	if got := countsOfRun(run); got != "1 terminating" {
		t.Errorf("got %q", got)
	}
}
