package app

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/settle/settle"
	"github.com/settle/settle/internal/controller/api/v1alpha1"
	"github.com/settle/settle/internal/controller/runs"
	"github.com/settle/settle/internal/controller/tenant"
	"github.com/settle/settle/report"
)

const (
	// editsTogether lets one look serve a burst of edits.
	editsTogether = 200 * time.Millisecond
	// Some objects are edited all the time, and harmlessly. After this many looks in a row have found nothing, the controller rests between them.
	freeLooks   = 5
	longestRest = 30 * time.Second
	// fightEnds is how long a repair must last for the next to be made at once. It is longer than the longest back-off.
	fightEnds = 10 * time.Minute
)

// drift is what is known about an App's objects since they settled.
type drift struct {
	// isSuspected says that someone has edited one since the last look.
	isSuspected atomic.Bool
	// knowsMembers is false until the objects are being watched.
	knowsMembers bool
	lookedAt     time.Time
	vainLooks    int
	// repairs counts those that have followed each other closely, as when another controller keeps undoing them.
	repairs    int
	repairedAt time.Time
}

func (r *Reconciler) mayHaveDrifted(app *v1alpha1.App, s *state) bool {
	if s.status.Attempted.Outcome != v1alpha1.Settled {
		return false
	}
	return !s.drift.knowsMembers || s.drift.isSuspected.Load() || s.members.IsBlind() && r.isDue(s, s.drift.lookedAt.Add(intervalOf(app)))
}

// finding is what a look has found.
type finding struct {
	// isReplaced says that the record is gone, or has another revision than the App's.
	isReplaced bool
	// drift is empty if there is none.
	drift string
}

// startLooking compares the App's objects with the stored revision, in the background.
func (r *Reconciler) startLooking(app *v1alpha1.App, s *state) {
	s.drift.isSuspected.Store(false)
	revision := s.status.Applied.Revision
	members := s.members
	mustList := !s.drift.knowsMembers || members.IsBlind()
	var found finding
	r.startWork(s, nil, func(ctx context.Context, _ *runs.Turn) error {
		client, err := r.clientFor(app)
		if err == nil && mustList {
			found, err = watchMembers(ctx, client, app.Name, revision, members)
		}
		if err == nil && found == (finding{}) {
			found, err = findDrift(ctx, client, app.Name)
		}
		return err
	}, func(ctx context.Context, err error) { s.takeFinding(ctx, found, err) })
}

// watchMembers also finds what a comparison cannot: that the record is not as the controller left it.
func watchMembers(ctx context.Context, client *settle.Client, app string, revision int, members *tenant.Subscription) (finding, error) {
	now, err := client.Status(ctx, settle.StatusOptions{App: app})
	if err != nil {
		return finding{}, err
	}
	members.Set(lastingObjects(now.Objects))
	switch run := now.App.Run; {
	case run.Revision != revision:
		return finding{isReplaced: true}, nil
	case run.Outcome != report.Settled:
		return finding{drift: "the last repair did not finish"}, nil
	}
	return finding{}, nil
}

func findDrift(ctx context.Context, client *settle.Client, app string) (finding, error) {
	diff, err := client.Drift(ctx, settle.DriftOptions{App: app})
	if err != nil || len(diff.Changes) == 0 {
		return finding{}, err
	}
	message := fmt.Sprintf("%s has drifted: %s", diff.Changes[0].Object, diff.Changes[0].Drift)
	if more := len(diff.Changes) - 1; more > 0 {
		message += fmt.Sprintf(" (and %d more)", more)
	}
	return finding{drift: headline(errors.New(message))}, nil
}

func (s *state) takeFinding(ctx context.Context, found finding, err error) {
	if time.Since(s.drift.lookedAt) > 2*longestRest {
		s.drift.vainLooks = 0
	}
	s.drift.lookedAt = time.Now()
	s.drift.knowsMembers = err == nil
	switch {
	case found.isReplaced || errors.Is(err, settle.ErrNoApp):
		s.makeDue()
	case err != nil:
		// The App is not known to have drifted, so it stays Ready.
		s.status.Warnings = []string{cannotLook + headline(err)}
		s.backOff()
	case found.drift != "":
		s.noteDrift(found.drift)
		log.FromContext(ctx).Info("drift", "message", s.status.Attempted.Message)
	default:
		s.failures = 0
		s.drift.vainLooks++
		if beyond := s.drift.vainLooks - freeLooks; beyond > 0 {
			s.retryAt = time.Now().Add(min(runs.Backoff(beyond), longestRest))
		}
		if len(s.status.Warnings) > 0 && strings.HasPrefix(s.status.Warnings[0], cannotLook) {
			s.status.Warnings = nil
		}
	}
}

const cannotLook = "drift cannot be looked for: "

// noteDrift puts the repair off for longer each time that the last one has not lasted.
func (s *state) noteDrift(message string) {
	s.drift.vainLooks = 0
	if time.Since(s.drift.repairedAt) > fightEnds {
		s.drift.repairs = 0
	}
	if s.drift.repairs > 0 {
		delay := runs.Backoff(s.drift.repairs)
		s.retryAt = time.Now().Add(delay)
		message += fmt.Sprintf("; it was repaired a moment ago, so the next repair waits %s", delay)
	}
	s.status.Attempted.Outcome = v1alpha1.Drifted
	s.status.Attempted.Reason = reasonDrifted
	s.status.Attempted.Message = message
}

// startRepair writes the stored revision over what has drifted, in the background.
func (r *Reconciler) startRepair(app *v1alpha1.App, s *state) {
	p := r.newProgress(s)
	result := &settle.Result{}
	r.startWork(s, p, func(ctx context.Context, turn *runs.Turn) error {
		client, err := r.clientFor(app)
		if err != nil {
			return err
		}
		result, err = client.RepairDrift(ctx, settle.RepairDriftOptions{App: app.Name, Patience: patienceOf(app), OnEvent: p.begin(turn)})
		runs.Measure(kind, "repair", result)
		return err
	}, func(ctx context.Context, err error) {
		s.drift.repairs++
		s.drift.repairedAt = time.Now()
		s.showResult(result, err)
		switch {
		case err == nil:
			s.failures = 0
		case errors.Is(err, settle.ErrNoApp):
			s.makeDue()
		default:
			// The input has worked before, so it is the cluster that must change, and the App is never Stalled.
			s.status.Attempted.Message = "the repair of drift has failed: " + s.status.Attempted.Message
			s.backOff()
		}
		log.FromContext(ctx).Info("repair ended", "message", s.status.Attempted.Message)
	})
}
