// Package write changes single objects: it applies, replaces and deletes them, around the traps of server-side apply.
package write

import (
	"context"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/internal/change"
	"github.com/settle/settle/internal/cluster"
	"github.com/settle/settle/internal/journal"
	"github.com/settle/settle/internal/policy"
	"github.com/settle/settle/internal/record"
	"github.com/settle/settle/report"
)

// Writer writes for one run. It is safe for concurrent use.
type Writer struct {
	Session *cluster.Session
	Journal *journal.Journal
	change.Rules
	Autoscalers    *Autoscalers
	ForceConflicts bool

	// loading has the time until which the server may not have loaded something that the run changed.
	loading sync.Map
	large   largeWrites
}

// Job is one object to write.
type Job struct {
	policy.Item
	At cluster.Address
	// Live is the object as last seen, or nil.
	Live *unstructured.Unstructured
	// DryRun changes nothing. The outcome is what a real run would make.
	DryRun bool
	// OnDelay hears why the write is taking long. It may be nil.
	OnDelay func(*Error)
	// OnTake hears of the fields that another manager loses. It may be nil.
	OnTake func(manager string, fields []string)
}

// Outcome is what a write did.
type Outcome struct {
	Action report.Action
	Object *unstructured.Unstructured
}

// Apply makes the cluster's object match the job's.
func (w *Writer) Apply(ctx context.Context, job Job) (Outcome, error) {
	var outcome Outcome
	apply := func() (err error) {
		outcome, err = w.applyOnce(ctx, job)
		return err
	}
	readAgain := func() error {
		live, err := w.Session.Get(ctx, job.At)
		if live != nil && (job.Live == nil || job.Live.GetUID() != live.GetUID()) {
			job.Replace = policy.ReplaceNever // it may be this run's own, whose answer was lost, and a hook must not run twice
		}
		job.Live = live
		return err
	}
	err := retryRaces(ctx, maxApplies, apply, readAgain)
	if err == nil && !job.DryRun && outcome.Object != nil {
		w.NoteWritten(outcome.Object)
	}
	return outcome, explain(err, job)
}

func (w *Writer) applyOnce(ctx context.Context, job Job) (Outcome, error) {
	action, _ := w.ChooseWrite(job.Item, job.Live)
	if change.IsShareable(job.Item) && (action == change.Update || action == change.Share || action == change.Leave) {
		return w.applyShared(ctx, job, action)
	}
	switch action {
	case change.Create:
		return w.create(ctx, job, report.Created)
	case change.Recreate:
		return w.recreate(ctx, job, report.Created)
	case change.Leave, change.Label:
		return w.leave(ctx, job)
	case change.Refuse:
		return Outcome{}, w.refusal(ctx, job.Live)
	case change.Replace:
		return w.replace(ctx, job)
	case change.Skip:
		return Outcome{report.Unchanged, job.Live}, nil
	}
	// Whether an update has to become a replacement, only the server can say.
	if job.Replace == policy.ReplaceOnChange {
		changes, err := w.wouldChange(ctx, job)
		if err != nil {
			return Outcome{}, err
		}
		if changes {
			return w.replace(ctx, job)
		}
	}
	outcome, err := w.update(ctx, job)
	err = w.doubtImmutable(ctx, job, err)
	if isImmutable(err) && job.Replace != policy.ReplaceNever && job.mayReplace() {
		return w.replace(ctx, job)
	}
	return outcome, err
}

// note records a write that the server has accepted.
func (w *Writer) note(job Job, desired, written *unstructured.Unstructured) {
	if job.DryRun || w.ID == "" {
		return
	}
	sent, live := change.Digest(desired.Object), w.LiveDigest(desired, written)
	w.Ledger.Update(job.Ref(), func(m *record.Member) {
		m.Version = job.At.Version
		m.UID = written.GetUID()
		m.Pending = false
		m.Sent, m.Live = sent, live
	})
}

// leave spares an existing create-only object, which becomes a member only when adopted.
func (w *Writer) leave(ctx context.Context, job Job) (Outcome, error) {
	live := job.Live
	if w.ID == "" || job.DryRun {
		return Outcome{report.Skipped, live}, nil
	}
	if !w.MayWrite(live) {
		w.Ledger.Forget(job.Ref())
		return Outcome{report.Skipped, live}, nil
	}
	if !w.Marks(live) {
		var err error
		live, err = w.Mark(ctx, job.At, live)
		if err != nil {
			return Outcome{}, err
		}
	}
	w.Ledger.Update(job.Ref(), func(m *record.Member) {
		m.UID = live.GetUID()
		m.Pending = false
		m.Sent, m.Live = "", ""
	})
	return Outcome{report.Skipped, live}, nil
}
