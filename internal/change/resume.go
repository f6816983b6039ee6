package change

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/settle/settle/internal/graph"
	"github.com/settle/settle/internal/kube"
	"github.com/settle/settle/internal/policy"
	"github.com/settle/settle/internal/record"
	"github.com/settle/settle/manifest"
	"github.com/settle/settle/report"
)

// Resumption is what a change takes over from the last run, whose plan was cut off.
type Resumption struct {
	// Made are the objects that the complete steps left, and that no other step touches. They must still be well at the end.
	Made []manifest.Ref
	// Deleted are the objects that the complete steps removed.
	Deleted []manifest.Ref
	// Warnings hold only once the run has the lock. Until then the last run may still be going.
	Warnings []report.Warning
}

// digestOfRun goes by the plan as it was rendered, since what is left out of that depends on the members, which the plan itself changes.
func digestOfRun(input Input, revision Revision) string {
	if !HasWork(input.Plan) {
		return ""
	}
	encoded, _ := record.Snapshot{Plan: cmp.Or(input.Rendered.Plan, input.Plan)}.Encode() // The input has been checked to be JSON.
	return record.Digest(slices.Concat(encoded, []byte(revision.Digest), []byte(digestOfGiven(input.Input))))
}

// resumableOf identifies the plan that a run starts. It is zero for a run without one.
func resumableOf(in Intent, last record.Summary) record.Resumable {
	switch {
	case in.App.Name == "":
	case in.Operation == report.Delete && HasWork(in.Input.Cleanup) && last.Latest() != nil:
		return record.Resumable{Digest: last.Latest().PlanDigest, NoWait: in.Options.NoWait}
	case in.Operation == report.Apply && HasWork(in.Input.Plan):
		return record.Resumable{Digest: in.Revision.RunDigest, NoWait: in.Options.NoWait}
	}
	return record.Resumable{}
}

// MayResume reports whether a run would leave out steps of the last run's plan, should it have the same plan.
func MayResume(last record.Summary, operation report.Operation, options Options) bool {
	// A run that does not wait calls its last steps complete as soon as they are written.
	isTrusted := !last.Resumable.NoWait || options.NoWait
	return last.Resumable.Digest != "" && last.Run.Operation == operation && isTrusted && !options.Reapply &&
		len(graph.CompleteSteps(last.Run.Steps)) > 0
}

// wasCutOff reports a run that ended for no fault of its objects, as by an interruption or an outage.
func wasCutOff(outcome report.Outcome, failures []*report.Failure) bool {
	return outcome != report.Settled && !slices.ContainsFunc(failures, func(f *report.Failure) bool { return f.Cause != report.CauseUnreachable })
}

// resume leaves out of the graph the steps that the last run completed. If one of them has lost an
// object that it made, it runs again, and so does every step that waits for it.
func resume(in Intent, c Change, g *graph.Graph, f *facts, owner Owner) (*graph.Graph, *Resumption) {
	last := f.Record.Summary
	if len(g.Steps) == 0 || !MayResume(last, in.Operation, in.Options) || last.Resumable.Digest != c.Resumable.Digest {
		return g, nil
	}
	resumption := &Resumption{}
	complete := graph.CompleteSteps(last.Run.Steps)
	for _, node := range lastNodes(g, complete, g.Reachable(complete)) {
		if isMeantToLast(node) && isLost(node.Ref, f, owner) {
			complete.Remove(node.Step)
			message := fmt.Sprintf("it is no longer there as step %s left it, so the plan goes back to that step", strings.Join(node.Step, "/"))
			resumption.Warnings = append(resumption.Warnings, report.Warning{Object: node.Ref, Message: message})
		}
	}
	reachable := g.Reachable(complete)
	for _, node := range g.Nodes {
		if node.Ends != nil && !reachable[node] {
			complete.Remove(node.Ends)
		}
	}
	if len(complete) > 0 {
		resumption.Warnings = append(resumption.Warnings, resumeWarning(in, g))
	}
	for _, node := range lastNodes(g, complete, nil) {
		if node.Action == graph.Delete {
			resumption.Deleted = append(resumption.Deleted, node.Ref)
		} else if isMeantToLast(node) {
			resumption.Made = append(resumption.Made, node.Ref)
		}
	}
	return g.WithComplete(complete), resumption
}

// lastNodes returns, for each object, the last node of a complete step that acted on it. It leaves out
// an object that a node outside those steps acts on, if that node is among the reached ones, or if reached is nil.
func lastNodes(g *graph.Graph, complete graph.StepSet, reached map[*graph.Node]bool) []*graph.Node {
	last := map[manifest.Ref]*graph.Node{}
	for _, node := range g.Nodes {
		if acts(node) && complete.Has(node.Step) {
			last[node.Ref] = node
		}
	}
	for _, node := range g.Nodes {
		if acts(node) && !complete.Has(node.Step) && (reached == nil || reached[node]) {
			delete(last, node.Ref)
		}
	}
	return slices.DeleteFunc(slices.Clone(g.Nodes), func(node *graph.Node) bool { return last[node.Ref] != node })
}

func acts(node *graph.Node) bool { return node.Writes() || node.Action == graph.Delete }

// isMeantToLast is false for a Job, which the cluster may clear away, and for an object that gets a new name in every run.
func isMeantToLast(node *graph.Node) bool {
	if !node.Writes() || node.Item.NoWait || node.Ref.GroupKind() == kube.Job {
		return false
	}
	_, isGenerated := policy.GeneratedFrom(node.Item.Unstructured)
	return !isGenerated
}

// isLost reports an object that is gone, is going, or is no longer the one that the app made.
func isLost(ref manifest.Ref, f *facts, owner Owner) bool {
	live := f.live(ref)
	if live == nil {
		return f.isAbsent(ref)
	}
	_, isMember := f.ledger.Get(ref)
	return live.GetDeletionTimestamp() != nil || isMember && !owner.MayDelete(live)
}

func resumeWarning(in Intent, g *graph.Graph) report.Warning {
	message := fmt.Sprintf("the plan %s was cut off, so its complete steps do not run again", g.Steps[0].Path[0])
	if in.Operation == report.Apply {
		message += "; to start from its first step, set ApplyOptions.Reapply"
	}
	return report.Warning{Message: message}
}

// noteOutcomes records what the complete steps did. A run that was killed could not, and those steps will not run again.
func (r *Resumption) noteOutcomes(members *record.Ledger, f *facts, owner Owner) {
	for _, member := range members.Members() {
		if member.Role != record.Step || !member.Pending {
			continue
		}
		if live := f.live(member.Ref); live != nil && owner.MayDelete(live) {
			members.Update(member.Ref, func(m *record.Member) {
				m.UID = live.GetUID()
				m.Pending = false
				m.Sent, m.Live = "", ""
			})
		} else if f.isAbsent(member.Ref) {
			members.Forget(member.Ref)
		}
	}
	for _, ref := range r.Deleted {
		if live := f.live(ref); f.isAbsent(ref) || live != nil && !owner.MayDelete(live) {
			members.Forget(ref)
		}
	}
}
