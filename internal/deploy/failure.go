package deploy

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/internal/graph"
	"github.com/settle/settle/internal/policy"
	"github.com/settle/settle/manifest"
	"github.com/settle/settle/report"
	"github.com/settle/settle/status"
)

// afterFailure does what a failed run still owes. Trouble in that is a warning, so that it does not hide the first cause.
func (ch *change) afterFailure(cause error) {
	if ch.store != nil && !ch.holdsLock() {
		return
	}
	ctx, cancel := ch.wrapUp()
	defer cancel()
	ch.abandonTakeover(ctx)
	if outcomeOf(interpret(ch.caller, cause)) == report.Interrupted {
		return
	}
	ch.deleteSpentHooks(ctx)
	if ch.operation == report.Delete {
		return
	}
	if err := ch.runFailureHooks(); err != nil {
		ch.journal.Warnf(manifest.Ref{}, "the hooks that follow a failure did not succeed: %v", err)
	}
}

// spentHooks returns the failed hooks that ask to be deleted. As in Helm, those that succeeded before a failed one
// follow their own policy, since they often grant it wide permissions.
func (ch *change) spentHooks() []*graph.Node {
	failed, ready := map[manifest.Ref]bool{}, map[manifest.Ref]bool{}
	for _, failure := range ch.result.Failures {
		failed[failure.Object] = true
	}
	for _, object := range ch.result.Objects {
		ready[object.Object] = object.State == status.Ready
	}
	hooks := slices.DeleteFunc(slices.Clone(ch.graph.Nodes), func(node *graph.Node) bool { return node.Action != graph.Apply || node.Item.Hook == nil })
	if !slices.ContainsFunc(hooks, func(node *graph.Node) bool { return failed[node.Ref] }) {
		return nil
	}
	return slices.DeleteFunc(hooks, func(node *graph.Node) bool {
		if hook := node.Item.Hook; !failed[node.Ref] {
			return !hook.Serial || !hook.DeleteOnSuccess || !ready[node.Ref]
		}
		return !node.Item.Hook.DeleteOnFailure
	})
}

func (ch *change) deleteSpentHooks(ctx context.Context) {
	for _, node := range ch.spentHooks() {
		removal, err := ch.writer.Delete(ctx, ch.job(node), func(live *unstructured.Unstructured) string { return ch.spare(node, live) })
		if err != nil {
			ch.journal.Warnf(node.Ref, "the hook was not deleted: %v", err)
		} else if removal.Action != "" {
			ch.journal.Emit(report.Event{Type: report.DeleteEvent, Object: node.Ref, Action: removal.Action, Message: removal.Reason})
		}
	}
}

func (ch *change) runFailureHooks() error {
	g, err := graph.Compile(graph.Input{Items: ch.input.set.Items, Moment: policy.Failure})
	if err != nil || !slices.ContainsFunc(g.Nodes, writes) {
		return err
	}
	ctx, cancel := ch.withTimeout()
	defer cancel()
	if err := ch.survey.Read(ctx, ch.wantsOf(g)); err != nil {
		return err
	}
	if ch.store != nil {
		ch.enter(g)
		if err := ch.save(ctx); err != nil {
			return err
		}
	}
	done, err := ch.execute(ctx, g, nil)
	ch.result.Objects = append(ch.result.Objects, done.Objects...)
	return withFailures(err, done.Failures)
}
