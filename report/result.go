package report

import (
	"github.com/settle/settle/manifest"
	"github.com/settle/settle/status"
)

// Outcome is how a run ended, or that it has not.
type Outcome string

// The outcomes of a run.
const (
	Settled Outcome = "settled"
	Failed  Outcome = "failed"
	// Refused means that the input or the options were bad, and that nothing was changed.
	Refused     Outcome = "refused"
	TimedOut    Outcome = "timed-out"
	Interrupted Outcome = "interrupted"

	// Running and Abandoned are seen only from outside. An abandoned run died before it could record its end.
	Running   Outcome = "running"
	Abandoned Outcome = "abandoned"
)

// Result is all that a run did. A run that returns an error returns its result too.
type Result struct {
	Outcome   Outcome  `json:"outcome"`
	App       string   `json:"app,omitempty"`
	Namespace string   `json:"namespace,omitempty"`
	Revision  int      `json:"revision,omitempty"`
	Took      Duration `json:"seconds"`
	// Objects has each object that the run meant to apply, await or delete, once.
	Objects []Object `json:"objects,omitempty"`
	// Failures explains a run that failed or timed out, the first cause first.
	Failures []*Failure `json:"failures,omitempty"`
	// NotStarted lists what the run never came to.
	NotStarted []manifest.Ref `json:"notStarted,omitempty"`
	Warnings   []Warning      `json:"warnings,omitempty"`
	Steps      []Step         `json:"steps,omitempty"`
	// Notes are a chart's, after success.
	Notes string `json:"notes,omitempty"`
	// Logs are those of the tests, if they were asked for.
	Logs []Log `json:"logs,omitempty"`
	// RolledBackTo is the revision that was restored after a failure.
	RolledBackTo int `json:"rolledBackTo,omitempty"`
}

// Object is what became of one object.
type Object struct {
	Object manifest.Ref `json:"object"`
	Action Action       `json:"action,omitempty"`
	status.Verdict
	// Took runs from the object's start until it settled.
	Took Duration `json:"seconds,omitempty"`
	// Drift is set only in a [Status], for an object that no longer matches its stored manifest.
	Drift *Drift `json:"drift,omitempty"`
	// Hook marks an object that the run was to make as a hook.
	Hook bool `json:"hook,omitempty"`
	// Test marks a test, and an object that is made for the tests.
	Test bool `json:"test,omitempty"`
}

// Log is the end of what one container of a test has printed.
type Log struct {
	Object    manifest.Ref `json:"object"`
	Pod       string       `json:"pod"`
	Container string       `json:"container"`
	Lines     []string     `json:"lines"`
}

// Warning is something that a person should know, though it did not end the run.
type Warning struct {
	Object  manifest.Ref `json:"object,omitzero"`
	Message string       `json:"message"`
}
