package deploy

import (
	"cmp"
	"context"
	"errors"
	"maps"

	"github.com/settle/settle/internal/change"
	"github.com/settle/settle/internal/fault"
	"github.com/settle/settle/internal/inputs"
	"github.com/settle/settle/internal/policy"
	"github.com/settle/settle/internal/saved"
	"github.com/settle/settle/manifest"
	"github.com/settle/settle/report"
	"github.com/settle/settle/source"
)

// review ties a proposal to a change that is prepared first, and applied later. It is zero for a plain run.
type review struct {
	// choices are noted while the change is prepared, and repeated when it is applied.
	choices policy.Choices
	// basis is set when it is applied. The proposal is refused unless it has the same.
	basis *change.Basis
	// lookups must still get the answers that they got.
	lookups []change.Lookup
}

// PrepareApply decides an apply and shows it, but does not begin it.
func PrepareApply(ctx context.Context, from source.Source, o Options) (*saved.Change, error) {
	return prepare(ctx, o, func(ctx context.Context, c *call, s *saved.Change) (*proposal, error) {
		if err := c.checkCanRollBack(); err != nil {
			return nil, err
		}
		c.expected = c.Expected
		asked := c.applying(from)
		asked.review.choices = s.Choices
		p, err := c.proposeDeploy(ctx, asked)
		if err != nil {
			return nil, err
		}
		// The caller may go on to change the objects that it gave.
		s.Input = inputs.Each(p.intent.Input.Rendered, manifest.Object.Clone)
		s.Moves = p.Change.Moves
		s.Lookups = change.SortedLookups(p.lookups)
		return p, nil
	})
}

// PrepareRollback is [PrepareApply] for a rollback. Its input stays in the record, which must not move.
func PrepareRollback(ctx context.Context, number int, o Options) (*saved.Change, error) {
	return prepare(ctx, o, func(ctx context.Context, c *call, s *saved.Change) (*proposal, error) {
		if c.store == nil {
			return nil, errNeedsApp
		}
		asked := rollingBack(number, c.ChangeOptions, &s.Target)
		asked.review.choices = s.Choices
		return c.proposeDeploy(ctx, asked)
	})
}

// PrepareDelete is [PrepareRollback] for a delete.
func PrepareDelete(ctx context.Context, o Options) (*saved.Change, error) {
	return prepare(ctx, o, func(ctx context.Context, c *call, s *saved.Change) (*proposal, error) {
		if c.store == nil {
			return nil, errNeedsApp
		}
		p, err := c.proposeDeletion(ctx, review{choices: s.Choices})
		if errors.Is(err, fault.ErrNoApp) {
			c.warnf("there is no app %q in namespace %s, so there is nothing to delete", c.App.Name, c.App.Namespace)
			s.Basis.Operation = report.Delete
			s.Empty = true
			return nil, nil
		}
		if err == nil && len(change.Deletions(p.Change.Removals)) == 0 {
			c.warnf("none of the app's objects would be deleted, but its record and history would")
		}
		return p, err
	})
}

// prepare makes a change of a proposal, which is nil if there is nothing to do.
func prepare(ctx context.Context, o Options, propose func(context.Context, *call, *saved.Change) (*proposal, error)) (*saved.Change, error) {
	s := &saved.Change{
		App:               o.App.Name,
		Namespace:         o.App.Namespace,
		Options:           o.ChangeOptions,
		UpgradeAPIs:       o.UpgradeAPIs,
		ForceConflicts:    o.ForceConflicts,
		Preflight:         o.Preflight,
		RollbackOnFailure: o.RollbackOnFailure,
		DeleteStuckPods:   o.DeleteStuckPods,
		Choices:           policy.Choices{},
	}
	result, err := perform(ctx, o, func(ctx context.Context, c *call) error {
		p, err := propose(ctx, c, s)
		if err != nil {
			return err
		}
		s.Cluster, err = c.identifyCluster(ctx)
		if err != nil || p == nil {
			return err
		}
		s.Basis, err = c.basisOf(ctx, p)
		if err != nil {
			return err
		}
		s.Empty = p.Change.IsEmpty()
		return c.show(ctx, p, &s.Diff)
	})
	if err != nil {
		return nil, err
	}
	s.Diff.Warnings = result.Warnings
	return s, nil
}

// ApplyChange decides a prepared change again, from the input that it holds, and executes it if that decision is the same.
func ApplyChange(ctx context.Context, s *saved.Change, o Options) (*report.Result, error) {
	return perform(ctx, optionsOf(s, o), func(ctx context.Context, c *call) error {
		_, err := c.applyChange(ctx, s)
		return err
	})
}

