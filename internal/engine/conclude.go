package engine

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/settle/settle/internal/graph"
	"github.com/settle/settle/internal/text"
	"github.com/settle/settle/manifest"
	"github.com/settle/settle/report"
	"github.com/settle/settle/status"
)

// Past this many failures, more logs would not be read.
const maxFailuresWithLogs = 10

// conclude sums up a run that ended by itself, or for the given cause.
func (r *run) conclude(cause error, pastDeadline bool) Result {
	var explained []*task
	timedOut := cause != nil && pastDeadline
	if cause == nil || timedOut {
		explained = r.tasksToExplain(timedOut)
	} else {
		explained = r.failedSoFar()
	}
	failedBefore := len(r.failed)
	r.finishWrites()
	if cause == nil {
		// Writes that were still under way may have failed just now.
		explained = append(explained, r.failed[failedBefore:]...)
	}
	// Whoever interrupts a run does not want to wait for more logs.
	if cause == nil || timedOut {
		for _, t := range explained[:min(len(explained), maxFailuresWithLogs)] {
			r.readLogs(t, t.fatal)
		}
		r.drain(logTimeout, func() bool { return r.logsInFlight == 0 || len(explained) == 0 })
	}
	r.sendWarnings(r.tasks)
	var result Result
	for _, t := range explained {
		result.Failures = append(result.Failures, r.explain(t))
	}
	r.endSteps(result.Failures)
	result.Progress = r.progress
	result.Waited = r.hasWaited
	result.Lasting = r.lasting()
	result.Objects, result.NotStarted = r.objects()
	return result
}

func (r *run) lasting() []*graph.Node {
	var nodes []*graph.Node
	for _, t := range r.tasks {
		if t.HasObject() && t.isLasting() && t == slices.MaxFunc(r.tracker.objects[t.Ref].tasks, byStart) {
			nodes = append(nodes, t.Node)
		}
	}
	return nodes
}

func byStart(a, b *task) int { return a.started.Compare(b.started) }

// tasksToExplain returns what failed, and then what else was wrong at that moment.
func (r *run) tasksToExplain(timedOut bool) []*task {
	queued := make(map[*task]bool, len(r.writeQueue))
	for _, t := range r.writeQueue {
		queued[t] = true
	}
	// Trouble that is still within its grace must not turn an object's timeout into a failure.
	onlyTimeouts := !slices.ContainsFunc(r.failed, func(t *task) bool { return !t.timedOut })
	var others []*task
	for _, t := range r.tasks {
		open := t.phase == waiting || t.phase == writing && !queued[t]
		stuck := t.phase == waiting && t.timers.IsStuck() && len(t.shown.Troubles) > 0
		if timedOut && open || len(r.failed) > 0 && stuck {
			t.fatal = r.troubleOf(t)
			t.timedOut = timedOut || onlyTimeouts
			t.took = time.Since(t.started)
			others = append(others, t)
		}
	}
	// Known trouble says more than mere slowness.
	slices.SortStableFunc(others, func(a, b *task) int { return min(len(b.shown.Troubles), 1) - min(len(a.shown.Troubles), 1) })
	return slices.Concat(r.failed, others)
}

// failedSoFar is for a run that is cut short. It returns what has failed, and what would have with FailFast.
func (r *run) failedSoFar() []*task {
	found := slices.Clone(r.failed)
	for _, t := range r.tasks {
		if t.phase == waiting && t.overdue != nil {
			t.fatal = *t.overdue
			t.took = time.Since(t.started)
			found = append(found, t)
		}
	}
	return found
}

// expire fails a task whose own timeout has passed.
func (r *run) expire(t *task) {
	t.timedOut = true
	r.fail(t, r.troubleOf(t))
}

// troubleOf says why a task has not settled.
func (r *run) troubleOf(t *task) status.Trouble {
	if err := r.Session.Unreachable(); err != nil {
		return status.Trouble{Class: status.Passing, Cause: report.CauseUnreachable, Message: err.Error()}
	}
	if len(t.shown.Troubles) > 0 {
		return t.shown.Troubles[0]
	}
	usual := "it is not ready"
	if t.phase == writing {
		usual = "the server has not answered"
	}
	message := cmp.Or(t.shown.Message, t.judged.Message, usual)
	trouble := status.Trouble{Class: status.Passing, Cause: report.CauseNotReady, Message: message, Remedy: t.judged.Hint}
	switch {
	case t.shown.State == status.Terminating:
		trouble.Cause = report.CauseNotGone
	case t.phase == writing && message == usual:
		trouble.Cause = report.CauseUnreachable
	}
	return trouble
}

func (r *run) explain(t *task) *report.Failure {
	others := slices.DeleteFunc(slices.Clone(t.shown.Troubles), func(other status.Trouble) bool {
		return other.Cause == t.fatal.Cause && other.Container == t.fatal.Container
	})
	failure := &report.Failure{
		Object:   t.Ref,
		Origin:   t.Item.Origin,
		Step:     t.Step,
		Trouble:  r.Journal.Troubles([]status.Trouble{t.fatal})[0],
		Others:   r.Journal.Troubles(others),
		Progress: t.shown.Progress,
		TimedOut: t.timedOut,
		After:    report.Duration(t.took),
	}
	if lines := t.logs.of(t.fatal); len(lines) > 0 {
		// They are masked as one text, since a secret may span lines.
		failure.Logs = strings.Split(r.Journal.Block(strings.Join(lines, "\n")), "\n")
	}
	if t.HasObject() && r.tracker.latest(t.Ref) != nil {
		failure.Command = command(t)
	}
	return failure
}

func command(t *task) string {
	words := []string{"kubectl"}
	if t.Ref.Namespace != "" {
		words = append(words, "-n", t.Ref.Namespace)
	}
	switch trouble := t.fatal; {
	case trouble.Crash != nil && trouble.Pod != "" && trouble.Cause != status.CannotStart:
		words = append(words, "logs", trouble.Pod, "-c", trouble.Container)
		if trouble.Crash.Restarted {
			words = append(words, "--previous")
		}
	case trouble.Pod != "":
		words = append(words, "describe", "pod", trouble.Pod)
	default:
		words = append(words, "describe", t.at.Name(), t.Ref.Name)
	}
	return text.Command(words...)
}

// objects reports each object once: by its first action that changed it, and its last verdict.
func (r *run) objects() (objects []report.Object, notStarted []manifest.Ref) {
	listed := map[manifest.Ref]bool{}
	for _, first := range r.tasks {
		if !first.HasObject() || listed[first.Ref] {
			continue
		}
		listed[first.Ref] = true
		object := report.Object{Object: first.Ref, Verdict: status.Verdict{State: status.Pending}}
		object.Test = slices.ContainsFunc(r.tracker.objects[first.Ref].tasks, func(t *task) bool { return t.Test })
		object.Hook = first.Item.Hook != nil
		started := slices.DeleteFunc(slices.Clone(r.tracker.objects[first.Ref].tasks), func(t *task) bool {
			return t.phase == blocked || t.phase == writing && t.shown.State == status.Pending
		})
		slices.SortStableFunc(started, byStart)
		for _, t := range started {
			if object.Action == "" || object.Action == report.Unchanged || t.Action == graph.Delete && !t.Once {
				object.Action = t.action
			}
			object.Verdict = r.Journal.Verdict(t.shown)
			object.Took = max(object.Took, report.Duration(t.took))
		}
		objects = append(objects, object)
		if len(started) == 0 {
			notStarted = append(notStarted, first.Ref)
		}
	}
	return objects, notStarted
}
