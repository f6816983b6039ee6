package deploy

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/settle/settle/internal/change"
	"github.com/settle/settle/internal/cluster"
	"github.com/settle/settle/internal/engine"
	"github.com/settle/settle/internal/record"
	"github.com/settle/settle/internal/text"
	"github.com/settle/settle/report"
)

// maxMessage keeps a failure's text from crowding the record.
const maxMessage = 1000

// recorder keeps the record in step with a run that has begun.
type recorder interface {
	// storeImport stores the revision that a takeover brings from the old tool, before any object changes.
	storeImport(ctx context.Context) error
	// progress writes what note is told into the record, until stop. Meanwhile only checkpoint and dismantle may be called.
	progress(ctx context.Context) (note func(engine.Progress), stop func())
	// checkpoint returns once the record has the steps that are complete, so that a later run does not repeat them.
	checkpoint(ctx context.Context) error
	// dismantle records that a delete is about to remove the first of the app's objects.
	dismantle(ctx context.Context) error
	// note takes in a removal that deleted nothing.
	note(removal change.Removal)
	// save writes the members as they are now.
	save(ctx context.Context) error
	// end writes the run's outcome, which is nil for success.
	end(outcome *report.Error) error
}

// noRecorder serves a run with no app, and one that changes nothing.
type noRecorder struct{}

func (noRecorder) progress(context.Context) (func(engine.Progress), func()) {
	return func(engine.Progress) {}, func() {}
}
func (noRecorder) storeImport(context.Context) error { return nil }
func (noRecorder) checkpoint(context.Context) error  { return nil }
func (noRecorder) dismantle(context.Context) error   { return nil }
func (noRecorder) note(change.Removal)               {}
func (noRecorder) save(context.Context) error        { return nil }
func (noRecorder) end(*report.Error) error           { return nil }

// appRecorder serves a run that holds the app's lock.
type appRecorder struct {
	call    *call
	change  change.Change
	record  *record.Record
	members *record.Ledger
	// mu guards the record while progress is being written.
	mu sync.Mutex
	// latest is what the engine last reported. Saved is the run as it was last written, and savedSteps counts its complete steps.
	latest     atomic.Pointer[engine.Progress]
	saved      report.Run
	savedAt    time.Time
	savedSteps atomic.Int64
	// awaitSnapshot returns once the revision's manifests are stored, or cannot be. stopSnapshot gives up on them.
	awaitSnapshot, stopSnapshot func()
	// deadline is that of the run.
	deadline time.Time
	// hasOrphanedBlobs says that the cluster may hold blobs which the record does not name.
	hasOrphanedBlobs bool
}

// begin says that the run is in progress, and lists its objects beside the old ones before any is written.
// That write is made through pastWebhooks, which may repeat it.
func (r *appRecorder) begin(ctx context.Context, opening engine.Progress, pastWebhooks func(context.Context, func() error) error) error {
	r.deadline, _ = ctx.Deadline()
	revision := r.change.Revision
	r.hasOrphanedBlobs = r.record.Run.Outcome == report.Running || revision.Snapshot != nil && !revision.IsNew
	r.record.Holder = r.call.lock.Holder()
	r.record.Contents = r.change.Contents
	kept := len(r.record.Revisions)
	r.change.BeginAttempt(&r.record.Summary, r.caller(), r.now())
	// A history that has used up its room drops a revision to take the new one.
	r.hasOrphanedBlobs = r.hasOrphanedBlobs || revision.IsNew && len(r.record.Revisions) <= kept
	r.hasOrphanedBlobs = r.hasOrphanedBlobs || r.change.Import.Snapshot != nil
	r.setProgress(opening)
	err := pastWebhooks(ctx, func() error {
		r.takeMembers()
		return r.call.store.TrySave(ctx, r.record)
	})
	if err != nil {
		return err
	}
	r.storeSnapshot(ctx)
	return nil
}

func (r *appRecorder) caller() change.Caller {
	user, _ := r.call.user() // The history can do without it.
	return change.Caller{
		By:          r.call.store.Actor,
		User:        record.Clip(user),
		CI:          record.ClipCI(r.call.CI),
		Description: record.Clip(r.call.journal.Mask(r.change.Options.Description)),
	}
}

