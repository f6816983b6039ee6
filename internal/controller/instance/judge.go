package instance

import (
	"context"
	"errors"

	"github.com/settle/settle"
	"github.com/settle/settle/internal/controller/render"
	"github.com/settle/settle/internal/controller/runs"
	"github.com/settle/settle/source"
)

// judgement is what a change comes to. At most one field is set, and none for a change that needs no plan.
type judgement struct {
	plan    string
	refusal string
	// fault says why the change could not be judged just now.
	fault string
}

// judging does in the background what KUDO's webhook would.
type judging struct {
	*runs.Run
	change *change
	result judgement
}

func (r *reconciler) startJudging(c *change) *judging {
	j := &judging{change: c}
	j.Run = r.Reads.Go(c.key.Namespace, func(ctx context.Context, _ *runs.Turn) error {
		j.result = r.judge(ctx, c)
		return ctx.Err()
	}, func() { r.trigger.Now(c.key) })
	return j
}

// judgement may be called once the judging has ended.
func (j *judging) judgement() judgement {
	if err := j.Err(); err != nil {
		return judgement{fault: err.Error()}
	}
	return j.result
}

func (r *reconciler) judge(ctx context.Context, c *change) judgement {
	var edit judgement
	if c.isEdit {
		edit = r.rehearse(ctx, c, "")
		if edit.refusal != "" || edit.fault != "" {
			return edit
		}
	}
	if conflict := c.conflict(edit.plan); conflict != "" {
		return judgement{refusal: conflict}
	}
	if c.trigger != "" && edit.plan == "" {
		return r.rehearse(ctx, c, c.trigger)
	}
	return edit
}

var errRendered = errors.New("the input has been rendered")

// rehearse renders the change against the app's record, and goes no further.
func (r *reconciler) rehearse(ctx context.Context, c *change, plan string) judgement {
	words := newWording(c.key, c.packages, c.parameters)
	deployer, err := r.deployer(c.key)
	if err != nil {
		return judgement{fault: words.of(err)}
	}
	input := &render.Instance{Version: c.packages.root.Name, Versions: c.packages.specs(), Parameters: c.parameters, Plan: plan}

	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var rendered *source.Input
	var renderErr error
	_, err = deployer.PrepareApply(ctx, source.Func(func(ctx context.Context, target source.Target) (source.Input, error) {
		// A record that cannot be read is no fault of the change.
		if _, err := target.Cluster.Past(ctx); err != nil {
			return source.Input{}, err
		}
		if c.running != nil {
			target.Cluster = afterPlan{target.Cluster}
		}
		out, err := r.Renderer.Source(render.Job{Name: input.Version, Instance: input}).Render(ctx, target)
		if err != nil {
			renderErr = err
			return out, err
		}
		rendered = &out
		stop()
		return source.Input{}, errRendered
	}), applyOptions(c.key))

	switch {
	case rendered != nil:
		return judgement{plan: rendered.Plan.Name}
	case errors.Is(err, settle.ErrRefused) && renderErr != nil && !runs.IsForbidden(err):
		return judgement{refusal: words.of(err)}
	}
	return judgement{fault: words.of(err)}
}

// afterPlan shows the app as it will be once the running plan has completed. So the plan that is chosen is the change's own,
// and not the unfinished one, and the immutable parameters of an install are fixed already.
type afterPlan struct{ source.Cluster }

func (c afterPlan) Past(ctx context.Context) (source.Past, error) {
	past, err := c.Cluster.Past(ctx)
	past.Installed = true
	past.UnfinishedPlan = ""
	return past, err
}
