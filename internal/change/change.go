// Package change decides what a run does. It does no I/O, and reads no clock.
//
// [ToApply] and [ToDelete] turn what was asked for into an [Intent], making every random choice on the way. [Decide]
// takes that and what has been [Observed] of the cluster. It answers either with [Questions], which the caller looks
// up before it asks again, or with a [Change]. The same intent and observations always give the same change.
package change

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/internal/kube"
	"github.com/settle/settle/internal/policy"
	"github.com/settle/settle/internal/record"
	"github.com/settle/settle/manifest"
	"github.com/settle/settle/report"
)

// Change is all that a run will do, with the reasons, and the live state that it was decided from.
// It is a plain value, so it can be printed, saved and compared. It holds the values of Secrets.
type Change struct {
	Operation report.Operation
	App       record.App
	Options   Options
	Revision  Revision
	// Controller is the object that the run is made for, if any.
	Controller record.Controller

	// Tasks are the writes, hooks and steps, in the order of the input.
	Tasks []Task
	// Removals say what becomes of each object that the app no longer wants.
	Removals []Removal
	// Defers says that the run ends before its removals, and before the end of a takeover. [DecideRest] has those.
	Defers bool
	// Moves are the objects that it takes from other apps.
	Moves []Move
	// Spared are the CRDs that [Options.SpareData] leaves.
	Spared []manifest.Ref
	// Plan is the plan of the input, if it has one.
	Plan *PlanRun
	// Resumable identifies the plan that runs, or a delete's cleanup plan. Resumed is nil unless that goes on from the last run.
	Resumable record.Resumable
	Resumed   *Resumption
	// RunsHooks says that a delete runs its hooks, and Dismantling that an earlier attempt got past the first of them.
	RunsHooks   bool
	Dismantling bool

	// Takeovers name the other tools' records that are retired after success. Inherited are their objects.
	Takeovers []string
	Inherited []record.Member
	// Import is the other tool's last good revision, unless the record has that already.
	Import Import

	// Contents is what the record lists from the start of the run: the old members and the new together.
	Contents record.Contents
	// UpdatesRecord says that the record would be different after the run, even if no object were.
	UpdatesRecord bool
	Warnings      []report.Warning
}

// PlanRun is what a change knows of a plan.
type PlanRun struct {
	Name string
	// Idle says that the source found nothing to run this time.
	Idle bool
}

// EndsApp reports whether the change removes the record, and so makes no revision.
func (c Change) EndsApp() bool { return c.Operation == report.Delete || c.Operation == report.Forget }

// IsEmpty reports whether the change writes nothing at all, so that a run need not take the lock.
func (c Change) IsEmpty() bool {
	removes := slices.ContainsFunc(c.Removals, func(r Removal) bool { return r.Action != Keep && r.Action != Postpone })
	return !c.UpdatesRecord && areIdle(c.Tasks) && (!removes || c.Defers)
}

// MayUpgradeAPIs reports whether the change writes an APIService or a workload, either of which may give an aggregated API new kinds.
func (c Change) MayUpgradeAPIs() bool {
	return slices.ContainsFunc(c.Tasks, func(t Task) bool {
		return !t.Action.isIdle() && (t.Ref.GroupKind() == kube.APIService || kube.TemplatePath(t.Ref.GroupKind()) != nil)
	})
}

// Action is what is done about one object.
type Action string

// The actions of tasks.
const (
	Create Action = "create"
	// Recreate waits until an object on its way out is gone, and creates it.
	Recreate Action = "recreate"
	Update   Action = "update"
	// Replace deletes an object and makes it anew.
	Replace Action = "replace"
	// Skip is for an object that a write is sure not to change.
	Skip Action = "skip"
	// Leave is for a create-only object that exists, and Label for one that is adopted too.
	Leave Action = "leave"
	Label Action = "label"
	// Share makes the app a user of a CRD from a crds folder, and leaves its content as it is.
	Share Action = "share"
	// Await is for an object that someone else writes.
	Await Action = "await"
	// Refuse is for an object that is someone else's.
	Refuse Action = "refuse"
)

// The actions of removals. The task of a hook or plan that removes an object is one of the first three.
const (
	Delete Action = "delete"
	// Keep leaves an object in the cluster and in the record, for a later run to decide again.
	Keep Action = "keep"
	// Forget drops from the record an object that is gone.
	Forget Action = "forget"
	// Release leaves an object in the cluster for good, without the app's label.
	Release Action = "release"
	// Disown drops from the record an object that has become someone else's.
	Disown Action = "disown"
	// Postpone is for an object whose state is unknown. It stays in the record.
	Postpone Action = "postpone"
)

func (a Action) isIdle() bool { return a == Skip || a == Leave || a == Await }

func areIdle(tasks []Task) bool {
	return !slices.ContainsFunc(tasks, func(t Task) bool { return !t.Action.isIdle() })
}

// Task is one step of the run on one object.
type Task struct {
	Ref    manifest.Ref
	Action Action
	Reason string
	// Node is the task's place in the graph.
	Node int
	// Manifest is nil for an object outside the input, and Live for one that is not known to exist.
	Manifest *unstructured.Unstructured
	Live     *unstructured.Unstructured
}

// IsIdle reports whether the task writes nothing.
func (t Task) IsIdle() bool { return t.Action.isIdle() }

// Removal is what becomes of an object that the app no longer wants.
type Removal struct {
	Ref    manifest.Ref
	Action Action
	Reason string
	// Live is nil for an object that is not known to exist.
	Live *unstructured.Unstructured
	// HasMoved says that the object is disowned because it was handed over, which needs no warning.
	HasMoved bool
}

// Deletions returns the objects that the removals delete.
func Deletions(removals []Removal) []policy.Item {
	var items []policy.Item
	for _, removal := range removals {
		if removal.Action == Delete {
			items = append(items, ItemOf(removal.Live))
		}
	}
	return items
}

// ItemOf returns a live object with the policy that its annotations give.
func ItemOf(live *unstructured.Unstructured) policy.Item {
	return policy.Item{Object: manifest.Object{Unstructured: live}, Policy: policy.OfLive(live)}
}

// UndoOptions returns the options for rolling this change back after it has failed. That prunes only what the change has made.
// Done is what became of the change's objects.
func (c Change) UndoOptions(done []report.Object) Options {
	undo := Options{
		CreateNamespace: c.Options.CreateNamespace,
		NoWait:          c.Options.NoWait,
		NoPrune:         c.Options.NoPrune,
		History:         c.Options.History,
		SpareData:       true,
		TakesBack:       true,
	}
	absent := map[manifest.Ref]bool{}
	for _, task := range c.Tasks {
		absent[task.Ref] = task.Live == nil
	}
	// One that could not be read beforehand may have turned out to exist.
	for _, object := range done {
		if object.Action == report.Configured || object.Action == report.Unchanged || object.Action == report.Skipped {
			absent[object.Object] = false
		}
	}
	for _, removal := range c.Removals {
		absent[removal.Ref] = removal.Action == Forget
	}
	for _, member := range slices.Concat(c.Contents.Members, c.Inherited) {
		if !absent[member.Ref] {
			undo.Preexisting = append(undo.Preexisting, member.Ref)
		}
	}
	return undo
}
