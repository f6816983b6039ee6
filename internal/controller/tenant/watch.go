package tenant

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	apiwatch "k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/tools/cache"
)

// shortestWatch keeps an idle controller quiet. A connection that dies is noticed by HTTP/2's pings.
const shortestWatch = time.Hour

// watch follows the metadata of one scope's objects.
type watch struct {
	all   *Watches
	scope scope
	// subscribers are by the object's name.
	subscribers map[string]map[*Subscription]bool
	// stop is nil while the watch is not running.
	stop context.CancelFunc
	// hasFailed stays set while a watch that failed is tried again.
	hasFailed bool
}

// start is called with the lock held.
func (w *watch) start() {
	ctx, stop := context.WithCancel(context.Background())
	w.stop = stop
	_, informer := cache.NewInformerWithOptions(cache.InformerOptions{
		ListerWatcher:   w.listWatch(ctx),
		ObjectType:      &metav1.PartialObjectMetadata{},
		Transform:       toStamped,
		MinWatchTimeout: shortestWatch,
		Handler: cache.ResourceEventHandlerDetailedFuncs{
			AddFunc: func(object any, isInitial bool) {
				if added := object.(*stamped); !isInitial {
					w.notify(added.Name, added.stamp.isEditOf(stamp{}))
				}
			},
			UpdateFunc: func(before, after any) {
				old, updated := before.(*stamped), after.(*stamped)
				if old.ResourceVersion != updated.ResourceVersion {
					w.notify(updated.Name, updated.stamp.isEditOf(old.stamp))
				}
			},
			DeleteFunc: func(object any) {
				if name, err := cache.DeletionHandlingObjectToName(object); err == nil {
					w.notify(name.Name, true)
				}
			},
		},
	})
	go informer.RunWithContext(ctx)
}

// listWatch has the informer list and then watch, since a streaming list fails on older versions of etcd.
func (w *watch) listWatch(ctx context.Context) cache.ListerWatcher {
	var resource metadata.ResourceInterface
	isFirstWatch := true
	return listThenWatch{&cache.ListWatch{
		ListWithContextFunc: func(_ context.Context, options metav1.ListOptions) (runtime.Object, error) {
			var err error
			if resource, err = w.resource(); err != nil {
				return nil, w.failIfLasting(ctx, err)
			}
			list, err := resource.List(ctx, options)
			return list, w.failIfLasting(ctx, err)
		},
		WatchFuncWithContext: func(_ context.Context, options metav1.ListOptions) (apiwatch.Interface, error) {
			stream, err := resource.Watch(ctx, options)
			if err == nil && isFirstWatch {
				isFirstWatch = false
				w.began()
			}
			return stream, w.failIfLasting(ctx, err)
		},
	}}
}

type listThenWatch struct{ *cache.ListWatch }

// IsWatchListSemanticsUnSupported is what client-go asks before it tries a streaming list.
func (listThenWatch) IsWatchListSemanticsUnSupported() bool { return true }

func (w *watch) resource() (metadata.ResourceInterface, error) {
	mapping, err := w.all.accounts.mapper.RESTMapping(w.scope.kind)
	if err != nil {
		return nil, err
	}
	client, err := w.all.accounts.metadataClient(w.scope.account)
	if err != nil {
		return nil, err
	}
	return client.Resource(mapping.Resource).Namespace(w.scope.namespace), nil
}

// began tells every subscriber, as an object may have changed between their read and the list.
func (w *watch) began() {
	w.all.mu.Lock()
	defer w.all.mu.Unlock()
	w.hasFailed = false
	w.notifyAll()
}

// failIfLasting stops the watch after an error that the informer would otherwise retry for ever. It returns the error.
func (w *watch) failIfLasting(ctx context.Context, err error) error {
	if !apierrors.IsForbidden(err) && !apierrors.IsNotFound(err) && !apierrors.IsMethodNotSupported(err) && !meta.IsNoMatchError(err) {
		return err
	}
	w.all.mu.Lock()
	defer w.all.mu.Unlock()
	if ctx.Err() != nil {
		return err
	}
	w.stop()
	w.stop = nil
	// Subscribers answer by trying again, so telling them each time would be a loop.
	if !w.hasFailed {
		w.hasFailed = true
		w.notifyAll()
	}
	return err
}

func (w *watch) notifyAll() {
	for _, subscriptions := range w.subscribers {
		for s := range subscriptions {
			s.notify()
		}
	}
}

func (w *watch) notify(name string, isEdit bool) {
	w.all.mu.Lock()
	defer w.all.mu.Unlock()
	for s := range w.subscribers[name] {
		if isEdit || s.interest == AnyChange {
			s.notify()
		}
	}
}
