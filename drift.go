package settle

import (
	"context"
	"time"

	"github.com/settle/settle/internal/deploy"
	"github.com/settle/settle/report"
)

// DriftOptions are for [Client.Drift].
type DriftOptions struct {
	// App is required.
	App       string
	Namespace string
	Timeout   time.Duration
}

// Drift compares an app's objects with their stored manifests. Each change leads from the live object back to its
// manifest, and its Drift names the fields and who has set them. It needs only rights to read.
func (c *Client) Drift(ctx context.Context, options DriftOptions) (*report.Diff, error) {
	return deploy.Drift(ctx, c.resolve(options.App, options.Namespace, Patience{Timeout: options.Timeout}, nil))
}

// RepairDriftOptions are for [Client.RepairDrift]. Each is as in [ApplyOptions].
type RepairDriftOptions struct {
	// App is required.
	App       string
	Namespace string
	Patience
	LockTimeout time.Duration
	History     int
	OnEvent     func(Event)
}

// RepairDrift puts right what [Client.Drift] shows, from the app's last revision, and waits until all its objects have settled.
// It renders nothing, runs no hook, prunes nothing and makes no revision. It is refused if that revision has not settled, or has a plan.
func (c *Client) RepairDrift(ctx context.Context, options RepairDriftOptions) (*Result, error) {
	return deploy.RepairDrift(ctx, c.resolveApply(ApplyOptions{
		App:         options.App,
		Namespace:   options.Namespace,
		Patience:    options.Patience,
		LockTimeout: options.LockTimeout,
		History:     options.History,
		OnEvent:     options.OnEvent,
	}))
}

// DiffRevisionsOptions are for [Client.DiffRevisions].
type DiffRevisionsOptions struct {
	// App is required.
	App       string
	Namespace string
	// From and To are the numbers of revisions. Zero stands for the last.
	From, To int
	Timeout  time.Duration
}

// DiffRevisions compares the stored manifests of two revisions. It reads only the app's record.
func (c *Client) DiffRevisions(ctx context.Context, options DiffRevisionsOptions) (*report.Diff, error) {
	resolved := c.resolve(options.App, options.Namespace, Patience{Timeout: options.Timeout}, nil)
	return deploy.DiffRevisions(ctx, options.From, options.To, resolved)
}

// StatusesOptions are for [Client.Statuses].
type StatusesOptions struct {
	Namespace     string
	AllNamespaces bool
	// Patience is as for [Client.Status]. Its Timeout is for each app, up to a minute.
	Patience
}

// Statuses is [Client.Status] for every app of a namespace, or of all. An app that cannot be read is no error:
// its outcome is Failed, and App.Unreadable says why.
func (c *Client) Statuses(ctx context.Context, options StatusesOptions) ([]report.Status, error) {
	resolved := c.resolve("", options.Namespace, options.Patience, nil)
	if options.AllNamespaces {
		resolved.App.Namespace = ""
	}
	return deploy.Statuses(ctx, resolved)
}
