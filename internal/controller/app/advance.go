package app

import (
	"context"
	"fmt"
	"time"

	"github.com/settle/settle/internal/controller/api/v1alpha1"
	"github.com/settle/settle/internal/controller/tenant"
)

// advance takes an App that is not being deleted one step on, and returns what is in its way, if anything.
func (r *Reconciler) advance(ctx context.Context, app *v1alpha1.App, s *state) (*obstacle, error) {
	if err := r.syncFinalizer(ctx, app, s.status.Attempted.Digest != ""); err != nil {
		return nil, err
	}
	if app.Spec.Suspend {
		s.stopWatching()
		// People may change the app meanwhile, so it is deployed again when it is resumed.
		s.makeDue()
		s.takeRequest(app)
		return &obstacle{reason: reasonSuspended, message: "suspended, so the controller leaves the app alone", weight: paused}, nil
	}
	account := accountOf(app)
	exists, err := r.Accounts.Exists(ctx, account)
	if err != nil {
		return nil, err
	}
	if !exists {
		s.cancelWork()
		s.stopWatching()
		s.takeRequest(app)
		s.status.ObservedInputs = nil
		message := fmt.Sprintf("ServiceAccount %s does not exist: create it, or change spec.serviceAccountName", account)
		return &obstacle{reason: reasonAccountMissing, message: message, weight: troubled}, nil
	}

	r.startWatching(s, account)
	r.refreshInput(app, s)
	if s.input.isFor != versionOf(app) {
		return readingSource(brief), nil
	}
	s.takeRequest(app)
	s.status.ObservedInputs = s.input.observed
	inTheWay, err := r.takeStep(ctx, app, s)
	s.dropContent()
	if s.input.obstacle != nil {
		return s.input.obstacle, err
	}
	return inTheWay, err
}

func (r *Reconciler) takeStep(ctx context.Context, app *v1alpha1.App, s *state) (*obstacle, error) {
	f := r.factsOf(s)
	f.mayHaveDrifted = r.mayHaveDrifted(app, s)
	if s.read == nil {
		f.digest = s.input.digest
	}
	switch decide(f) {
	case cancel:
		s.cancelWork()
		return &obstacle{reason: reasonProgressing, message: "stopping the run of the earlier input", weight: waiting}, nil
	case deploy:
		return r.deployIfAble(ctx, app, s)
	case lookAgain:
		r.startLooking(app, s)
	case repair:
		r.startRepair(app, s)
	}
	if s.input.digest != "" && s.input.digest != s.status.Attempted.Digest {
		// The new input is being read once more, and the last outcome is not about it.
		return readingSource(brief), nil
	}
	return nil, nil
}

func readingSource(w weight) *obstacle {
	return &obstacle{reason: reasonProgressing, message: "reading the source", weight: w}
}

// factsOf also has the App reconciled when its back-off ends.
func (r *Reconciler) factsOf(s *state) facts {
	return facts{attempted: s.status.Attempted, isWorking: s.work != nil, isBackingOff: !r.isDue(s, s.retryAt)}
}

// isDue reports whether a time has come. If not, it has the App reconciled then.
func (r *Reconciler) isDue(s *state, at time.Time) bool {
	left := time.Until(at)
	if left > 0 {
		r.trigger.After(s.key, left)
	}
	return left <= 0
}

func (r *Reconciler) deployIfAble(ctx context.Context, app *v1alpha1.App, s *state) (*obstacle, error) {
	if unmet, err := r.unmetNeed(ctx, app); unmet != nil || err != nil {
		return unmet, err
	}
	if s.input.content == nil {
		r.startRead(app, s, inputReader{})
		if s.input.digest == s.status.Attempted.Digest {
			return nil, nil
		}
		return readingSource(waiting), nil
	}
	if err := r.syncFinalizer(ctx, app, true); err != nil {
		return nil, err
	}
	r.startDeploy(ctx, app, s)
	return nil, nil
}

// takeRequest makes a run due if the annotation asks for one.
func (s *state) takeRequest(app *v1alpha1.App) {
	request := app.Annotations[v1alpha1.RequestAnnotation]
	// To remove the annotation asks for nothing.
	if request != "" && request != s.status.LastHandledRequest {
		s.status.LastHandledRequest = request
		s.makeDue()
	}
}

// makeDue has the current input deployed, whatever became of it before.
func (s *state) makeDue() {
	s.cancelWork()
	s.mustRecall = false
	s.status.Attempted.Outcome = v1alpha1.Pending
	s.status.Attempted.Reason = reasonProgressing
	s.status.Attempted.Message = "a run is due"
	s.status.Failures = nil
}

func accountOf(app *v1alpha1.App) tenant.Account {
	return tenant.Account{Namespace: app.Namespace, Name: app.Spec.ServiceAccountName}
}
