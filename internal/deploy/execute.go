package deploy

import (
	"context"
	"errors"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/internal/change"
	"github.com/settle/settle/internal/engine"
	"github.com/settle/settle/internal/graph"
	"github.com/settle/settle/internal/record"
	"github.com/settle/settle/internal/write"
	"github.com/settle/settle/report"
)

// maxRecordConflicts is how often a run decides again because the record was written between its read and its lock.
const maxRecordConflicts = 2

// execution is a proposal being carried out. It decides nothing itself.
type execution struct {
	*proposal
	call     *call
	writer   *write.Writer
	recorder recorder
	result   *report.Result
	// idle holds the nodes that need no write, or no more.
	idle      map[*graph.Node]report.Action
	announced bool
	// lasting are the nodes whose objects must exist at the end, and waited says that there was time for them to go.
	lasting []*graph.Node
	waited  bool
	// keepLogs is set if the tests' logs are wanted. Only its first call reads them.
	keepLogs func()
}

func (c *call) newExecution(p *proposal, result *report.Result) *execution {
	return &execution{
		proposal: p,
		call:     c,
		writer:   c.newWriter(p, p.Change.Contents.Members),
		recorder: noRecorder{},
		result:   result,
		idle:     p.idleNodes(),
	}
}

// begin gets a proposal, takes the lock, and records that the run is in progress. The proposal is made before
// the lock is held, so a refusal writes nothing. If another run came between, it is made again.
// An execution is returned whenever there was a proposal, even if it could not begin.
func (c *call) begin(ctx context.Context, result *report.Result, propose func() (*proposal, error)) (*execution, error) {
	for conflicts := 0; ; {
		p, err := propose()
		if err != nil {
			return nil, err
		}
		e := c.newExecution(p, result)
		if !p.Change.IsEmpty() {
			if err := c.checkController(ctx, p); err != nil {
				return e, err
			}
			if err := c.beforeWrite(ctx); err != nil {
				return e, err
			}
		}
		if c.store == nil {
			return e, e.createNamespace(ctx)
		}
		if c.lock == nil {
			if p.Change.IsEmpty() {
				return e, nil
			}
			waited := false
			err := e.pastWebhooks(ctx, func() error {
				waitedNow, err := e.takeLock(ctx)
				waited = waited || waitedNow
				return err
			})
			if err != nil {
				return e, err
			}
			// A reviewed change is compared again under the lock, unless the run had to write objects to get that.
			if waited || p.isReviewed && !c.changed {
				continue
			}
		}
		recorder := &appRecorder{call: c, change: p.Change, record: p.record, members: e.writer.Ledger}
		err = recorder.begin(ctx, engine.Opening(p.Graph), e.pastWebhooks)
		if errors.Is(err, record.ErrChanged) && conflicts < maxRecordConflicts {
			conflicts++
			continue
		}
		if err == nil {
			e.recorder = recorder
		}
		return e, err
	}
}

// announce shows the plan, and every object as pending. It does so once.
func (e *execution) announce() {
	if e.announced {
		return
	}
	e.announced = true
	e.result.Revision = e.Change.Revision.Number
	e.call.announce(e.Graph, report.Plan{
		Operation: e.Change.Operation,
		Revision:  e.Change.Revision.Number,
		Deletions: len(change.Deletions(e.Change.Removals)),
	})
	e.call.warnOfResumption(e.Change)
}

func (c *call) warnOfResumption(decided change.Change) {
	if decided.Resumed != nil {
		c.journal.Warn(decided.Resumed.Warnings...)
	}
}

// runTasks runs the change's own graph, while the record follows its progress.
func (e *execution) runTasks(ctx context.Context) error {
	e.announce()
	note, stop := e.recorder.progress(ctx)
	defer stop()
	done, err := e.runGraph(ctx, e.Graph, note)
	note(done.Progress)
	e.lasting, e.waited = done.Lasting, done.Waited
	return e.call.absorb(e.result, done, err)
}

// run runs a further graph, such as that of the prune.
func (e *execution) run(ctx context.Context, g *graph.Graph) error {
	done, err := e.runGraph(ctx, g, nil)
	return e.call.absorb(e.result, done, err)
}

func (e *execution) runGraph(ctx context.Context, g *graph.Graph, onProgress func(engine.Progress)) (engine.Result, error) {
	e.call.changed = true
	config := e.call.engineConfig(e.observer.kinds, e.observer.survey)
	config.Writer = e.writer
	config.Done = e.idle
	config.Spare = e.whySpare
	config.Obstacles = e.Change.Obstacles()
	config.BeforeWrite = e.recorder.checkpoint
	config.BeforeDelete = e.beforeDelete
	config.NoWait = e.Change.Options.NoWait
	config.DeleteStuckPods = e.call.DeleteStuckPods
	config.OnProgress = onProgress
	return engine.Run(ctx, config, g)
}

func (e *execution) beforeDelete(ctx context.Context, node *graph.Node) error {
	if e.keepLogs != nil {
		e.keepLogs()
	}
	if e.Change.Operation != report.Delete || !change.Dismantles(node) {
		return nil
	}
	if err := e.checkStillUnshared(ctx, node.Ref); err != nil {
		return err
	}
	return e.recorder.dismantle(ctx)
}

// whySpare is asked just before a node deletes an object, with the object as it then is. It returns "" to let it go.
func (e *execution) whySpare(node *graph.Node, live *unstructured.Unstructured) string {
	reading := change.Reading{Presence: change.Present, Object: live, Resource: e.address(node.Kind(), node.Ref).Name()}
	if action, reason := e.writer.ChooseDeletion(node, reading); action != change.Delete {
		return reason
	}
	return ""
}

// end records how the run ended. The cause is nil for success.
func (e *execution) end(cause error) error {
	return e.recorder.end(e.conclude(cause))
}

func (e *execution) conclude(cause error) *report.Error {
	return conclude(e.call.caller, e.call.journal, cause, e.result.Failures, true)
}
