package engine

import (
	"testing"

	"github.com/settle/settle/status"
)

func TestBrokenRuleFailsItsObject(t *testing.T) {
	for name, rule := range map[string]status.Rule{
		"panic":    func(status.Subject) status.Verdict { panic("oops") },
		"no state": func(status.Subject) status.Verdict { return status.Verdict{} },
	} {
		if got := guarded(rule)(status.Subject{}); got.State != status.Failed || got.Reason != string(status.BadRule) {
			t.Errorf("%s: %+v", name, got)
		}
	}
}
