// Package engine runs a graph of actions, and judges each object until it has settled or cannot.
//
// One goroutine owns all of a run's state. Requests run beside it, and hand their results back as functions for it to call.
package engine

import (
	"context"
	"errors"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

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
	Rules  *status.Registry
	// Writer is nil for a run that only looks.
	Writer *write.Writer
	// Done gives the action of each Apply node that is known to need no write.
	Done map[*graph.Node]report.Action
	// Spare gives a reason, or none, to keep an object that a node would delete.
	Spare func(*graph.Node, *unstructured.Unstructured) string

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
	// Glance ends with the first well-informed verdict, whatever it is.
	Glance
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
}

type run struct {
	Config
	// ctx lasts a little longer than the caller's, for writes under way and for logs.
	ctx     context.Context
	inbox   chan func()
	closed  chan struct{}
	workers sync.WaitGroup

	tasks []*task
	// open counts the tasks that are neither settled nor failed.
	open int
	// active counts those of them that have started.
	active   int
	failed   []*task
	stopping bool
	dirty    []*task
	troubled map[*task]bool

	neighbours *patience.Neighbourhood
	phase      patience.Phase
	writes     writeQueue
	tracker    tracker
	related    related
	schemas    map[schema.GroupVersionKind]*schemaEntry
	progress   Progress
	progressed bool
	// logReads counts the requests for logs that are under way.
	logReads int
}

// Run executes the graph. It returns ctx's cause if that cuts it short, and reports failures only in the result.
func Run(ctx context.Context, config Config, g *graph.Graph) (Result, error) {
	inner, cancel := context.WithCancel(context.WithoutCancel(ctx))
	r := &run{
		Config: config, ctx: inner, inbox: make(chan func(), 1024), closed: make(chan struct{}),
		troubled: map[*task]bool{}, neighbours: patience.New(config.Limits), schemas: map[schema.GroupVersionKind]*schemaEntry{},
	}
	defer func() {
		cancel()
		close(r.closed)
		for _, t := range r.tasks {
			t.stopAlarm()
		}
		r.workers.Wait()
	}()
	if err := r.prepare(g); err != nil {
		return Result{}, err
	}
	err := context.Cause(ctx)
	if err == nil {
		r.begin()
		err = r.loop(ctx)
	}
	return r.conclude(err, errors.Is(ctx.Err(), context.DeadlineExceeded)), err
}

func (r *run) loop(ctx context.Context) error {
	for {
		began := time.Now()
		r.judgeDirty()
		r.dispatch()
		r.judgeDirty()
		r.reportProgress()
		if r.open == 0 || len(r.failed) > 0 && (r.FailFast && r.Mode != Glance || r.active == 0) {
			return nil
		}
		// A DaemonSet's thousand pods would otherwise be weighed once for each of their events.
		if took := time.Since(began); took > 2*time.Millisecond && r.writes.inFlight == 0 {
			_ = cluster.Pause(ctx, min(3*took, 30*time.Millisecond))
		}
		select {
		case handle := <-r.inbox:
			handle()
		case <-ctx.Done():
			return context.Cause(ctx)
		}
		for range len(r.inbox) {
			(<-r.inbox)()
		}
	}
}

// drain handles results until done, for at most limit.
func (r *run) drain(limit time.Duration, done func() bool) {
	timer := time.NewTimer(limit)
	defer timer.Stop()
	for !done() {
		select {
		case handle := <-r.inbox:
			handle()
		case <-timer.C:
			return
		}
	}
}

// post has the run's goroutine call handle.
func (r *run) post(handle func()) {
	select {
	case r.inbox <- handle:
	case <-r.closed:
	}
}

// spawn does work beside the run, and then has the run's goroutine call what it returns.
func (r *run) spawn(work func() func()) {
	r.workers.Go(func() { r.post(work()) })
}

// follow starts a feed when the timer fires, and has the run's goroutine handle what convert makes of each change.
func (r *run) follow(feed cluster.Feed, start *time.Timer, convert func(cluster.Change) func()) {
	r.workers.Go(func() {
		select {
		case <-start.C:
			r.Session.Follow(r.ctx, feed, func(change cluster.Change) { r.post(convert(change)) })
		case <-r.ctx.Done():
		}
	})
}
