package instance

import (
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/settle/settle/internal/controller/runs"
)

// work is what this process is doing for one Instance. Only that Instance's Reconcile touches it.
type work struct {
	// owner tells the Instance from a later one of the same name.
	owner types.UID

	// judging and attempt are kept until what they found is in the status.
	judging *judging
	attempt *attempt
	// accepted is the change of the status's execution, if this process judged it. The spec may have moved on since.
	accepted *change
	// firstAt is the last deletion that this process put in the status, and so no other can have run.
	firstAt types.UID

	judgeAgain   backoff
	attemptAgain backoff
}

func (w *work) isIdle() bool {
	return w.judging == nil && w.attempt == nil && w.accepted == nil && w.judgeAgain.failures == 0 && w.attemptAgain.failures == 0
}

// abandon is for an Instance that is no longer this controller's. The app's lock keeps a later run from overlapping the one that is ending.
func (w *work) abandon() {
	if w.judging != nil {
		w.judging.Cancel()
	}
	if w.attempt != nil {
		w.attempt.Cancel()
	}
	*w = work{}
}

// backoff counts the failures in a row of one thing, such as a generation or an execution.
type backoff struct {
	subject  string
	failures int
	until    time.Time
}

func (b *backoff) fail(subject string) {
	if b.subject != subject {
		*b = backoff{subject: subject}
	}
	b.failures++
	b.until = time.Now().Add(runs.Backoff(b.failures))
}

// remaining is zero or less once the subject may be tried again.
func (b *backoff) remaining(subject string) time.Duration {
	if b.subject != subject {
		return 0
	}
	return time.Until(b.until)
}
