package deploy

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"

	"github.com/settle/settle/internal/change"
	"github.com/settle/settle/internal/cluster"
	"github.com/settle/settle/internal/fault"
	"github.com/settle/settle/internal/policy"
	"github.com/settle/settle/internal/record"
	"github.com/settle/settle/internal/takeover"
	"github.com/settle/settle/report"
	"github.com/settle/settle/source"
)

// view is the cluster as one attempt sees it, and as its source may. Discovery and the record are read while the input is parsed.
type view struct {
	*call
	adopt  bool
	kinds  func() (*kinds, error)
	record func() (*record.Record, error)
	// servedNow is never from before the call, or from before its peers' Since, since what a source renders from it cannot be checked later.
	servedNow func() (*cluster.Catalogue, error)
	// release is the Helm release that is being taken over, or nil.
	release func() (*takeover.Predecessor, error)
	// choices is nil unless the run's random names must be remembered or repeated.
	choices policy.Choices

	mu sync.Mutex
	// clusterErr is the first error that a source got from the cluster, which is not the input's fault.
	clusterErr error
	// lookups are noted only while choices are.
	lookups []change.Lookup
}

func (c *call) look(ctx context.Context, adopt bool) *view {
	v := &view{call: c, adopt: adopt}
	discovered := c.discover(ctx)
	v.record = ahead(c, func() (*record.Record, error) {
		if c.store == nil {
			return &record.Record{}, nil
		}
		r, err := c.store.Read(ctx)
		if c.pastDenials && cluster.IsDenied(err) {
			return &record.Record{}, nil
		}
		return r, err
	})
	v.kinds = sync.OnceValues(func() (*kinds, error) {
		k, err := discovered()
		// An error in reading the record is reported by whoever needs that.
		if r, recordErr := v.record(); err == nil && recordErr == nil {
			err = k.awaitMembers(ctx, c.session, r.Members)
		}
		return k, err
	})
	v.servedNow = sync.OnceValues(func() (*cluster.Catalogue, error) {
		k, r, err := v.kindsAndRecord()
		if err != nil {
			return nil, err
		}
		if !c.session.IsFresh(k.served) {
			err = cmp.Or(k.freshen(ctx, c.session), k.awaitMembers(ctx, c.session, r.Members))
		}
		return k.served, err
	})
	v.release = sync.OnceValues(func() (*takeover.Predecessor, error) {
		k, r, err := v.kindsAndRecord()
		if err != nil || !v.takesOver(r) {
			return nil, err
		}
		return takeover.Helm(ctx, c.session, k.served, c.App.Name, c.App.Namespace)
	})
	return v
}

func (v *view) kindsAndRecord() (*kinds, *record.Record, error) {
	k, err := v.kinds()
	if err != nil {
		return nil, nil, err
	}
	r, err := v.record()
	return k, r, err
}

// takesOver is true when asked to adopt, and until a takeover that has begun is complete.
func (v *view) takesOver(r *record.Record) bool { return v.store != nil && (v.adopt || r.Adopting) }

func (v *view) noted(err error) error {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.clusterErr == nil {
		v.clusterErr = err
	}
	return err
}

func (v *view) Past(context.Context) (source.Past, error) {
	r, err := v.record()
	if err != nil {
		return source.Past{}, v.noted(err)
	}
	past := source.Past{Installed: r.Installed, Memory: r.Memory, Values: r.Values, UnfinishedPlan: r.UnfinishedPlan}
	past.MayResume = change.MayResume(r.Summary, report.Apply, v.ChangeOptions)
	if latest := r.Latest(); latest != nil {
		past.Revision = latest.Number
	}
	release, err := v.release()
	if release != nil {
		past.Installed, past.Revision = true, max(past.Revision, release.Revision)
		past.ReleaseValues = release.Values
		past.Revision = max(past.Revision, change.ImportNumber(r.Summary, release.LastGood))
		// A release that was uninstalled has no values to reuse, like a new app.
		if release.Values == nil && !r.Exists() {
			past.Values = json.RawMessage("{}")
		}
	}
	return past, v.noted(err)
}

func (v *view) Version(ctx context.Context) (string, error) {
	version, err := v.session.Version(ctx)
	return version, v.noted(err)
}

func (v *view) Kinds(context.Context) ([]schema.GroupVersionKind, error) {
	served, err := v.servedNow()
	if err != nil {
		return nil, v.noted(err)
	}
	return v.expected.addKinds(served.Kinds()), nil
}

func (v *view) Get(ctx context.Context, kind schema.GroupVersionKind, namespace, name string) (*unstructured.Unstructured, error) {
	object, err := v.get(ctx, kind, namespace, name)
	v.noteLookup(kind, namespace, name, object)
	return object, err
}

func (v *view) get(ctx context.Context, kind schema.GroupVersionKind, namespace, name string) (*unstructured.Unstructured, error) {
	resource, served, err := v.resource(kind)
	if !served {
		return nil, err
	}
	object, err := v.session.Get(ctx, resource.At(namespace, name))
	return object, v.noted(err)
}

func (v *view) List(ctx context.Context, kind schema.GroupVersionKind, namespace string) ([]*unstructured.Unstructured, error) {
	objects, err := v.list(ctx, kind, namespace, "")
	v.noteLookup(kind, namespace, "", objects...)
	return objects, err
}

func (v *view) list(ctx context.Context, kind schema.GroupVersionKind, namespace, labels string) ([]*unstructured.Unstructured, error) {
	resource, served, err := v.resource(kind)
	if !served {
		return nil, err
	}
	scope := cluster.Scope{Resource: resource, Namespace: namespace, Labels: labels}
	if v.Controller != (record.Controller{}) {
		scope.MaxBytes = mostLookedUp
	}
	list, err := v.session.List(ctx, scope)
	if errors.Is(err, cluster.ErrTooMuch) {
		err = fault.Refusef("the list of %s is over the limit of %d MiB: look objects up by name", resource.Name(), mostLookedUp>>20)
	}
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	return list.Items, v.noted(err)
}

func (v *view) resource(kind schema.GroupVersionKind) (resource cluster.Resource, served bool, err error) {
	catalogue, err := v.servedNow()
	if err != nil {
		return resource, false, v.noted(err)
	}
	resource, served = catalogue.Exactly(kind)
	return resource, served, nil
}

func (v *view) Config() *rest.Config { return v.session.Config() }
