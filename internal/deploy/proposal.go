package deploy

import (
	"context"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/settle/settle/internal/change"
	"github.com/settle/settle/internal/cluster"
	"github.com/settle/settle/internal/graph"
	"github.com/settle/settle/internal/policy"
	"github.com/settle/settle/internal/record"
	"github.com/settle/settle/internal/write"
	"github.com/settle/settle/manifest"
	"github.com/settle/settle/report"
	"github.com/settle/settle/source"
)

// proposal is a change that has been decided from reads alone, with what it takes to show it or to execute it.
type proposal struct {
	change.Decision
	intent   change.Intent
	record   *record.Record
	observer *observer
	// lookups are what its source read of the cluster, if the change is being prepared.
	lookups []change.Lookup
	// isReviewed says that it was found to be the one that somebody has reviewed.
	isReviewed bool
}

// request is what to deploy.
type request struct {
	operation report.Operation
	options   change.Options
	preflight bool
	review    review
	// holder, if set, is the name that the record must still be in.
	holder string
	// source is chosen anew for each look at the record. It also returns a description, if the usual one will not do.
	source func(context.Context, *view) (source.Source, string, error)
	// narrow, if set, says which of the input's objects are left as they are.
	narrow func(context.Context, *view, []policy.Item) ([]policy.Item, error)
}

func (c *call) applying(from source.Source) request {
	options := c.ChangeOptions
	options.AsksToMove = c.Peers.MayTake != nil
	return request{
		operation: report.Apply,
		options:   options,
		preflight: c.Preflight,
		source:    func(context.Context, *view) (source.Source, string, error) { return from, "", nil },
	}
}

// proposeDeploy reads the input and the cluster, and refuses an apply or a rollback that is not safe. It writes nothing.
func (c *call) proposeDeploy(ctx context.Context, asked request) (*proposal, error) {
	p, err := c.propose(ctx, asked.options.Adopt, func(v *view) (change.Intent, error) {
		if err := v.follow(ctx, asked.review); err != nil {
			return change.Intent{}, err
		}
		if err := v.checkHolder(asked.holder); err != nil {
			return change.Intent{}, err
		}
		from, description, err := asked.source(ctx, v)
		if err != nil {
			return change.Intent{}, err
		}
		input, err := v.takeInput(ctx, from, false)
		if err != nil {
			return change.Intent{}, err
		}
		if asked.narrow != nil {
			input.Items, err = asked.narrow(ctx, v, input.Items)
			if err != nil {
				return change.Intent{}, err
			}
		}
		if asked.options.Test {
			input.TestItems, err = v.takeTests(ctx, input, v.UpgradeAPIs)
			if err != nil {
				return change.Intent{}, err
			}
			if len(input.TestItems) == 0 {
				c.warnf("the input has no tests, so none is run")
			}
		}
		past, err := v.Past(ctx)
		if err != nil {
			return change.Intent{}, err
		}
		r, err := v.record()
		if err != nil {
			return change.Intent{}, err
		}
		wanted := change.Request{Operation: asked.operation, App: c.App, Options: asked.options, Input: input, Description: description}
		wanted.Controller = c.Controller
		wanted.Previous, err = v.previousRevision()
		if err != nil {
			return change.Intent{}, err
		}
		intent, err := change.ToApply(wanted, r.Summary, past)
		if err != nil {
			return change.Intent{}, err
		}
		return intent, c.claim(ctx, intent)
	})
	err = c.holdTo(ctx, asked.review, p, err)
	if err != nil {
		return p, err
	}
	return p, p.checkExpected()
}

// propose is the part that every operation shares: from an intent, by way of observing, to a decision.
func (c *call) propose(ctx context.Context, adopt bool, intend func(*view) (change.Intent, error)) (*proposal, error) {
	v := c.look(ctx, adopt)
	intent, err := intend(v)
	if err != nil {
		return nil, err
	}
	k, r, err := v.kindsAndRecord()
	if err != nil {
		return nil, err
	}
	predecessors, err := v.predecessors(ctx, intent)
	if err != nil {
		return nil, err
	}
	p := &proposal{intent: intent, record: r, lookups: v.lookups, observer: c.newObserver(k, r, predecessors)}
	p.Decision, err = p.observer.decide(ctx, intent)
	if p.observer.mayBeMisled() {
		// That renews the client's discovery, so this happens only once.
		if _, err := c.session.DiscoverFresh(ctx); err != nil {
			return nil, err
		}
		return c.propose(ctx, adopt, intend)
	}
	c.journal.Warn(p.Change.Warnings...)
	// The decision may take for gone what is about to go with its Namespace or CRD.
	for _, task := range p.Change.Tasks {
		if task.Live == nil && p.live(task.Ref) != nil {
			p.observer.survey.Set(task.Ref, nil)
		}
	}
	return p, err
}

// live returns an object as it was last seen, or nil.
func (p *proposal) live(ref manifest.Ref) *unstructured.Unstructured {
	return p.observer.survey.Object(ref)
}

// address is where an object of this kind is served, or will be once the input's CRDs are established.
func (p *proposal) address(kind schema.GroupVersionKind, ref manifest.Ref) cluster.Address {
	resource, _ := p.observer.kinds.Nearest(kind)
	return resource.At(ref.Namespace, ref.Name)
}

func (p *proposal) job(node *graph.Node) write.Job {
	return write.Job{Item: node.Item, At: p.address(node.Kind(), node.Ref), Live: p.live(node.Ref)}
}

// idleNodes returns the nodes that need no write, with what to report of each.
func (p *proposal) idleNodes() map[*graph.Node]report.Action {
	idle := map[*graph.Node]report.Action{}
	for _, task := range p.Change.Tasks {
		switch task.Action {
		case change.Skip:
			idle[p.Graph.Nodes[task.Node]] = report.Unchanged
		case change.Leave:
			idle[p.Graph.Nodes[task.Node]] = report.Skipped
		}
	}
	return idle
}

// newWriter returns a writer that starts from these members.
func (c *call) newWriter(p *proposal, members []record.Member) *write.Writer {
	return &write.Writer{
		Session:        c.session,
		Journal:        c.journal,
		Rules:          change.NewRules(p.intent, p.Change, record.NewLedger(members)),
		Autoscalers:    write.NewAutoscalers(p.Change.Removals),
		ForceConflicts: c.ForceConflicts,
	}
}
