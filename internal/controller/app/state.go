package app

import (
	"context"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle/settle/internal/controller/api/v1alpha1"
	"github.com/settle/settle/internal/controller/runs"
	"github.com/settle/settle/internal/controller/tenant"
)

// state is what the controller remembers of an App. All that must outlive the process is in its status.
// Only the App's own Reconcile uses it, except for the atomic fields.
type state struct {
	key types.NamespacedName
	uid types.UID

	// status is the one to write. It counts in place of the cache's, which can be older than the last write,
	// and would then have a failed input run again.
	status v1alpha1.AppStatus
	// written is the status that the server is known to have had last, at writtenVersion of the App.
	written        v1alpha1.AppStatus
	writtenVersion string
	writtenAt      time.Time
	// isReady is for the Apps that need this one.
	isReady atomic.Bool

	// account is the one that the subscriptions were made as. They are nil while the App is suspended, or has no account.
	account tenant.Account
	inputs  *tenant.Subscription
	members *tenant.Subscription

	input        input
	read         *read
	inputChanged atomic.Bool

	work *work
	// mustRecall says that an earlier controller may have got further than the status says.
	mustRecall bool
	// failures counts those in a row, of which the last is to be retried at retryAt.
	failures int
	retryAt  time.Time

	drift drift
}

// work is the one run of an App that uses its record: a deploy, a look for drift, a repair or a delete.
type work struct {
	run *runs.Run
	// progress is nil for a look for drift, which shows nothing.
	progress *progress
	// finish takes the result into the state, unless the run was cancelled.
	finish      func(context.Context, error)
	isCancelled bool
}

// stateOf begins anew for an App that has been deleted and made again.
func (r *Reconciler) stateOf(app *v1alpha1.App) *state {
	key := client.ObjectKeyFromObject(app)
	if s := r.knownState(key); s != nil && s.uid == app.UID {
		return s
	}
	r.forget(key)
	s := &state{key: key, uid: app.UID, status: *app.Status.DeepCopy(), written: app.Status, writtenVersion: app.ResourceVersion}
	s.mustRecall = app.Status.Attempted.Outcome != v1alpha1.Pending && app.Status.Attempted.Outcome != v1alpha1.Retrying
	r.mu.Lock()
	defer r.mu.Unlock()
	r.states[key] = s
	return s
}

func (r *Reconciler) knownState(key types.NamespacedName) *state {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.states[key]
}

func (r *Reconciler) forget(key types.NamespacedName) {
	s := r.knownState(key)
	if s == nil {
		return
	}
	s.cancelWork()
	s.stopWatching()
	forgetMetrics(key)
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.states, key)
}

// startWatching subscribes as the App's account, unless that is done already.
func (r *Reconciler) startWatching(s *state, account tenant.Account) {
	if s.inputs != nil && s.account == account {
		return
	}
	s.stopWatching()
	s.account = account
	s.inputs = r.Watches.Subscribe(account, tenant.AnyChange, func() {
		s.inputChanged.Store(true)
		r.trigger.Now(s.key)
	})
	s.members = r.Watches.Subscribe(account, tenant.Edits, func() {
		s.drift.isSuspected.Store(true)
		r.trigger.After(s.key, editsTogether)
	})
}

// stopWatching also forgets all that the watches had kept current.
func (s *state) stopWatching() {
	s.isReady.Store(false)
	s.cancelRead()
	s.input = input{}
	s.drift.knowsMembers = false
	if s.inputs != nil {
		s.inputs.Close()
		s.members.Close()
		s.inputs = nil
		s.members = nil
	}
}

// startWork must not be called while other work is under way. Run must not touch the state, and leaves its results for finish.
func (r *Reconciler) startWork(s *state, p *progress, run func(context.Context, *runs.Turn) error, finish func(context.Context, error)) {
	s.work = &work{progress: p, finish: finish}
	s.work.run = r.Runs.Go(s.key.Namespace, run, func() { r.trigger.Now(s.key) })
}

// cancelWork leaves the work in place until it has ended, so that the next run finds the lock free.
func (s *state) cancelWork() {
	if s.work != nil {
		s.work.isCancelled = true
		s.work.run.Cancel()
		s.drift.isSuspected.Store(true)
	}
}

// collect takes in what the App's work has done since the last look.
func (s *state) collect(ctx context.Context) {
	w := s.work
	switch {
	case w == nil:
	case w.run.Ended():
		s.work = nil
		// Work is also interrupted when the controller stops, which says nothing of the App.
		if !w.isCancelled && !isInterruption(w.run.Err()) {
			w.finish(ctx, w.run.Err())
		}
	case w.progress != nil && !w.isCancelled:
		w.progress.show(&s.status)
	}
}
