// Package deploy carries out the client's operations. Those that change something all go the same way: take the
// input (input.go), observe the cluster until package change can decide (observe.go, proposal.go), and then either
// show that change (diff.go) or execute it (execute.go) while the record follows (recorder.go).
package deploy

import (
	"context"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/settle/settle/internal/change"
	"github.com/settle/settle/internal/cluster"
	"github.com/settle/settle/internal/engine"
	"github.com/settle/settle/internal/fault"
	"github.com/settle/settle/internal/graph"
	"github.com/settle/settle/internal/journal"
	"github.com/settle/settle/internal/patience"
	"github.com/settle/settle/internal/record"
	"github.com/settle/settle/internal/sops"
	"github.com/settle/settle/internal/survey"
	"github.com/settle/settle/internal/worker"
	"github.com/settle/settle/manifest"
	"github.com/settle/settle/report"
	"github.com/settle/settle/status"
)

// Options are those of all operations, with the defaults filled in. Package settle documents them.
type Options struct {
	Cluster *cluster.Client
	Rules   *status.Registry
	// App has an empty Name for a run without a record.
	App     record.App
	OnEvent func(report.Event)
	CI      report.CI
	// Controller is zero for a call that a person makes.
	Controller record.Controller
	// Decrypter is nil if decryption is off.
	Decrypter *sops.Decrypter

	Timeout     time.Duration
	LockTimeout time.Duration
	Limits      patience.Limits
	FailFast    bool

	ChangeOptions     change.Options
	UpgradeAPIs       bool
	ForceConflicts    bool
	Preflight         bool
	RollbackOnFailure bool
	DeleteStuckPods   bool
	CheckLookups      bool
	Peers             Peers
	Expected          Expected
}

// call is what all the stages of one operation share. Its options never change, except that Peers.BeforeWrite is cleared once it has been called.
type call struct {
	Options
	journal *journal.Journal
	session *cluster.Session
	// store is nil without an app, and lock until the call has taken it.
	store *record.Store
	lock  *record.Lock
	// user waits for the cluster's name for the user. It is asked along with the lock, so only by a run that writes.
	user func() (string, error)
	// background holds the work that was started ahead of need.
	background sync.WaitGroup

	// caller is the context without the timeout, and abort ends the operation early.
	caller context.Context
	abort  context.CancelCauseFunc
	// wrapUpBy bounds all the wrapping up of an interrupted run together.
	wrapUpBy time.Time

	// expected is what a preview takes for granted. It is zero in a call that may write.
	expected Expected
	// pastDenials lets a decision go on without the reads that are denied. Such a decision is never executed.
	pastDenials bool

	// changed says that the cluster may no longer be as the call found it, so it is too late to refuse.
	changed bool
	result  report.Result
}

// perform runs an operation within its timeout, and leaves nothing running.
func perform(ctx context.Context, o Options, operation func(context.Context, *call) error) (*report.Result, error) {
	return newCall(o).perform(ctx, operation)
}

func newCall(o Options) *call { return newCallWith(o, journal.New(o.OnEvent)) }

func newCallWith(o Options, j *journal.Journal) *call {
	c := &call{
		Options: o,
		journal: j,
		result:  report.Result{App: o.App.Name, Namespace: o.App.Namespace},
	}
	c.session = o.Cluster.NewSession(func(message string) { c.warnf("%s", message) })
	c.session.TrustSince(o.Peers.Since)
	if o.App.Name != "" {
		c.store = record.NewStore(c.session, o.App)
		c.store.OnRead = c.hideRecorded
		if o.Controller != (record.Controller{}) {
			c.store.MaxUnpacked = mostUnpackedRecord
		}
	}
	return c
}

func (c *call) perform(ctx context.Context, operation func(context.Context, *call) error) (*report.Result, error) {
	began := time.Now()
	c.caller, c.abort = context.WithCancelCause(ctx)
	limited, cancel := c.withTimeout()

	err := c.validate()
	if err == nil {
		err = worker.Catch(func() error { return operation(limited, c) })
	}
	ended := conclude(ctx, c.journal, err, c.result.Failures, c.changed)
	cancel()
	c.abort(nil)
	c.background.Wait()

	c.result.Took = report.Duration(time.Since(began))
	c.result.Warnings = c.journal.Close()
	if ended != nil {
		c.result.Outcome = ended.Outcome
		return &c.result, ended
	}
	c.result.Outcome = report.Settled
	return &c.result, nil
}

func (c *call) withTimeout() (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(c.caller, c.Timeout, timeoutError(c.Timeout))
}

func (c *call) validate() error {
	if namespace := c.App.Namespace; namespace != "" && len(validation.IsDNS1123Label(namespace)) > 0 {
		return fault.Refusef("%q cannot name a namespace: use up to 63 lower-case letters, digits and '-'", namespace)
	}
	if c.App.Name != "" {
		return fault.Refuse(c.App.Validate())
	}
	return nil
}

// warnf is for a warning that is about no one object.
func (c *call) warnf(format string, args ...any) { c.journal.Warnf(manifest.Ref{}, format, args...) }

// ahead starts work now, and returns a function that waits for its result.
func ahead[T any](c *call, work func() (T, error)) func() (T, error) {
	result := sync.OnceValues(func() (value T, err error) {
		err = worker.Catch(func() error {
			value, err = work()
			return err
		})
		return value, err
	})
	c.background.Go(func() { _, _ = result() })
	return result
}

func (c *call) newSurvey() *survey.Survey {
	if c.store == nil {
		return survey.New(c.session, "")
	}
	return survey.New(c.session, c.App.Selector())
}

func (c *call) engineConfig(k *kinds, seen *survey.Survey) engine.Config {
	return engine.Config{
		Session:  c.session,
		Journal:  c.journal,
		Survey:   seen,
		Kinds:    k,
		Expected: &k.expected,
		Rules:    c.Rules,
		Limits:   c.Limits,
		FailFast: c.FailFast,
	}
}

// announce sends the plan event, and shows each of the graph's objects as pending.
func (c *call) announce(g *graph.Graph, plan report.Plan) {
	var refs []manifest.Ref
	listed := map[manifest.Ref]bool{}
	for _, node := range g.Nodes {
		if !node.HasObject() || listed[node.Ref] {
			continue
		}
		listed[node.Ref] = true
		refs = append(refs, node.Ref)
		if node.Action != graph.Delete {
			plan.Objects++
		}
	}
	plan.App = c.App.Name
	plan.Namespace = c.App.Namespace
	plan.Steps = g.Steps
	c.journal.Emit(report.Event{Type: report.PlanEvent, Plan: &plan})
	for _, ref := range refs {
		c.journal.Status(ref, status.Verdict{State: status.Pending})
	}
}

// absorb adds what the engine did to a result, and returns the error that it amounts to.
func (c *call) absorb(result *report.Result, done engine.Result, err error) error {
	result.Objects = append(result.Objects, done.Objects...)
	result.Failures = append(result.Failures, done.Failures...)
	result.NotStarted = append(result.NotStarted, done.NotStarted...)
	if len(done.Steps) > 0 {
		result.Steps = done.Steps
	}
	// At a timeout the failures say what was still not ready, which is more than the timeout does.
	if len(done.Failures) > 0 && (err == nil || isTimeout(c.caller, err)) {
		return errObjectsFailed
	}
	return err
}
