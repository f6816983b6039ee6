// Package deploy carries out the client's operations: it takes input, decides what is safe to do,
// keeps the record, and has the engine do the work.
package deploy

import (
	"context"
	"fmt"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/settle/settle/internal/cluster"
	"github.com/settle/settle/internal/engine"
	"github.com/settle/settle/internal/journal"
	"github.com/settle/settle/internal/patience"
	"github.com/settle/settle/internal/record"
	"github.com/settle/settle/internal/survey"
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

	Timeout, LockTimeout time.Duration
	patience.Limits
	FailFast, NoWait bool

	CreateNamespace, AllowEmpty, UpgradeAPIs  bool
	Adopt, ForceConflicts, Preflight, Reapply bool
	NoPrune, RollbackOnFailure                bool
	MaxPrune                                  *int
	History                                   int
}

// call is one operation in progress.
type call struct {
	Options
	began   time.Time
	journal *journal.Journal
	session *cluster.Session
	// store is nil without an app.
	store *record.Store
	// background holds the reads that were started ahead of need.
	background sync.WaitGroup

	// caller is the context without the timeout, and abort ends the operation early.
	caller context.Context
	abort  context.CancelCauseFunc
	lock   *record.Lock
	// changed says that the cluster may no longer be as the call found it, so it is too late to refuse.
	changed bool
	// predating holds what existed before a failed run, which the rollback after it must not prune.
	predating map[manifest.Ref]bool
	// wrapUpBy bounds all the wrapping up of an interrupted run together.
	wrapUpBy time.Time
	result   report.Result
}

// perform runs an operation within its timeout, and leaves nothing running.
func perform(ctx context.Context, o Options, operation func(context.Context, *call) error) (*report.Result, error) {
	c := &call{Options: o, began: time.Now(), journal: journal.New(o.OnEvent), result: report.Result{App: o.App.Name, Namespace: o.App.Namespace}}
	c.session = o.Cluster.NewSession(func(message string) { c.journal.Warnf(manifest.Ref{}, "%s", message) })
	if o.App.Name != "" {
		c.store = record.NewStore(c.session, o.App)
	}
	c.caller, c.abort = context.WithCancelCause(ctx)
	limited, cancel := c.withTimeout()

	err := c.validate()
	if err == nil {
		err = operation(limited, c)
	}
	err = ofOneKind(c.journal.Error(interpret(ctx, err)), c.changed)
	cancel()
	c.abort(nil)
	c.background.Wait()

	c.result.Outcome, c.result.Took = outcomeOf(err), report.Duration(time.Since(c.began))
	c.result.Warnings = c.journal.Close()
	return &c.result, err
}

func (c *call) withTimeout() (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(c.caller, c.Timeout, timeout(fmt.Errorf("timed out after %s", c.Timeout)))
}

func (c *call) validate() error {
	if namespace := c.App.Namespace; namespace != "" && len(validation.IsDNS1123Label(namespace)) > 0 {
		return refusef("%q cannot name a namespace: use up to 63 lower-case letters, digits and '-'", namespace)
	}
	if c.App.Name != "" {
		return refuse(c.App.Validate())
	}
	return nil
}

// ahead starts work now, and returns a function that waits for its result.
func ahead[T any](c *call, work func() (T, error)) func() (T, error) {
	result := sync.OnceValues(work)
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
		Session: c.session, Journal: c.journal, Survey: seen, Kinds: k, Rules: c.Rules, Limits: c.Limits, NoWait: c.NoWait, FailFast: c.FailFast,
	}
}

// absorb adds what the engine did to the result, and returns the error that it amounts to.
func (c *call) absorb(done engine.Result, err error) error {
	c.result.Objects = append(c.result.Objects, done.Objects...)
	c.result.Failures = append(c.result.Failures, done.Failures...)
	c.result.NotStarted = append(c.result.NotStarted, done.NotStarted...)
	if len(done.Steps) > 0 {
		c.result.Steps = done.Steps
	}
	return withFailures(err, done.Failures)
}
