package app

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/settle/settle"
	"github.com/settle/settle/internal/controller/api/v1alpha1"
	"github.com/settle/settle/internal/controller/runs"
	"github.com/settle/settle/internal/text"
	"github.com/settle/settle/manifest"
	"github.com/settle/settle/report"
	"github.com/settle/settle/status"
)

// progress follows the events of one run. It is safe for concurrent use.
type progress struct {
	// onNews must not block.
	onNews func()

	mu sync.Mutex
	// began is zero while the run waits for its turn.
	began time.Time
	plan  *report.Plan
	// warning is the last, which before there is a plan says what the run is waiting for.
	warning string
	order   []manifest.Ref
	latest  map[manifest.Ref]settle.Event
}

func (r *Reconciler) newProgress(s *state) *progress {
	return &progress{onNews: func() { r.trigger.After(s.key, progressInterval) }, latest: map[manifest.Ref]settle.Event{}}
}

// begin is called once the run has its turn, and returns its OnEvent.
func (p *progress) begin(turn *runs.Turn) func(settle.Event) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.began = time.Now()
	p.onNews()
	return func(event settle.Event) {
		turn.Observe(event)
		p.note(event)
		p.onNews()
	}
}

func (p *progress) beganAt() time.Time {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.began
}

func (p *progress) note(event settle.Event) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch event.Type {
	case report.PlanEvent:
		p.plan = event.Plan
	case report.WarningEvent:
		p.warning = about(event.Object, event.Message)
	case report.StatusEvent:
		if _, isKnown := p.latest[event.Object]; !isKnown {
			p.order = append(p.order, event.Object)
		}
		p.latest[event.Object] = event
	}
}

// show puts the run as it now stands into a status.
func (p *progress) show(s *v1alpha1.AppStatus) {
	p.mu.Lock()
	defer p.mu.Unlock()
	attempt := &s.Attempted
	if p.plan == nil {
		if p.warning != "" && attempt.Outcome == v1alpha1.Running {
			attempt.Message = p.warning
		}
		return
	}
	// During a rollback the status keeps showing what failed.
	if p.plan.Operation == report.Rollback {
		attempt.Message = "the run has failed, and is being rolled back"
		if len(s.Failures) > 0 {
			attempt.Message += ": " + about(s.Failures[0].Object, s.Failures[0].Message)
		}
		return
	}

	awaited, troubles := p.unsettled()
	s.Progress = v1alpha1.Progress{Done: len(p.order) - len(awaited), Total: len(p.order)}
	s.Failures = listed(troubles)
	// A repair goes on saying what has drifted, unless it has met trouble.
	if attempt.Outcome != v1alpha1.Drifted {
		attempt.Outcome = v1alpha1.Running
		attempt.Revision.Revision = p.plan.Revision
		attempt.Reason = reasonProgressing
		attempt.Message = fmt.Sprintf("%d of %s done", s.Progress.Done, text.Count(s.Progress.Total, "object"))
		if i := slices.IndexFunc(awaited, isAwaited); i >= 0 {
			attempt.Message += "; waiting for " + about(awaited[i].Object, awaited[i].Message)
		}
	}
	if len(s.Failures) > 0 {
		attempt.Reason = reasonOfCause(s.Failures[0].Cause)
		attempt.Message = describeTrouble(s.Failures[0])
	}
}

// unsettled returns the objects that are not done, and their troubles with the transient ones last.
func (p *progress) unsettled() (awaited []settle.Event, troubles []*report.Failure) {
	var transient []*report.Failure
	for _, ref := range p.order {
		event := p.latest[ref]
		if isDone(event.State) {
			continue
		}
		awaited = append(awaited, event)
		if len(event.Troubles) == 0 {
			continue
		}
		trouble := &report.Failure{Object: ref, Trouble: event.Troubles[0], Progress: event.Progress}
		if trouble.Class == status.Passing {
			transient = append(transient, trouble)
		} else {
			troubles = append(troubles, trouble)
		}
	}
	return awaited, append(troubles, transient...)
}

func describeTrouble(f report.Failure) string {
	if f.Remedy == "" {
		return about(f.Object, f.Message)
	}
	return about(f.Object, f.Message+"; "+f.Remedy)
}

func isAwaited(event settle.Event) bool { return event.State != status.Pending && event.Message != "" }

// isDone is also true of an object that the run has deleted.
func isDone(state status.State) bool { return state.Settled() || state == status.Absent }
