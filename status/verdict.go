package status

import (
	"time"

	"github.com/settle/settle/manifest"
)

// State is where an object stands.
type State string

// The states of an object. Rules give neither Pending nor Absent, which are for objects that do not exist.
const (
	Pending     State = "pending"
	Progressing State = "progressing"
	Ready       State = "ready"
	Suspended   State = "suspended"
	Failed      State = "failed"
	Terminating State = "terminating"
	Absent      State = "absent"
)

// Settled reports whether there is nothing left to wait for.
func (s State) Settled() bool { return s == Ready || s == Suspended }

// Verdict is what a rule makes of an object at one moment.
type Verdict struct {
	// State is Failed only for what is certain. Lesser trouble leaves it Progressing.
	State State `json:"state"`
	// Reason is one CamelCase word for programs, and Message one line for people.
	Reason  string `json:"reason,omitempty"`
	Message string `json:"message,omitempty"`
	// Progress counts a workload's pods.
	Progress *Progress `json:"progress,omitempty"`
	// Troubles has one entry for each distinct cause, the gravest first.
	Troubles []Trouble `json:"troubles,omitempty"`

	// Final marks the end of something that runs once, such as a Job. It may then vanish, and the verdict stands.
	Final bool `json:"-"`
	// Assumption, on a Progressing verdict, says that the awaited news may never come. After the grace
	// period the object passes, with this text as a warning.
	Assumption string `json:"-"`
	// Hint, on a Progressing verdict, is advice that is shown once if the wait drags on.
	Hint string `json:"-"`
	// Warnings tell of what is wrong but does not keep the object from settling. Those of its last verdict are shown when the wait ends.
	Warnings []string `json:"-"`
	// Unproven, on a Ready verdict, lists the running containers that have no readiness probe.
	// Each must stay up for a while before the verdict counts.
	Unproven []Start `json:"-"`
	// Recheck asks for another judgement after this long, even if nothing changes.
	Recheck time.Duration `json:"-"`

	// AttemptedAt is when the controller began the attempt that the verdict reports, by the clock of [Subject.Now].
	// Set it only if every attempt shows. A run then does not trust a verdict from before its own changes.
	AttemptedAt time.Time `json:"-"`

	// memory and attempt are what built-in rules want back in [Subject.Previous].
	memory  *rolloutMemory
	attempt attemptMemory
	// linkedCause is what [Follow] found at the far end of the links.
	linkedCause string
}

// Progress counts the pods of a workload.
type Progress struct {
	// Ready counts this revision's pods that are ready, or a Job's that have succeeded.
	Ready int `json:"ready"`
	Total int `json:"total"`
	// Old counts the pods of earlier revisions that are still serving.
	Old int `json:"old,omitempty"`
}

// Start is one run of one container.
type Start struct {
	// ID differs for every pod, container and restart.
	ID string
	// At is by the node's clock.
	At time.Time
}

// Class says how sure it is that trouble is fatal. A rule only classes; the caller owns the timers.
type Class string

// The classes of trouble.
const (
	// Certain trouble ends a run at once.
	Certain Class = "certain"
	// Suspect trouble ends a run when it outlasts the grace period.
	Suspect Class = "suspect"
	// Passing trouble is transient: it may go away by itself. It is shown, and explains a timeout.
	Passing Class = "passing"
)

// Trouble is one cause that keeps an object from being ready.
type Trouble struct {
	Class   Class  `json:"class"`
	Cause   Cause  `json:"cause"`
	Message string `json:"message"`
	// Remedy says what to do, where the message leaves that open.
	Remedy string `json:"remedy,omitempty"`

	// Pod stands for all the Pods that have this trouble. It is in the object's namespace.
	Pod       string `json:"pod,omitempty"`
	Pods      int    `json:"pods,omitempty"`
	Container string `json:"container,omitempty"`
	// Crash is set when a run of the container has failed, which means that there are logs to read.
	Crash *Crash `json:"crash,omitempty"`
	// Missing is set when the trouble ends once another object exists.
	Missing *Missing `json:"missing,omitempty"`
}

// Crash describes the last failed run of a container.
type Crash struct {
	ExitCode int `json:"exitCode"`
	// Count is how many of the container's runs have ended, this one included.
	Count int `json:"count"`
	// Restarted is true when a later run has begun, so that the failed run's log is the "previous" one.
	Restarted bool `json:"restarted,omitempty"`
}

// Missing names an object, or one key of a ConfigMap or Secret, that a pod or a custom resource needs.
type Missing struct {
	Object manifest.Ref `json:"object"`
	Key    string       `json:"key,omitempty"`
}
