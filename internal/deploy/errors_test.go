package deploy

import (
	"context"
	"errors"
	"testing"

	"github.com/settle/settle/report"
)

func TestErrorMatchesOnlyItsOutcome(t *testing.T) {
	failed, late := &report.Failure{}, &report.Failure{TimedOut: true}
	refused := refusef("bad input")
	for name, c := range map[string]struct {
		err     error
		changed bool
		want    report.Outcome
	}{
		"refusal":                   {refused, false, report.Refused},
		"refusal after a change":    {refused, true, report.Failed},
		"refusal after a timeout":   {errors.Join(timeout(errors.New("slow")), refused), false, report.TimedOut},
		"timeout, then interrupted": {errors.Join(withFailures(nil, []*report.Failure{late}), context.Canceled), true, report.Interrupted},
		"only timeouts":             {withFailures(nil, []*report.Failure{late}), true, report.TimedOut},
		"a failure at the deadline": {withFailures(timeout(errors.New("slow")), []*report.Failure{failed, late}), true, report.Failed},
	} {
		err := ofOneKind(c.err, c.changed)
		if outcomeOf(err) != c.want || errors.Is(err, ErrRefused) != (c.want == report.Refused) || errors.Is(err, ErrTimeout) != (c.want == report.TimedOut) {
			t.Errorf("%s: %s, refused %t, timeout %t", name, outcomeOf(err), errors.Is(err, ErrRefused), errors.Is(err, ErrTimeout))
		}
		_, had := errors.AsType[*report.Failure](c.err)
		if _, has := errors.AsType[*report.Failure](err); has != had {
			t.Errorf("%s: the failure is lost", name)
		}
	}
}
