package deploy

import (
	"context"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/internal/change"
	"github.com/settle/settle/internal/cluster"
	"github.com/settle/settle/internal/graph"
	"github.com/settle/settle/internal/write"
	"github.com/settle/settle/manifest"
	"github.com/settle/settle/report"
)

const (
	// webhookPatience is how long a webhook may refuse before the first step of its repair, and after each.
	webhookPatience = 3 * time.Second
	// repairWriteTime bounds each write of a repair, as the webhook may be in its way too.
	repairWriteTime = 5 * time.Second
)

// pastWebhooks repeats a write of the lock or the record for as long as a webhook is down. If the webhook
// is the app's own, what the run has for mending it is written meanwhile, as the fix could never be deployed otherwise.
func (e *execution) pastWebhooks(ctx context.Context, attempt func() error) error {
	stepsTaken := map[string]int{}
	lastStep := time.Now()
	for tried := 1; ; tried++ {
		err := attempt()
		webhook := cluster.RefusingWebhook(err)
		if webhook == "" || ctx.Err() != nil {
			return err
		}
		repair, isOwn := change.RepairOf(e.Change, e.Graph, webhook)
		isDenial := cluster.Means(err, cluster.AdmissionDenied)
		if isDenial {
			// A webhook that denies is working, and may be enforcing a freeze.
			repair.Steps = slices.DeleteFunc(repair.Steps, func(step change.RepairStep) bool { return step.IsBackend })
		}
		switch {
		case isDenial && !isOwn:
			return err
		case time.Since(lastStep) < webhookPatience:
		case stepsTaken[webhook] < len(repair.Steps):
			e.call.journal.Warnf(repair.Configuration, "its webhook %s refuses the app's lock or record, so what may mend it goes first", webhook)
			e.repair(ctx, repair.Steps[stepsTaken[webhook]])
			stepsTaken[webhook]++
			lastStep = time.Now()
		case isDenial:
			return fmt.Errorf("%w; %s", err, repair.WayOut())
		case isOwn:
			e.call.journal.Warnf(repair.Configuration, "waiting for its webhook %s to admit the app's lock and record; %s", webhook, repair.WayOut())
		default:
			e.call.warnf("waiting for webhook %s, which is down, to admit the app's lock and record", webhook)
		}
		if cause := cluster.Pause(ctx, cluster.Backoff(tried)); cause != nil {
			return fmt.Errorf("%w; the last attempt gave: %s", cause, err.Error())
		}
	}
}

// repair only warns of a write that fails, as the run makes it again in its turn.
func (e *execution) repair(ctx context.Context, step change.RepairStep) {
	e.announce()
	e.call.changed = true
	attempt := func(ref manifest.Ref, do func(context.Context) error) {
		ctx, cancel := context.WithTimeout(ctx, repairWriteTime)
		defer cancel()
		if err := do(ctx); err != nil {
			e.call.journal.Warnf(ref, "it could not go first: %v", err)
		}
	}
	if live := step.Delete; live != nil {
		attempt(manifest.RefOf(live), func(ctx context.Context) error { return e.deleteEarly(ctx, live) })
	}
	for _, node := range step.Writes {
		if _, done := e.idle[node]; !done {
			attempt(node.Ref, func(ctx context.Context) error {
				if err := e.writeEarly(ctx, node); err != nil {
					return err
				}
				e.call.journal.Warnf(node.Ref, "it was written ahead of the lock and the record")
				return nil
			})
		}
	}
}

// writeEarly makes a node's write before the graph runs, which then only waits for the object.
func (e *execution) writeEarly(ctx context.Context, node *graph.Node) error {
	outcome, err := e.writer.Apply(ctx, e.job(node))
	if err != nil {
		return err
	}
	e.observer.survey.Set(node.Ref, outcome.Object)
	e.idle[node] = outcome.Action
	return nil
}

func (e *execution) deleteEarly(ctx context.Context, live *unstructured.Unstructured) error {
	ref := manifest.RefOf(live)
	node := &graph.Node{Action: graph.Delete, Ref: ref, Item: change.ItemOf(live)}
	job := write.Job{Item: node.Item, At: e.address(node.Kind(), ref), Live: live}
	deletion, err := e.writer.Delete(ctx, job, func(live *unstructured.Unstructured) string { return e.whySpare(node, live) })
	if deletion.Action == report.Deleted {
		e.call.journal.Emit(report.Event{Type: report.DeleteEvent, Object: ref, Action: deletion.Action})
	}
	return err
}
