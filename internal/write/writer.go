// Package write changes single objects: it applies, replaces and deletes them, around the traps of server-side apply.
package write

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/settle/settle/internal/cluster"
	"github.com/settle/settle/internal/journal"
	"github.com/settle/settle/internal/policy"
	"github.com/settle/settle/internal/record"
	"github.com/settle/settle/report"
)

// An object that keeps changing hands between two requests is given up on.
const maxRaces = 8

// Writer writes for one run. It is safe for concurrent use.
type Writer struct {
	Session *cluster.Session
	Journal *journal.Journal
	Owner
	Autoscalers *Autoscalers

	ForceConflicts, Reapply bool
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
}

// Outcome is what a write did.
type Outcome struct {
	Action report.Action
	Object *unstructured.Unstructured
}

// errRaced means that the object is not the one, or not in the state, that the job assumed.
var errRaced = errors.New("someone else keeps changing or recreating it")

// Apply makes the cluster's object match the job's.
func (w *Writer) Apply(ctx context.Context, job Job) (Outcome, error) {
	for range maxRaces {
		outcome, err := w.applyOnce(ctx, job)
		if !errors.Is(err, errRaced) {
			return outcome, explain(err, job)
		}
		assumed := job.Live
		if job.Live, err = w.Session.Get(ctx, job.At); err != nil {
			return Outcome{}, explain(err, job)
		}
		if job.Live != nil && (assumed == nil || assumed.GetUID() != job.Live.GetUID()) {
			job.Replace = policy.ReplaceNever // it may be this run's own, whose answer was lost, and a hook must not run twice
		}
	}
	return Outcome{}, explain(errRaced, job)
}

func (w *Writer) applyOnce(ctx context.Context, job Job) (Outcome, error) {
	switch {
	case job.Live == nil:
		return w.create(ctx, job, report.Created)
	case job.Live.GetDeletionTimestamp() != nil:
		// A write now would succeed, and vanish with the object.
		return w.recreate(ctx, job, report.Created)
	case job.Write == policy.CreateOnly:
		return w.leave(ctx, job)
	case !w.MayWrite(job.Live):
		return Outcome{}, w.Refusal(ctx, w.Session, job.Live)
	case mustRunAgain(job):
		return w.replace(ctx, job)
	case w.IsUnchanged(job.Item, job.Live):
		return Outcome{report.Unchanged, job.Live}, nil
	case job.Replace == policy.ReplaceOnChange:
		if changes, err := w.wouldChange(ctx, job); err != nil {
			return Outcome{}, err
		} else if changes {
			return w.replace(ctx, job)
		}
	}
	outcome, err := w.update(ctx, job)
	if isImmutable(err) && job.Replace != policy.ReplaceNever && !isProtected(job) {
		return w.replace(ctx, job)
	}
	return outcome, err
}

func (w *Writer) create(ctx context.Context, job Job, action report.Action) (Outcome, error) {
	desired := w.desired(job.Item, nil)
	body := withMetadata(desired, nil)
	// With a version that no object can have, an apply creates what is absent and conflicts with what is present.
	body.SetResourceVersion("1")
	created, err := w.send(ctx, job, body, true)
	if isVersionRefused(err) { // by an aggregated API that does not share the built-in storage code
		created, err = w.send(ctx, job, desired, true)
	}
	if apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) {
		return Outcome{}, errRaced
	}
	if err != nil {
		return Outcome{}, err
	}
	w.note(job, desired, created)
	return Outcome{action, created}, nil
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
		if live, err = w.Mark(ctx, job.At, live); err != nil {
			return Outcome{}, err
		}
	}
	w.Ledger.Update(job.Ref(), func(m *record.Member) { m.UID, m.Pending, m.Sent, m.Live = live.GetUID(), false, "", "" })
	return Outcome{report.Skipped, live}, nil
}

// send is one server-side apply, tried again while the server is catching up with an earlier write.
func (w *Writer) send(ctx context.Context, job Job, object *unstructured.Unstructured, force bool) (*unstructured.Unstructured, error) {
	body, err := json.Marshal(object.Object)
	if err != nil {
		return nil, fmt.Errorf("encoding it: %w", err)
	}
	request := job.At.Patch(types.ApplyYAMLPatchType, cluster.FieldManager, body)
	request.Query.Set("fieldValidation", "Strict")
	if force {
		request.Query.Set("force", "true")
	}
	for tried := 1; ; tried++ {
		written, err := w.do(ctx, job, request)
		if job.DryRun || !isCatchingUp(err) || tried > catchUpAttempts {
			return written, err
		}
		job.delay(err)
		if err := cluster.Pause(ctx, cluster.Backoff(tried)); err != nil {
			return nil, err
		}
	}
}

func (w *Writer) do(ctx context.Context, job Job, request cluster.Request) (*unstructured.Unstructured, error) {
	if job.DryRun && request.Method != http.MethodGet {
		request.Query.Set("dryRun", "All")
		// The webhook may be one that this very input would bring up.
		request.GiveUp = isWebhookDown
	}
	request.OnRetry = job.delay
	response, err := w.Session.Do(ctx, request)
	if err != nil {
		return nil, err
	}
	return cluster.Decode(response.Body)
}

func (j Job) delay(cause error) {
	if j.OnDelay != nil {
		j.OnDelay(classify(cause, j))
	}
}
