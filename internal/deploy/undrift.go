package deploy

import (
	"context"
	"slices"

	"github.com/settle/settle/internal/change"
	"github.com/settle/settle/internal/fault"
	"github.com/settle/settle/internal/policy"
	"github.com/settle/settle/manifest"
	"github.com/settle/settle/report"
	"github.com/settle/settle/source"
)

// RepairDrift writes the objects that have drifted from the app's last revision, and waits for them all.
func RepairDrift(ctx context.Context, o Options) (*report.Result, error) {
	return perform(ctx, o, func(ctx context.Context, c *call) error {
		if c.store == nil {
			return errNeedsApp
		}
		options := c.ChangeOptions
		options.AllowEmpty = true
		options.RemoveHandEdits = true
		options.NoPrune = true
		options.NoHooks = true
		_, err := c.deployOrRollBack(ctx, request{operation: report.Apply, options: options, source: lastRevision, narrow: onlyDrifted})
		return err
	})
}

func lastRevision(ctx context.Context, v *view) (source.Source, string, error) {
	r, err := v.record()
	if err != nil {
		return nil, "", err
	}
	latest, err := change.FindRevision(v.App, r.Summary, 0)
	switch {
	case err != nil:
		return nil, "", err
	case r.Run.Operation == report.Delete || r.Run.Operation == report.Forget:
		return nil, "", fault.Refusef("app %s has a %s that did not finish: run that again, or apply the app", v.App, r.Run.Operation)
	case latest.Outcome != report.Settled:
		return nil, "", fault.Refusef("revision %d of app %s has not settled, so there is nothing to keep it to: apply it again", latest.Number, v.App)
	case latest.PlanDigest != "":
		return nil, "", fault.Refusef("app %s runs plans, whose objects are not compared: run the plan that makes them", v.App)
	}
	_, snapshot, err := v.readTarget(ctx, r.Summary, latest.Number)
	return storedSource(latest, snapshot), "repair of drift", err
}

// onlyDrifted keeps a repair from doing again what an apply does each time, such as running a Job that has been cleared away.
func onlyDrifted(ctx context.Context, v *view, items []policy.Item) ([]policy.Item, error) {
	k, r, err := v.kindsAndRecord()
	if err != nil {
		return nil, err
	}
	w, err := v.listMembers(ctx, k, r.Members, true)
	if err != nil {
		return nil, err
	}
	compared, err := w.compareMembers(ctx, r)
	if err != nil {
		return nil, err
	}
	spared := map[manifest.Ref]policy.Write{}
	for _, member := range compared {
		switch {
		case member.drift != nil:
		case member.live == nil:
			spared[member.item.Ref()] = policy.Ignore
		default:
			spared[member.item.Ref()] = policy.AwaitOnly
		}
	}
	items = slices.Clone(items)
	for i, item := range items {
		items[i].Write = max(item.Write, spared[item.Ref()])
		if item.GetGenerateName() != "" {
			items[i].Write = policy.Ignore
		}
	}
	return items, nil
}
