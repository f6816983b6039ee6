package deploy

import (
	"context"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/internal/change"
	"github.com/settle/settle/internal/fault"
	"github.com/settle/settle/internal/graph"
	"github.com/settle/settle/internal/record"
	"github.com/settle/settle/report"
)

// fail does what a failed run still owes, records its end, and returns its error.
func (e *execution) fail(cause error) error {
	if e.call.store == nil || e.call.holdsLock() {
		e.cleanUp(e.conclude(cause).Outcome)
	}
	return also(cause, e.end(cause))
}

// cleanUp only warns of trouble, so that it does not hide the first cause.
func (e *execution) cleanUp(outcome report.Outcome) {
	ctx, cancel := e.call.wrapUp()
	defer cancel()
	e.abandonTakeover(ctx)
	if outcome == report.Interrupted {
		return
	}
	for _, node := range change.SpentHooks(e.Graph, *e.result) {
		e.deleteHook(ctx, node)
	}
	if e.Change.Operation == report.Delete || e.Change.Operation == report.Test || e.Change.Options.NoHooks {
		return
	}
	if err := e.runFailureHooks(); err != nil {
		e.call.warnf("the hooks that follow a failure did not succeed: %v", err)
	}
}

func (e *execution) deleteHook(ctx context.Context, node *graph.Node) {
	deletion, err := e.writer.Delete(ctx, e.job(node), func(live *unstructured.Unstructured) string { return e.whySpare(node, live) })
	switch {
	case err != nil:
		e.call.journal.Warnf(node.Ref, "the hook was not deleted: %v", err)
	case deletion.Action != "":
		e.call.journal.Emit(report.Event{Type: report.DeleteEvent, Object: node.Ref, Action: deletion.Action, Message: deletion.Reason})
	}
	// A command that looks into the hook would no longer find it.
	for _, failure := range e.result.Failures {
		if failure.Object == node.Ref && deletion.Action == report.Deleted {
			failure.Command = ""
		}
	}
}

// runFailureHooks is a small change of its own, which gets a timeout of its own.
func (e *execution) runFailureHooks() error {
	intent, err := change.ToRunFailureHooks(e.intent)
	if err != nil || !intent.HasWrites() {
		return err
	}
	ctx, cancel := e.call.withTimeout()
	defer cancel()
	e.observer.catchUp(e.writer.Ledger)
	// A hook that is refused fails when its turn comes, and the others still run.
	hooks, err := e.observer.decide(ctx, intent)
	if err != nil && !fault.IsRefusal(err) {
		return err
	}
	for _, member := range hooks.Change.Contents.Members {
		e.writer.Ledger.Update(member.Ref, func(m *record.Member) { *m = member })
	}
	if err := e.recorder.save(ctx); err != nil {
		return err
	}
	done, err := e.runGraph(ctx, hooks.Graph, nil)
	e.result.Objects = append(e.result.Objects, done.Objects...)
	if len(done.Failures) > 0 {
		return &report.Error{Outcome: report.Failed, Failures: done.Failures}
	}
	return err
}
