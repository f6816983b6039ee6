package runs

import (
	"errors"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/settle/settle"
	"github.com/settle/settle/report"
	"github.com/settle/settle/status"
)

func TestBackoff(t *testing.T) {
	for failures, want := range map[int]time.Duration{0: time.Second, 1: time.Second, 4: 8 * time.Second, 10: 5 * time.Minute, 1000: 5 * time.Minute} {
		if got := Backoff(failures); got != want {
			t.Errorf("after %d: got %s, want %s", failures, got, want)
		}
	}
}

func TestShouldRetry(t *testing.T) {
	failing := func(isRetryable bool, causes ...status.Cause) error {
		ended := &settle.Error{Outcome: report.Failed, Retryable: isRetryable}
		for _, cause := range causes {
			ended.Failures = append(ended.Failures, &settle.Failure{Trouble: status.Trouble{Cause: cause}})
		}
		return ended
	}
	forbidden := apierrors.NewForbidden(schema.GroupResource{Resource: "secrets"}, "x", errors.New(`User "a" cannot get resource "secrets"`))
	hooked := settle.Result{Objects: []report.Object{{Hook: true, Action: report.Created}}}
	for name, c := range map[string]struct {
		result settle.Result
		err    error
		want   bool
	}{
		"a panic":                      {err: errors.New("panic")},
		"a rejection":                  {err: failing(false, report.CauseRejected)},
		"an outage":                    {hooked, failing(true), true},
		"a webhook that is down":       {hooked, failing(true, report.CauseUnreachable), true},
		"a forbidden write":            {err: failing(false, report.CauseForbidden), want: true},
		"expired credentials":          {err: &settle.Error{Cause: apierrors.NewUnauthorized("")}, want: true},
		"a forbidden read":             {err: &settle.Error{Cause: forbidden}, want: true},
		"forbidden, and rejected too":  {err: failing(false, report.CauseForbidden, report.CauseRejected)},
		"slow":                         {err: failing(true, report.CauseNotReady), want: true},
		"slow before a hook could run": {settle.Result{Objects: []report.Object{{Hook: true}}}, failing(true, report.CauseNotReady), true},
		"slow after a hook":            {hooked, failing(true, report.CauseNotReady), false},
		"slow in a plan":               {settle.Result{Steps: []report.Step{{}}}, failing(true, report.CauseNotReady), false},
		"slow, and rolled back":        {settle.Result{RolledBackTo: 1}, failing(true, report.CauseNotReady), false},
	} {
		if got := ShouldRetry(&c.result, c.err); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
