package change

import (
	"cmp"
	"slices"

	"github.com/settle/settle/internal/fault"
	"github.com/settle/settle/internal/graph"
	"github.com/settle/settle/internal/kube"
	"github.com/settle/settle/internal/plans"
	"github.com/settle/settle/internal/policy"
	"github.com/settle/settle/internal/record"
	"github.com/settle/settle/internal/takeover"
	"github.com/settle/settle/manifest"
	"github.com/settle/settle/plan"
	"github.com/settle/settle/report"
	"github.com/settle/settle/source"
)

// Options are those that bear on what a run does. Package settle documents them.
type Options struct {
	AllowEmpty      bool
	AllowDataLoss   bool
	CreateNamespace bool
	Adopt           bool
	Reapply         bool
	RemoveHandEdits bool
	NoWait          bool
	NoPrune         bool
	MaxPrune        *int
	History         int
	Description     string
	Test            bool `json:",omitempty"`
	// Preexisting are not pruned. They were there before the failed run that this one rolls back.
	Preexisting []manifest.Ref
	// SpareData leaves as it is a CRD whose change would drop data, where the run would otherwise be refused.
	SpareData bool
	// AsksToMove has the caller asked about each object that another app holds. TakesBack needs no consent for what moved away from this one.
	AsksToMove bool `json:"-"`
	TakesBack  bool `json:"-"`
	// Staged leaves the removals and the end of a takeover to a later call.
	Staged bool `json:"-"`

	// All is for a delete. NoHooks is for that, and for a repair of drift.
	All     bool
	NoHooks bool
	// LeaveTo is the tool to which a forget hands the objects. It is empty for none.
	LeaveTo string `json:"-"`
}

// Input is a source's output, checked and fit to send, with its annotations read.
type Input struct {
	source.Input
	// Rendered is the output as the source gave it.
	Rendered source.Input
	// NamedPlan is Plan with its random choices made. If it is nil, the graph makes them.
	NamedPlan *plan.Plan
	// Items, Retain and Inventory are those of [policy.Set].
	Items     []policy.Item
	Retain    []manifest.Ref
	Inventory *policy.Inventory
	// TestItems are the tests that the run is to run.
	TestItems []policy.Item
}

// Request is what a run is asked to do.
type Request struct {
	Operation report.Operation
	// App has no name for a run that keeps no record.
	App     record.App
	Options Options
	// Input is, for a delete, that of the last revision.
	Input Input
	// Controller is the object that the run is made for, if any.
	Controller record.Controller
	// Description is for the history, where the usual one will not do.
	Description string
	// Previous is the last good revision of the tool that the app is taken over from, with its objects fit to send. It may be nil.
	Previous *takeover.Revision
}

// Intent is a request with its random choices made, and with all that follows from it before any object is read.
type Intent struct {
	Request
	Revision Revision
	Import   Import
	// graph is nil for a delete, whose order depends on what exists.
	graph *graph.Graph
	// wanted holds every object of the input, whether or not this run writes it.
	wanted map[manifest.Ref]bool
}

// ToApply prepares an apply or a rollback of an app that has this record and this past.
func ToApply(request Request, last record.Summary, past source.Past) (Intent, error) {
	input := request.Input
	if len(input.Items) == 0 && input.Plan == nil && request.Operation == report.Apply && !request.Options.AllowEmpty {
		return Intent{}, fault.Refusef("the input has no objects: check what produced it, or set ApplyOptions.AllowEmpty if that is meant")
	}
	if request.Options.Test && request.Options.NoWait {
		return Intent{}, fault.Refusef("tests need a run that waits for the app: unset ApplyOptions.NoWait, or unset ApplyOptions.Test")
	}
	imported, err := planImport(request, last)
	if err != nil {
		return Intent{}, fault.Refuse(err)
	}
	if imported.IsNew {
		// The run's own revision follows it, even if its input was tried before.
		last.Revisions = append(slices.Clone(last.Revisions), imported.Revision)
		past.Revision = max(past.Revision, imported.Number)
	}
	revision, err := revise(request, last, past)
	if err != nil {
		return Intent{}, fault.Refuse(err)
	}
	revision.RunDigest = digestOfRun(input, revision)
	moment := policy.Install
	switch {
	case revision.IsSettled && !request.Options.Reapply, request.Options.NoHooks:
		moment = ""
	case request.Operation == report.Rollback:
		moment = policy.Rollback
	case past.Installed:
		moment = policy.Upgrade
	}
	return compile(Intent{Request: request, Revision: revision, Import: imported}, moment)
}

