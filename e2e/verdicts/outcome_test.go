package verdicts_test

import (
	"errors"
	"testing"
	"time"

	"github.com/settle/settle"
	"github.com/settle/settle/e2e/internal/scenario"
	"github.com/settle/settle/report"
	"github.com/settle/settle/status"
)

func TestFailureOutranksATimeout(t *testing.T) {
	s := scenario.New(t)
	s.Options.NoFailFast = true
	slow := scenario.Annotated(scenario.Deployment("slow", "unready"), "settle.dev/timeout", "1s")
	if run := s.Apply(slow, scenario.Job("bad", "fail")).Ends(report.Failed, "slow timed out", "bad failed"); errors.Is(run.Err, settle.ErrTimeout) {
		t.Errorf("a failed run's error is a timeout\n%s", run)
	}
}

func TestTroubleWithinItsGraceLeavesATimeoutOne(t *testing.T) {
	s := scenario.New(t)
	s.Options.Grace = time.Hour
	impatient := scenario.Annotated(scenario.Deployment("impatient", "missing"), "settle.dev/timeout", "8s")
	if run := s.Apply(impatient, scenario.Deployment("other", "missing")).Ends(report.TimedOut); !errors.Is(run.Err, settle.ErrTimeout) {
		t.Errorf("the error is no timeout\n%s", run)
	}
}

func TestFailureOfWhatIsNotAwaitedIsTold(t *testing.T) {
	s := scenario.New(t)
	job := scenario.Annotated(scenario.Job("bad", "fail"), "settle.dev/wait", "false")
	s.Apply(job).Settles()
	s.Eventually(func() bool {
		found, err := s.Settle.Status(t.Context(), settle.StatusOptions{App: scenario.App})
		return err == nil && found.Outcome == report.Failed
	})
	s.StartWait(settle.WaitOptions{App: scenario.App}).Settles().Warns("it has failed")
}

func TestSomeoneElsesImageIsNoSuccess(t *testing.T) {
	s := scenario.New(t)
	run := s.Start(scenario.Merged(scenario.Deployment("web", "unready"), "spec: {minReadySeconds: 1}")).Sees(is("web", status.Progressing))
	s.Patch("Deployment/web", "spec: {minReadySeconds: 2}")
	run.Says("someone else changed spec.minReadySeconds")
	s.Patch("Deployment/web", `spec: {template: {spec: {containers: [{name: main, image: "example/app:1"}]}}}`)
	run.Fails(report.CauseConflict, "changed its image")
}
