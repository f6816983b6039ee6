// Package controller puts settle-controller together: the manager, the reconcilers, and what they share.
// It uses only what the library exports.
package controller

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metrics "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/settle/settle/internal/controller/api/kudo"
	"github.com/settle/settle/internal/controller/api/v1alpha1"
	"github.com/settle/settle/internal/controller/app"
	"github.com/settle/settle/internal/controller/instance"
	"github.com/settle/settle/internal/controller/render"
	"github.com/settle/settle/internal/controller/runs"
	"github.com/settle/settle/internal/controller/tenant"
	"github.com/settle/settle/source/remote"
)

// Name is that of the program, its Lease, and the source of its Events.
const Name = "settle-controller"

// stopTime is enough for interrupted runs to record that and free their locks, which takes each at most 15 s.
const stopTime = 20 * time.Second

// Run serves the cluster until ctx ends, or the leadership is lost. The process must then exit.
func Run(ctx context.Context, config *rest.Config, o Options) error {
	m, err := newManager(config, o)
	if err != nil {
		return err
	}
	if err := setUp(ctx, m, o); meta.IsNoMatchError(err) {
		return fmt.Errorf("%w: install the CRDs of the chart deploy/chart first", err)
	} else if err != nil {
		return err
	}
	return m.Start(ctx)
}

func newManager(config *rest.Config, o Options) (manager.Manager, error) {
	config = rest.CopyConfig(config)
	// The server's priority and fairness is the only limit.
	config.QPS = -1
	scheme := runtime.NewScheme()
	if err := errors.Join(clientgoscheme.AddToScheme(scheme), v1alpha1.AddToScheme(scheme), kudo.AddToScheme(scheme)); err != nil {
		return nil, err
	}
	lease := Name
	if o.Shard != "" {
		lease += "-" + o.Shard
	}
	return manager.New(config, manager.Options{
		Scheme:                  scheme,
		Cache:                   cache.Options{DefaultTransform: cache.TransformStripManagedFields()},
		Metrics:                 metrics.Options{BindAddress: o.MetricsAddress},
		HealthProbeBindAddress:  o.ProbeAddress,
		LeaderElection:          o.LeaderElect,
		LeaderElectionID:        lease,
		LeaderElectionNamespace: o.LeaderElectionNamespace,
		// The runs have ended by then, so the next leader need not wait for the Lease to expire.
		LeaderElectionReleaseOnCancel: true,
		GracefulShutdownTimeout:       new(stopTime),
	})
}

func setUp(ctx context.Context, m manager.Manager, o Options) error {
	hosts, err := remote.ParseHosts(o.AllowedHosts)
	if err != nil {
		return fmt.Errorf("--allow-host: %w", err)
	}
	accounts, err := tenant.NewAccounts(m)
	if err != nil {
		return err
	}
	apps := &app.Reconciler{
		Client:    m.GetClient(),
		Events:    m.GetEventRecorder(Name),
		Accounts:  accounts,
		Watches:   tenant.NewWatches(accounts),
		Renderer:  render.NewPool(render.Limits{Memory: o.RenderMemory.Value(), Time: o.RenderTimeout}),
		Fetcher:   &remote.Fetcher{Hosts: hosts},
		Runs:      runs.NewRunner(o.Concurrency),
		Reads:     runs.NewRunner(o.Concurrency),
		Downloads: runs.NewRunner(o.Concurrency),
		Shard:     runs.Shard(o.Shard),
	}
	if o.KUDOServiceAccount != "" {
		err := instance.SetUp(ctx, m, instance.Options{
			ServiceAccount: o.KUDOServiceAccount,
			Shard:          apps.Shard,
			Accounts:       accounts,
			Renderer:       apps.Renderer,
			Runs:           apps.Runs,
			Reads:          apps.Reads,
			Events:         apps.Events,
		})
		if err != nil {
			return fmt.Errorf("--kudo-service-account needs the chart's kudo.enabled=true: %w", err)
		}
	}
	return errors.Join(
		m.Add(apps.Renderer),
		m.Add(apps.Runs),
		m.Add(apps.Reads),
		m.Add(apps.Downloads),
		apps.SetUp(ctx, m),
		m.AddHealthzCheck("ping", healthz.Ping),
		m.AddReadyzCheck("cache", hasSynced(m.GetCache())))
}

// hasSynced is also true of a replica that is not the leader, or a rolling update could never go on.
func hasSynced(informers cache.Informers) healthz.Checker {
	return func(request *http.Request) error {
		ctx, cancel := context.WithTimeout(request.Context(), 200*time.Millisecond)
		defer cancel()
		if !informers.WaitForCacheSync(ctx) {
			return errors.New("the Apps have not been listed yet")
		}
		return nil
	}
}