// ToRunFailureHooks prepares the hooks that follow the failure of an earlier intent.
func ToRunFailureHooks(failed Intent) (Intent, error) {
	request := failed.Request
	request.Input.Plan = nil
	request.Input.NamedPlan = nil
	request.Input.TestItems = nil
	request.Options.NoPrune = true
	return compile(Intent{Request: request}, policy.Failure)
}

// ToDelete prepares the deletion of an app whose last revision had this input.
func ToDelete(app record.App, options Options, stored record.Snapshot) Intent {
	// The input was checked when it was stored.
	set, _ := policy.Read(stored.Objects, policy.Env{Namespace: app.Namespace})
	input := Input{Input: source.Input{Cleanup: plans.Named(stored.Cleanup)}, Items: set.Items}
	return Intent{Request: Request{Operation: report.Delete, App: app, Options: options, Input: input}}
}

func compile(in Intent, moment policy.Moment) (Intent, error) {
	var err error
	steps := cmp.Or(in.Input.NamedPlan, in.Input.Plan)
	in.graph, err = graph.Compile(graph.Input{Items: in.Input.Items, Moment: moment, Plan: steps, Tests: in.Input.TestItems, NoWait: in.Options.NoWait})
	if err != nil {
		return Intent{}, fault.Refuse(err)
	}
	in.wanted = map[manifest.Ref]bool{}
	for _, node := range in.graph.Nodes {
		if node.HasObject() {
			in.wanted[node.Ref] = true
		}
	}
	for _, item := range in.Input.Items {
		in.wanted[item.Ref()] = true
	}
	for _, ref := range in.Input.Retain {
		in.wanted[ref] = true
	}
	return in, nil
}

// Wants reports whether the object is in the input.
func (in Intent) Wants(ref manifest.Ref) bool { return in.wanted[ref] }

// Claims returns each object that the input may write, in this run or another.
func (in Intent) Claims() []report.Claim {
	items := slices.Clone(in.Input.Items)
	for _, node := range in.graph.Nodes {
		if node.Writes() {
			items = append(items, node.Item)
		}
	}
	var claims []report.Claim
	listed := map[manifest.Ref]bool{}
	for _, item := range items {
		if item.Write < policy.AwaitOnly && !listed[item.Ref()] {
			listed[item.Ref()] = true
			claims = append(claims, report.Claim{Object: item.Object, Shared: IsShareable(item) || item.Write == policy.CreateOnly})
		}
	}
	return claims
}

// HasWrites reports whether an apply, a rollback or the hooks after a failure have any object to write.
func (in Intent) HasWrites() bool { return slices.ContainsFunc(in.graph.Nodes, (*graph.Node).Writes) }

// HasWork reports whether a plan has anything to run.
func HasWork(p *plan.Plan) bool { return p != nil && len(p.Phases) > 0 }

// NamespaceRef is the identity of a Namespace.
func NamespaceRef(name string) manifest.Ref {
	return manifest.Ref{Kind: kube.Namespace.Kind, Name: name}
}

// WithoutIdleDeletions returns the input's plan, less its deletions of cluster-scoped objects that the app never made.
// Packages toggle such objects off for users who may not even read them.
func WithoutIdleDeletions(in source.Input, members []record.Member) *plan.Plan {
	if !HasWork(in.Plan) {
		return in.Plan
	}
	own := map[manifest.Ref]bool{}
	for _, member := range members {
		own[member.Ref] = true
	}
	for _, object := range slices.Concat(in.Objects, plans.Written(in.Plan), plans.Written(in.Cleanup)) {
		own[object.Ref()] = true
	}
	return plans.Map(in.Plan, func(objects []manifest.Object, deleting bool) []manifest.Object {
		return slices.DeleteFunc(slices.Clone(objects), func(o manifest.Object) bool {
			return deleting && o.GetNamespace() == "" && !own[o.Ref()]
		})
	})
}
