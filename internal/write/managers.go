package write

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/settle/settle/internal/cluster"
	"github.com/settle/settle/internal/managed"
	"github.com/settle/settle/internal/record"
	"github.com/settle/settle/internal/takeover"
)

// editManagers rewrites who owns what, without changing any value, and brings job.Live up to date.
func (w *Writer) editManagers(ctx context.Context, job *Job, edit func(*managed.Fields)) error {
	patch := func() error {
		fields := managed.Of(job.Live)
		edit(fields)
		entries, err := fields.Encode()
		if err != nil {
			return err
		}
		metadata := metav1.ObjectMeta{ResourceVersion: job.Live.GetResourceVersion(), ManagedFields: entries}
		live, err := w.mergePatch(ctx, *job, map[string]metav1.ObjectMeta{"metadata": metadata})
		if err == nil {
			job.Live = live
		}
		return asRace(err)
	}
	readAgain := func() error {
		live, err := w.Session.Get(ctx, job.At)
		if err != nil {
			return err
		}
		if live == nil || live.GetUID() != job.Live.GetUID() {
			return errRaced
		}
		job.Live = live
		return nil
	}
	return retryRaces(ctx, maxRaces, patch, readAgain)
}

// HandBack leaves an object of the app such that the old tool's next run accepts it, and meets no conflict.
func (w *Writer) HandBack(ctx context.Context, at cluster.Address, to *takeover.Predecessor) error {
	// It is read anew, as a write that was refused or cut off has still changed its managers.
	live, err := w.Session.Get(ctx, at)
	if err != nil || live == nil || !managed.WasApplied(live) {
		return err
	}
	if to.Manager == "" {
		if w.Marks(live) && to.Owns(live) {
			_, err = w.patchMarks(ctx, at, live, marks{Labels: map[string]*string{record.MemberLabel: nil}})
		}
		return ignoreRace(err)
	}
	if w.Marks(live) && !takeover.IsListed(live) {
		live, err = w.patchMarks(ctx, at, live, marks{Labels: setting(to.Labels), Annotations: setting(to.Annotations)})
		if err != nil {
			return ignoreRace(err)
		}
	}
	if !to.Owns(live) {
		return nil
	}
	return ignoreRace(w.editManagers(ctx, &Job{At: at, Live: live}, func(f *managed.Fields) { f.HandTo(to.Manager) }))
}
