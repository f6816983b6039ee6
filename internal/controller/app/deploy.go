package app

import (
	"context"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/settle/settle"
	"github.com/settle/settle/internal/controller/api/v1alpha1"
	"github.com/settle/settle/internal/controller/runs"
	"github.com/settle/settle/manifest"
	"github.com/settle/settle/report"
	"github.com/settle/settle/status"
)

// startDeploy deploys the current input in the background.
func (r *Reconciler) startDeploy(ctx context.Context, app *v1alpha1.App, s *state) {
	last := s.status.Attempted
	mayHaveEnded := s.mustRecall
	wasForbidden := last.Outcome == v1alpha1.Retrying && last.Digest == s.input.digest && last.Reason == reasonForbidden
	s.beginAttempt(v1alpha1.Revision{Digest: s.input.digest, Source: s.input.source}, "deploying")
	log.FromContext(ctx).V(1).Info("deploying", "digest", s.input.digest)

	from := r.sourceOf(s.input.content)
	options := settle.ApplyOptions{
		App:               app.Name,
		Patience:          patienceOf(app),
		Adopt:             app.Spec.Adopt,
		AllowEmpty:        app.Spec.AllowEmpty,
		AllowDataLoss:     app.Spec.AllowDataLoss,
		RollbackOnFailure: app.Spec.RollbackOnFailure,
		// This keeps the hooks from running again while a later object is still forbidden.
		Preflight:   wasForbidden,
		Decrypter:   &settle.Decrypter{Disabled: true},
		Description: describeRun(app, s.status),
	}
	members := s.members
	p := r.newProgress(s)
	var result *settle.Result
	var isRecalled bool
	r.startWork(s, p, func(ctx context.Context, turn *runs.Turn) error {
		client, err := r.clientFor(app)
		if err != nil {
			return err
		}
		observe := p.begin(turn)
		if mayHaveEnded {
			result, err = recall(ctx, client, app.Name, options.Description)
			isRecalled = result != nil
			if isRecalled || err != nil {
				return err
			}
		}
		options.OnEvent = func(event settle.Event) {
			observe(event)
			// Objects are announced before they are written, so an edit during the run is not missed.
			if event.State == status.Pending {
				members.Add(event.Object)
			}
		}
		result, err = client.ApplyFrom(ctx, from, options)
		runs.Measure(kind, "deploy", result)
		return err
	}, func(ctx context.Context, err error) {
		s.mustRecall = s.mustRecall && result == nil
		s.endAttempt(ctx, result, err)
		s.drift.knowsMembers = err == nil && !isRecalled
		var lasting []manifest.Ref
		if s.drift.knowsMembers {
			lasting = lastingObjects(result.Objects)
		}
		members.Set(lasting)
		s.drift.lookedAt = time.Now()
	})
}

func (r *Reconciler) clientFor(app *v1alpha1.App) (*settle.Client, error) {
	return r.Accounts.Deployer(accountOf(app), v1alpha1.GroupVersion.WithKind(kind), app.Name)
}

func patienceOf(app *v1alpha1.App) settle.Patience {
	var timeout time.Duration
	if app.Spec.Timeout != nil {
		timeout = app.Spec.Timeout.Duration
	}
	return settle.Patience{Timeout: timeout}
}

// lastingObjects returns those that could drift.
func lastingObjects(objects []report.Object) []manifest.Ref {
	var refs []manifest.Ref
	for _, object := range objects {
		if !object.Hook && object.Action != report.Deleted && object.Action != report.Kept {
			refs = append(refs, object.Object)
		}
	}
	return refs
}
