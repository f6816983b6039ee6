// Package engine runs a graph of actions, and judges each object until it has settled or cannot.
//
// Each node becomes a task. A task starts when its edges are satisfied, makes its write, and is then judged whenever
// its object, a related object or one of its timers has news. [Glance] gives the same verdicts once, without waiting.
//
// One goroutine owns all of a run's state. Requests run beside it, and hand their results back as functions for it to call.
package engine

import (
	"context"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/settle/settle/internal/change"
	"github.com/settle/settle/internal/cluster"
	"github.com/settle/settle/internal/graph"
	"github.com/settle/settle/internal/journal"
	"github.com/settle/settle/internal/patience"
	"github.com/settle/settle/internal/survey"
	"github.com/settle/settle/internal/write"
	"github.com/settle/settle/manifest"
	"github.com/settle/settle/report"
	"github.com/settle/settle/status"
)

// Config is what a run needs.
type Config struct {
	Session *cluster.Session
	Journal *journal.Journal
	// Survey has looked for every object of the graph whose kind is served.
	Survey *survey.Survey
	Kinds  Kinds
	// Expected may be nil.
	Expected ExpectedKinds
	Rules    *status.Registry
	// Writer is nil for a run that only looks.
	Writer *write.Writer
	// Done gives the action of each Apply node that is known to need no write, unless a hook or plan step runs before it.
	Done map[*graph.Node]report.Action
	// Spare gives a reason, or none, to keep an object that a node would delete.
	Spare func(*graph.Node, *unstructured.Unstructured) string
	// Obstacles are the app's old objects that may keep each object from being written, or its pods from starting.
	Obstacles map[manifest.Ref][]change.Obstacle
	// BeforeWrite is called, on any goroutine, before a node writes or deletes, and after OnProgress has heard of
	// the steps that the node waited for. An error fails the node. It may be nil.
	BeforeWrite func(context.Context) error
	// BeforeDelete is called, on any goroutine, before a node deletes an object. An error fails the node.
	BeforeDelete func(context.Context, *graph.Node) error
	// DeleteStuckPods lets the run delete the old pods that block a StatefulSet which it applies.
	DeleteStuckPods bool

	patience.Limits
	// NoWait waits only for what another node depends on.
	NoWait   bool
	FailFast bool
	Mode     Mode
	// For, if set, decides when an object is ready.
	For status.Rule
	// OnProgress hears how many objects have settled, and the plan's status. It may be nil.
	OnProgress func(Progress)
}

// Kinds knows where kinds are served, including those that the run's own CRDs define.
type Kinds interface {
	Nearest(schema.GroupVersionKind) (cluster.Resource, bool)
	// Schema is known for the kinds of the run's own CRDs.
	Schema(schema.GroupVersionKind) (status.Schema, bool)
}

// Mode says what Await nodes wait for.
type Mode int

// The modes.
const (
	// UntilReady waits for an object to exist, and then to settle.
	UntilReady Mode = iota
	// WhilePresent is UntilReady for objects that were chosen by label, and may go.
	WhilePresent
	// UntilGone waits for the object's deletion.
	UntilGone
)

// Progress is how far a run has come.
type Progress struct {
	Done, Total int
	Steps       []report.Step
}

// Result is what a run did.
type Result struct {
	Progress
	Objects    []report.Object
	Failures   []*report.Failure
	NotStarted []manifest.Ref
	// Lasting has the last node of each object that the run wrote or left unchanged, and that is meant to stay.
	Lasting []*graph.Node
	// Waited says that the run had something to wait for.
	Waited bool
}

// Run executes the graph, and leaves nothing running. Objects that fail are reported only in the result.
// The error is ctx's cause if that cuts the run short, or a panic on any of the run's goroutines.
func Run(ctx context.Context, config Config, g *graph.Graph) (Result, error) {
	r, err := newRun(config, g)
	if err != nil {
		return Result{}, err
	}
	return r.execute(ctx)
}