// optionsOf returns those of a prepared change. Of o it takes only what says how the run goes about it.
func optionsOf(s *saved.Change, o Options) Options {
	given := o.ChangeOptions
	o.App.Name = s.App
	o.App.Namespace = s.Namespace
	o.ChangeOptions = s.Options
	o.ChangeOptions.NoWait = given.NoWait || s.Options.NoWait
	o.ChangeOptions.Description = cmp.Or(given.Description, s.Options.Description)
	o.UpgradeAPIs = s.UpgradeAPIs
	o.ForceConflicts = s.ForceConflicts
	o.Preflight = o.Preflight || s.Preflight
	o.RollbackOnFailure = o.RollbackOnFailure || s.RollbackOnFailure
	o.DeleteStuckPods = o.DeleteStuckPods || s.DeleteStuckPods
	o.Peers.MayTake = nil
	if len(s.Moves) > 0 {
		o.Peers.MayTake = onlyMoves(s.Moves)
	}
	return o
}

// CheckChange is [ApplyChange] up to its decision.
func CheckChange(ctx context.Context, s *saved.Change, o Options) error {
	_, err := perform(ctx, optionsOf(s, o), func(ctx context.Context, c *call) error {
		c.expected = c.Expected
		asked, err := c.requestOf(ctx, s)
		if err != nil {
			return err
		}
		var p *proposal
		if s.Basis.Operation == report.Delete {
			p, err = c.proposeDeletion(ctx, asked.review)
		} else {
			p, err = c.proposeDeploy(ctx, asked)
		}
		switch {
		case s.Empty && errors.Is(err, fault.ErrNoApp):
			return nil
		case err != nil || p.Change.IsEmpty():
			return err
		}
		return c.checkController(ctx, p)
	})
	return err
}

// applyChange returns the execution of an apply or a rollback, if that began.
func (c *call) applyChange(ctx context.Context, s *saved.Change) (*execution, error) {
	asked, err := c.requestOf(ctx, s)
	if err != nil {
		return nil, err
	}
	if s.Basis.Operation == report.Delete {
		return nil, c.deleteApp(ctx, asked.review)
	}
	return c.deployOrRollBack(ctx, asked)
}

// requestOf refuses a change that was prepared for another cluster. A delete takes only the request's review.
func (c *call) requestOf(ctx context.Context, s *saved.Change) (request, error) {
	if s.Basis.Operation == "" {
		return request{}, fault.Refusef("the change is empty: prepare one, or read one that was saved")
	}
	identity, err := c.identifyCluster(ctx)
	if err != nil {
		return request{}, err
	}
	if err := s.Cluster.Check(identity); err != nil {
		return request{}, err
	}
	// Several calls may apply one change at once, so none may add to its choices.
	reviewed := review{choices: policy.Choices{}, basis: &s.Basis}
	maps.Copy(reviewed.choices, s.Choices)
	if c.CheckLookups {
		reviewed.lookups = s.Lookups
	}
	asked := c.applying(source.Func(func(context.Context, source.Target) (source.Input, error) { return s.Input, nil }))
	if s.Basis.Operation == report.Rollback {
		asked = rollingBack(s.Target, c.ChangeOptions, new(int))
		asked.preflight = c.Preflight
	}
	asked.review = reviewed
	return asked, nil
}

// follow has the view repeat the review's choices. It refuses at once if the record has moved on, which explains all else.
func (v *view) follow(ctx context.Context, r review) error {
	v.choices = r.choices
	if r.basis == nil {
		return nil
	}
	now, err := v.record()
	if err != nil {
		return err
	}
	if err := r.basis.CheckRecord(v.App, now.Summary); err != nil {
		return err
	}
	return v.checkLookups(ctx, r.lookups)
}

// holdTo refuses a proposal that is not the reviewed one. That goes before the decision's own
// refusal, whose remedy would be an option that a prepared change cannot be given.
func (c *call) holdTo(ctx context.Context, r review, p *proposal, refusal error) error {
	if r.basis == nil || p == nil || p.Graph == nil || fault.IsOutage(refusal) {
		return refusal
	}
	p.isReviewed = true
	now, err := c.basisOf(ctx, p)
	if err != nil {
		return err
	}
	return cmp.Or(r.basis.CheckDecision(now), refusal)
}

func (c *call) basisOf(ctx context.Context, p *proposal) (change.Basis, error) {
	autoscaled, err := c.newWriter(p, p.record.Members).FindAutoscaled(ctx, p.Change.Tasks)
	return change.BasisOf(p.intent, p.Decision, *p.record, autoscaled), err
}