// storeSnapshot writes the revision's manifests beside the run.
func (r *appRecorder) storeSnapshot(ctx context.Context) {
	revision := r.change.Revision
	ctx, r.stopSnapshot = context.WithCancel(ctx)
	stored := ahead(r.call, func() (struct{}, error) {
		if revision.Snapshot == nil {
			return struct{}{}, nil
		}
		return struct{}{}, r.call.store.WriteSnapshot(ctx, revision.Blob, revision.Snapshot)
	})
	r.awaitSnapshot = func() {
		_, err := stored()
		switch {
		case revision.Snapshot == nil:
		case err == nil:
			r.change.NoteStored(&r.record.Summary)
		case ctx.Err() == nil:
			r.call.warnf("revision %d cannot be rolled back to until another run of the same input has stored it: %v", revision.Number, err)
		}
	}
}

func (r *appRecorder) storeImport(ctx context.Context) error {
	imported := r.change.Import
	if imported.Snapshot == nil {
		return nil
	}
	if err := r.call.store.WriteSnapshot(ctx, imported.Blob, imported.Snapshot); err != nil {
		return fmt.Errorf("keeping Helm's last good revision for a rollback: %w", err)
	}
	imported.NoteStored(&r.record.Summary)
	return r.call.store.SaveSummary(ctx, r.record)
}

func (r *appRecorder) now() time.Time { return r.call.session.Now().UTC().Truncate(time.Millisecond) }

func (r *appRecorder) dismantle(ctx context.Context) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.record.Dismantling {
		return nil
	}
	r.record.Dismantling = true
	err := r.call.store.SaveSummary(ctx, r.record)
	r.record.Dismantling = err == nil
	return err
}

func (r *appRecorder) note(removal change.Removal) {
	removal.Note(r.members)
	if removal.Action == change.Release || removal.Action == change.Disown {
		r.record.LetGo = append(r.record.LetGo, record.Member{Ref: removal.Ref, Version: removal.Live.GroupVersionKind().Version})
	}
}

func (r *appRecorder) save(ctx context.Context) error {
	r.takeMembers()
	return r.call.store.Save(ctx, r.record)
}

func (r *appRecorder) takeMembers() {
	r.record.Members = r.members.Members()
	r.record.LetGo = slices.DeleteFunc(slices.Clone(r.record.LetGo), func(former record.Member) bool {
		_, isBack := r.members.Get(former.Ref)
		return isBack
	})
}

// end leaves the record alone if the run has lost its lock.
func (r *appRecorder) end(outcome *report.Error) error {
	defer r.stopSnapshot()
	if outcome != nil {
		// What has failed may be the very webhook that the snapshot is waiting for.
		defer time.AfterFunc(wrapUpTime, r.stopSnapshot).Stop()
	}
	r.awaitSnapshot()
	if !r.call.holdsLock() {
		if outcome != nil && errors.Is(outcome, record.ErrLockLost) {
			return nil
		}
		return record.ErrLockLost
	}
	revisions := len(r.record.Revisions)
	if outcome == nil {
		r.change.EndAttempt(&r.record.Summary, report.Settled, "", nil, r.now())
	} else {
		r.change.EndAttempt(&r.record.Summary, outcome.Outcome, headline(outcome), outcome.Failures, r.now())
	}
	if err := r.saveEnd(outcome == nil); err != nil {
		return err
	}
	ctx, cancel := r.call.wrapUp()
	defer cancel()
	if err := r.call.store.Sweep(ctx, r.record, r.hasOrphanedBlobs || len(r.record.Revisions) < revisions); err != nil {
		r.call.warnf("%v", err)
	}
	return nil
}

// saveEnd gives a run that succeeded the rest of its time to say so, as the app's own webhook may still be starting.
func (r *appRecorder) saveEnd(succeeded bool) error {
	wrapUp, cancel := r.call.wrapUp()
	defer cancel()
	err := r.save(wrapUp)
	if !succeeded || !cluster.Means(err, cluster.WebhookDown) {
		return err
	}
	rest, cancel := context.WithDeadlineCause(r.call.caller, r.deadline, timeoutError(r.call.Timeout))
	defer cancel()
	return r.save(rest)
}

// headline is the first line of why a run did not settle. Of an interruption, the outcome says all.
func headline(outcome *report.Error) string {
	if outcome.Outcome == report.Interrupted {
		return ""
	}
	first, _, _ := strings.Cut(outcome.Error(), "\n")
	first = text.Line(first)
	return strings.ToValidUTF8(first[:min(len(first), maxMessage)], "")
}
