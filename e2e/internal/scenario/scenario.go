// Package scenario lets an end-to-end test deploy YAML as a user would, and look at what came of it.
package scenario

import (
	"cmp"
	"context"
	"strings"
	"testing"
	"time"

	"k8s.io/client-go/rest"

	"github.com/settle/settle"
	"github.com/settle/settle/internal/testcluster"
	"github.com/settle/settle/manifest"
	"github.com/settle/settle/source"
	"github.com/settle/settle/status"
	"github.com/settle/settle/status/cel"
)

// App is the name of the app, unless a test chooses another.
const App = "app"

// Scenario is one test's namespace, and a client for it. Copy it, with [Scenario.With] or [Scenario.As], to vary a run.
type Scenario struct {
	*testcluster.Cluster
	Settle *settle.Client
	// Options has short timers, so that tests need not sit through the defaults.
	Options settle.ApplyOptions
	t       testing.TB
}

// New marks the test as parallel, and gives it a namespace in the package's cluster.
func New(t *testing.T) *Scenario {
	t.Helper()
	t.Parallel()
	return On(t, testcluster.New(t))
}

// On is [New] for a cluster that the test has already.
func On(t testing.TB, c *testcluster.Cluster) *Scenario {
	t.Helper()
	s := &Scenario{Cluster: c, t: t, Options: settle.ApplyOptions{
		App: App, Namespace: c.Namespace, Patience: settle.Patience{Timeout: 2 * time.Minute, Grace: 2 * time.Second, StableFor: settle.NoTime},
	}}
	return s.As(c.Config)
}

// As returns a copy whose client has another configuration: another user's, or a proxy's.
func (s *Scenario) As(config *rest.Config, options ...settle.Option) *Scenario {
	s.t.Helper()
	rules := status.NewRegistry()
	cel.Install(rules)
	client, err := settle.New(config, append([]settle.Option{settle.WithRules(rules), settle.WithNamespace(s.Namespace)}, options...)...)
	if err != nil {
		s.t.Fatal(err)
	}
	varied := *s
	varied.Settle = client
	return &varied
}

// With returns a copy with other options.
func (s *Scenario) With(change func(*settle.ApplyOptions)) *Scenario {
	varied := *s
	change(&varied.Options)
	return &varied
}

// Parse reads YAML documents as the file app.yaml.
func (s *Scenario) Parse(documents ...string) []manifest.Object {
	s.t.Helper()
	objects, err := manifest.Parse("app.yaml", []byte(strings.Join(documents, "\n---\n")))
	if err != nil {
		s.t.Fatal(err)
	}
	return objects
}

// Apply deploys YAML documents, and returns when the run has ended.
func (s *Scenario) Apply(documents ...string) *Run {
	s.t.Helper()
	return s.Start(documents...).Wait()
}

// Start deploys YAML documents in the background.
func (s *Scenario) Start(documents ...string) *Run {
	s.t.Helper()
	return s.StartFrom(source.Objects(s.Parse(documents...)...))
}

// StartFrom deploys a source in the background.
func (s *Scenario) StartFrom(from source.Source) *Run {
	return s.Go(func(ctx context.Context, onEvent func(settle.Event)) (*settle.Result, error) {
		options := s.Options
		options.OnEvent = onEvent
		return s.Settle.ApplyFrom(ctx, from, options)
	})
}

// Rollback returns to a revision, and returns when the run has ended.
func (s *Scenario) Rollback(revision int) *Run {
	return s.Go(func(ctx context.Context, onEvent func(settle.Event)) (*settle.Result, error) {
		options := s.Options
		options.OnEvent = onEvent
		return s.Settle.Rollback(ctx, revision, options)
	}).Wait()
}

// StartDelete deletes the app in the background.
func (s *Scenario) StartDelete(options settle.DeleteOptions) *Run {
	return s.Go(func(ctx context.Context, onEvent func(settle.Event)) (*settle.Result, error) {
		options.App, options.Namespace, options.OnEvent = s.Options.App, s.Options.Namespace, onEvent
		options.Patience = cmp.Or(options.Patience, s.Options.Patience)
		return s.Settle.Delete(ctx, options)
	})
}

// DeleteApp deletes the app, and returns when the run has ended.
func (s *Scenario) DeleteApp() *Run { return s.StartDelete(settle.DeleteOptions{}).Wait() }

// StartWait waits in the background.
func (s *Scenario) StartWait(options settle.WaitOptions) *Run {
	return s.Go(func(ctx context.Context, onEvent func(settle.Event)) (*settle.Result, error) {
		options.Patience, options.OnEvent = cmp.Or(options.Patience, s.Options.Patience), onEvent
		return s.Settle.Wait(ctx, options)
	})
}
