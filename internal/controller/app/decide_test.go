package app

import (
	"testing"

	"github.com/settle/settle/internal/controller/api/v1alpha1"
)

func TestDecide(t *testing.T) {
	ended := func(outcome v1alpha1.Outcome) v1alpha1.Attempt {
		return v1alpha1.Attempt{Revision: v1alpha1.Revision{Digest: "old"}, Outcome: outcome}
	}
	for name, c := range map[string]struct {
		facts facts
		want  step
	}{
		"a new App":                         {facts{digest: "new"}, deploy},
		"a new App whose input is unknown":  {facts{}, wait},
		"new input during a run":            {facts{digest: "new", attempted: ended(v1alpha1.Running), isWorking: true}, cancel},
		"the same input during a run":       {facts{digest: "old", attempted: ended(v1alpha1.Running), isWorking: true}, wait},
		"unknown input during a run":        {facts{attempted: ended(v1alpha1.Running), isWorking: true}, wait},
		"a run that was cut off":            {facts{digest: "old", attempted: ended(v1alpha1.Running)}, deploy},
		"a request":                         {facts{digest: "old", attempted: ended(v1alpha1.Pending), isBackingOff: true}, deploy},
		"a request with no input":           {facts{attempted: ended(v1alpha1.Pending)}, wait},
		"a failed input":                    {facts{digest: "old", attempted: ended(v1alpha1.Failed), mayHaveDrifted: true}, wait},
		"new input after a failure":         {facts{digest: "new", attempted: ended(v1alpha1.Failed)}, deploy},
		"a retry that is not due":           {facts{digest: "old", attempted: ended(v1alpha1.Retrying), isBackingOff: true}, wait},
		"a retry that is due":               {facts{digest: "old", attempted: ended(v1alpha1.Retrying)}, deploy},
		"new input before a retry":          {facts{digest: "new", attempted: ended(v1alpha1.Retrying), isBackingOff: true}, deploy},
		"a settled input":                   {facts{digest: "old", attempted: ended(v1alpha1.Settled)}, wait},
		"an edit":                           {facts{digest: "old", attempted: ended(v1alpha1.Settled), mayHaveDrifted: true}, lookAgain},
		"an edit while the source is away":  {facts{attempted: ended(v1alpha1.Settled), mayHaveDrifted: true}, lookAgain},
		"an edit after a look that failed":  {facts{digest: "old", attempted: ended(v1alpha1.Settled), mayHaveDrifted: true, isBackingOff: true}, wait},
		"drift":                             {facts{digest: "old", attempted: ended(v1alpha1.Drifted)}, repair},
		"drift just after a repair":         {facts{digest: "old", attempted: ended(v1alpha1.Drifted), isBackingOff: true}, wait},
		"new input in the midst of a fight": {facts{digest: "new", attempted: ended(v1alpha1.Drifted), isBackingOff: true}, deploy},
	} {
		if got := decide(c.facts); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
