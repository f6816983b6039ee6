package engine

import (
	"slices"
	"strings"
	"time"

	"github.com/settle/settle/internal/causes"
	"github.com/settle/settle/internal/graph"
	"github.com/settle/settle/internal/kube"
	"github.com/settle/settle/internal/patience"
)

// markDependants finds the objects that are only waiting for a workload or an input in trouble, such as the custom
// resources of a crashing operator. They cannot cure it, so they must not excuse it.
func (r *run) markDependants() {
	if !r.group.MayHaveDependants() {
		return
	}
	if r.operators == nil {
		r.operators = r.graph.Operators()
	}
	now := time.Now()
	isSound := func(node *graph.Node) bool {
		timers := r.taskOf(node).timers
		return timers == nil || !timers.IsTroubled()
	}
	heldByInput := r.heldByTroubledInputs()
	for _, t := range r.tasks {
		if !t.HasObject() || t.phase != writing && t.phase != waiting {
			continue
		}
		awaited := r.awaitedWorkloads(t, now)
		heldByWorkload := len(awaited) > 0 && !slices.ContainsFunc(awaited, isSound)
		t.timers.SetDependant(heldByWorkload || heldByInput[t], now)
	}
}

// heldByTroubledInputs returns the tasks that refer to an object in trouble, and show no work of their own.
// A Certificate stays ready when its Issuer turns bad, and a route gets no status while its Gateway has no controller.
func (r *run) heldByTroubledInputs() map[*task]bool {
	held := map[*task]bool{}
	for input := range r.troubled {
		if !input.timers.IsTroubled() {
			continue
		}
		for _, consumer := range r.consumersOf(input) {
			if consumer.phase == waiting && (consumer.shown.Reason == patience.InputChanged || r.lacksStatus(consumer)) {
				held[consumer] = true
			}
		}
	}
	return held
}

// awaitedWorkloads returns the workloads of the run, any of which may be the one that this task is waiting for.
func (r *run) awaitedWorkloads(t *task, now time.Time) []*graph.Node {
	for _, trouble := range t.shown.Troubles {
		if webhook := causes.DeadWebhook(trouble.Message); webhook != "" {
			return r.operators.OfWebhook(webhook)
		}
		if strings.Contains(trouble.Message, "conversion webhook") {
			return r.operators.OfConversion(t.Ref.GroupKind())
		}
	}
	if t.phase == writing {
		return nil
	}
	if t.operators == nil {
		t.operators = append([]*graph.Node{}, r.operators.Of(t.Node)...)
	}
	// The run brings this kind, and so probably its operator, but no RBAC that says which workload that is.
	if len(t.operators) == 0 && r.operators.Defines(t.Ref.GroupKind()) && r.lacksStatus(t) && now.Sub(t.started) >= r.Grace {
		return r.operators.Workloads
	}
	return t.operators
}

// ignoredAt is when an object will have gone for the grace period with no status, or zero.
func (r *run) ignoredAt(t *task, now time.Time) time.Time {
	if at := t.started.Add(r.Grace); r.lacksStatus(t) && now.Before(at) {
		return at
	}
	return time.Time{}
}

func (r *run) lacksStatus(t *task) bool {
	live := r.tracker.latest(t.Ref)
	return live != nil && len(kube.Of(live).Map("status")) == 0
}
