package settle

import (
	"cmp"
	"context"
	"errors"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"

	"github.com/settle/settle/internal/change"
	"github.com/settle/settle/internal/cluster"
	"github.com/settle/settle/internal/deploy"
	"github.com/settle/settle/internal/patience"
	"github.com/settle/settle/internal/record"
	"github.com/settle/settle/report"
	"github.com/settle/settle/status"
)

// Client deploys to one cluster. It is meant to be shared: it is safe for concurrent use, and all its calls have one limit
// on requests in flight and one discovery. It needs no closing: when a call returns, nothing that it started is still running.
type Client struct {
	cluster   *cluster.Client
	rules     *status.Registry
	namespace string
	ci        report.CI
	// controller is zero for a client that works for a person.
	controller record.Controller
}

// Option sets up a client.
type Option func(*settings)

type settings struct {
	registry   *status.Registry
	rules      map[schema.GroupKind]status.Rule
	namespace  string
	ci         report.CI
	controller record.Controller
}

// WithRule says when objects of a kind are ready. It wins over any rule in the registry.
func WithRule(kind schema.GroupKind, rule status.Rule) Option {
	return func(s *settings) { s.rules[kind] = rule }
}

// WithRules uses a copy of this registry in place of [status.NewRegistry].
func WithRules(registry *status.Registry) Option { return func(s *settings) { s.registry = registry } }

// WithNamespace sets the namespace for calls that name none. Without it, that is "default".
func WithNamespace(namespace string) Option { return func(s *settings) { s.namespace = namespace } }

// WithCI names the CI job that the client works for. The history keeps it with each run.
func WithCI(ci report.CI) Option { return func(s *settings) { s.ci = ci } }

// New returns a client, and makes no request. The config's QPS and Burst are
// ignored, as the client slows down when the server tells it to.
//
// For a kubeconfig with "auth-provider: oidc", the program must import k8s.io/client-go/plugin/pkg/client/auth/oidc.
func New(config *rest.Config, options ...Option) (*Client, error) {
	if config == nil {
		return nil, errors.New("settle.New needs a rest.Config")
	}
	connection, err := cluster.New(config)
	if err != nil {
		return nil, err
	}
	plain := &Client{cluster: connection, rules: status.NewRegistry(), namespace: defaultNamespace}
	return plain.With(options...), nil
}

// With returns a client that has these options on top of c's, and shares its connection, limit and discovery.
// [WithRules] replaces all of c's rules.
func (c *Client) With(options ...Option) *Client {
	s := settings{rules: map[schema.GroupKind]status.Rule{}, ci: c.ci, controller: c.controller}
	for _, option := range options {
		option(&s)
	}
	rules := cmp.Or(s.registry, c.rules).Clone()
	for kind, rule := range s.rules {
		rules.Register(kind, rule)
	}
	return &Client{cluster: c.cluster, rules: rules, namespace: cmp.Or(s.namespace, c.namespace), ci: s.ci, controller: s.controller}
}

// Namespace returns the one for calls that name none.
func (c *Client) Namespace() string { return c.namespace }

// ClusterID returns the UID of the Namespace kube-system, which no other cluster has. It needs the right to get that Namespace.
func (c *Client) ClusterID(ctx context.Context) (string, error) {
	return deploy.ClusterID(ctx, c.resolve("", "", Patience{}, nil))
}

const defaultNamespace = "default"

// resolve fills in the defaults of what all calls share.
func (c *Client) resolve(app, namespace string, p Patience, onEvent func(Event)) deploy.Options {
	return deploy.Options{
		Cluster:        c.cluster,
		Rules:          c.rules,
		App:            record.App{Name: app, Namespace: cmp.Or(namespace, c.namespace)},
		OnEvent:        onEvent,
		CI:             c.ci,
		Controller:     c.controller,
		Timeout:        orDefault(p.Timeout, DefaultTimeout),
		Limits:         patience.Limits{Grace: orDefault(p.Grace, DefaultGrace), StableFor: orDefault(p.StableFor, DefaultStableFor)},
		FailFast:       !p.NoFailFast,
		ForceConflicts: true,
	}
}

func (c *Client) resolveApply(o ApplyOptions) deploy.Options {
	resolved := c.resolve(o.App, o.Namespace, o.Patience, o.OnEvent)
	resolved.LockTimeout = orDefault(o.LockTimeout, DefaultLockTimeout)
	resolved.UpgradeAPIs = o.UpgradeAPIs
	resolved.Decrypter = o.Decrypter.resolve()
	resolved.ForceConflicts = !o.NoForceConflicts
	resolved.Preflight = o.Preflight
	resolved.RollbackOnFailure = o.RollbackOnFailure
	resolved.DeleteStuckPods = o.DeleteStuckPods
	resolved.Peers = deploy.Peers(o.Peers)
	resolved.Expected = deploy.Expected(o.Expected)
	resolved.ChangeOptions = change.Options{
		AllowEmpty:      o.AllowEmpty,
		AllowDataLoss:   o.AllowDataLoss,
		CreateNamespace: o.CreateNamespace,
		Adopt:           o.Adopt,
		Reapply:         o.Reapply,
		RemoveHandEdits: o.RemoveHandEdits,
		NoWait:          o.NoWait,
		NoPrune:         o.NoPrune,
		MaxPrune:        o.MaxPrune,
		History:         max(cmp.Or(o.History, DefaultHistory), 1),
		Description:     o.Description,
		Test:            o.Test,
	}
	return resolved
}

func (c *Client) resolveDelete(o DeleteOptions) deploy.Options {
	resolved := c.resolve(o.App, o.Namespace, o.Patience, o.OnEvent)
	resolved.LockTimeout = orDefault(o.LockTimeout, DefaultLockTimeout)
	resolved.ChangeOptions = change.Options{All: o.All, NoHooks: o.NoHooks, NoWait: o.NoWait}
	return resolved
}

func orDefault(d, usual time.Duration) time.Duration { return max(cmp.Or(d, usual), 0) }
