package deploy

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/settle/settle/internal/engine"
	"github.com/settle/settle/internal/graph"
	"github.com/settle/settle/internal/policy"
	"github.com/settle/settle/internal/record"
	"github.com/settle/settle/internal/write"
	"github.com/settle/settle/manifest"
	"github.com/settle/settle/report"
	"github.com/settle/settle/status"
)

// mayExpire reports a member that runs once, and that the cluster may clear away afterwards.
func mayExpire(member record.Member) bool {
	return member.Group == "batch" && member.Kind == "Job" && !member.Pending
}

// listMembers returns the members whose readiness is the app's.
func (c *call) listMembers(ctx context.Context, k *kinds, members []record.Member, succeeded bool) (*watchlist, error) {
	w := c.newWatchlist(k, c.newSurvey())
	owner, expirable, pending := write.Owner{ID: c.App.ID()}, map[manifest.Ref]bool{}, map[manifest.Ref]bool{}
	for _, member := range members {
		if member.Role == record.Hook || member.Role == record.Dropped {
			continue
		}
		resource, served := k.Nearest(member.GroupVersionKind())
		if !served {
			w.unserved = append(w.unserved, member.Ref)
			continue
		}
		w.add(member.Ref, resource, policy.Item{Policy: policy.Policy{NoWait: member.Unawaited}})
		expirable[member.Ref], pending[member.Ref] = succeeded && mayExpire(member), member.Pending
	}
	if err := w.survey.Read(ctx, w.wants); err != nil {
		return nil, err
	}
	w.graph.Nodes = slices.DeleteFunc(w.graph.Nodes, func(node *graph.Node) bool {
		live := w.survey.Object(node.Ref)
		// An object that a run has yet to adopt still has its old label.
		taken := live != nil && !pending[node.Ref] && owner.IsAnotherApps(live)
		if taken {
			c.journal.Warnf(node.Ref, "left out, as another app has taken it over")
		}
		return taken || live == nil && expirable[node.Ref]
	})
	return w, nil
}

// listApp first lets a run in progress end, since objects that it has not written yet would look ready.
func (c *call) listApp(ctx context.Context, forDelete bool) (*watchlist, error) {
	discovered := c.discover(ctx)
	r, err := c.store.Observe(ctx)
	for err == nil && r.Run.Outcome == report.Running && !forDelete {
		c.journal.Warnf(manifest.Ref{}, "waiting for the %s that %s is running", r.Run.Operation, r.Run.By)
		if err = c.store.AwaitChange(ctx, r); err == nil {
			r, err = c.store.Observe(ctx)
		}
		discovered = nil // that run may add kinds
	}
	if err != nil {
		return nil, err
	}
	if !r.Exists() && !forDelete {
		return nil, noApp(c.App)
	}
	if discovered == nil {
		discovered = c.discover(ctx)
	}
	k, err := discovered()
	if err != nil {
		return nil, err
	}
	if outcome := r.Run.Outcome; !forDelete && slices.ContainsFunc(r.Members, func(m record.Member) bool { return m.Pending && m.Role != record.Hook }) {
		return nil, fmt.Errorf("the last %s of app %s is %s and did not write all of its objects: run it again", r.Run.Operation, c.App, outcome)
	}
	w, err := c.listMembers(ctx, k, r.Members, r.Run.Outcome == report.Settled)
	if err != nil {
		return nil, err
	}
	for _, ref := range w.unserved {
		if !forDelete || k.served.IsDown(ref.Group) { // an API that is down may still have the object
			return nil, errors.New(ref.String() + ": " + k.whyUnknown(ref.GroupKind().WithVersion("")))
		}
	}
	return w, nil
}

// confirmPlanMembers keeps the verdict true when there is no plan to run: what earlier plans made must still be well.
func (ch *change) confirmPlanMembers(ctx context.Context) error {
	if ch.input.Plan == nil || hasWork(ch.input.Plan) || ch.NoWait {
		return nil
	}
	// A Job speaks only for the plan that ran it.
	members := slices.DeleteFunc(ch.ledger.Members(), func(m record.Member) bool { return m.Role != record.Step || m.Pending || mayExpire(m) })
	w, err := ch.listMembers(ctx, ch.kinds, members, true)
	if err != nil {
		return err
	}
	done, err := w.run(ctx, engine.WhilePresent, nil)
	for _, object := range done.Objects {
		if member, _ := ch.ledger.Get(object.Object); object.State == status.Absent && !member.Unawaited {
			done.Failures = append(done.Failures, &report.Failure{Object: object.Object, Trouble: status.Trouble{
				Class: status.Certain, Cause: report.CauseVanished, Message: "it no longer exists", Remedy: "run the plan that makes it, with --plan",
			}})
		}
	}
	return ch.absorb(done, err)
}
