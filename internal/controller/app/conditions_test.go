package app

import (
	"slices"
	"strings"
	"testing"

	"github.com/settle/settle/internal/controller/api/v1alpha1"
	"github.com/settle/settle/manifest"
	"github.com/settle/settle/report"
	"github.com/settle/settle/status"
)

func statusAfter(outcome v1alpha1.Outcome, reason string, inTheWay *obstacle, failures ...report.Failure) v1alpha1.AppStatus {
	s := v1alpha1.AppStatus{Attempted: v1alpha1.Attempt{Outcome: outcome, Reason: reason}, Failures: failures}
	// Conditions of an earlier state must not linger.
	setConditions(&s, 1, &obstacle{reason: "Earlier", weight: stalled})
	setConditions(&s, 2, inTheWay)
	return s
}

func TestConditions(t *testing.T) {
	for _, c := range []struct {
		outcome  v1alpha1.Outcome
		inTheWay *obstacle
		want     string
	}{
		{v1alpha1.Settled, nil, "Ready=True"},
		{v1alpha1.Pending, nil, "Ready=Unknown Reconciling=True"},
		{v1alpha1.Running, nil, "Ready=Unknown Reconciling=True"},
		{v1alpha1.Retrying, nil, "Ready=False Reconciling=True"},
		{v1alpha1.Drifted, nil, "Ready=False Reconciling=True"},
		{v1alpha1.Failed, nil, "Ready=False Stalled=True"},
		{v1alpha1.Settled, &obstacle{weight: paused}, "Ready=Unknown"},
		{v1alpha1.Settled, &obstacle{weight: brief}, "Ready=Unknown Reconciling=True"},
		{v1alpha1.Settled, &obstacle{weight: troubled}, "Ready=False Reconciling=True"},
		{v1alpha1.Failed, &obstacle{weight: waiting}, "Ready=Unknown Reconciling=True"},
	} {
		s := statusAfter(c.outcome, "Reason", c.inTheWay)
		var got []string
		for _, condition := range s.Conditions {
			got = append(got, condition.Type+"="+string(condition.Status))
			if condition.ObservedGeneration != 2 || s.ObservedGeneration != 2 {
				t.Errorf("%s is of another generation", condition.Type)
			}
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s with %+v: got %s, want %s", c.outcome, c.inTheWay, got, c.want)
		}
	}
}

func TestEventsAreForNewsOnly(t *testing.T) {
	trouble := func(name string, class status.Class) report.Failure {
		return report.Failure{Object: manifest.Ref{Kind: "Pod", Name: name}, Trouble: status.Trouble{Class: class, Cause: "Pull", Message: strings.Repeat("x", 2000)}}
	}
	running := statusAfter(v1alpha1.Running, reasonProgressing, nil)
	oneTrouble := statusAfter(v1alpha1.Running, "Pull", nil, trouble("a", status.Suspect))
	retrying := statusAfter(v1alpha1.Retrying, reasonForbidden, nil)
	for name, c := range map[string]struct {
		before, after v1alpha1.AppStatus
		want          []string
	}{
		"progress":           {v1alpha1.AppStatus{}, running, nil},
		"success":            {running, statusAfter(v1alpha1.Settled, reasonSettled, nil), []string{"Normal Settled"}},
		"trouble":            {running, oneTrouble, []string{"Warning Pull"}},
		"the same trouble":   {oneTrouble, oneTrouble, nil},
		"a transient one":    {oneTrouble, statusAfter(v1alpha1.Running, "Pull", nil, trouble("a", status.Suspect), trouble("b", status.Passing)), []string{"Normal Pull"}},
		"failure":            {oneTrouble, statusAfter(v1alpha1.Failed, "Pull", nil, trouble("a", status.Suspect)), []string{"Warning Pull"}},
		"a retry that fails": {retrying, retrying, nil},
	} {
		var got []string
		for _, e := range eventsBetween(c.before, c.after) {
			got = append(got, e.eventType+" "+e.reason)
			if len(e.message) > 1024 {
				t.Errorf("%s: the server would refuse a message of %d bytes", name, len(e.message))
			}
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
