package engine

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"github.com/settle/settle/internal/cluster"
	"github.com/settle/settle/status"
)

const (
	// Most rollouts have no warnings, and events are costly to list, as the server keeps no cache of them.
	eventDelay = time.Second
	// A pod that has only just been asked for has nothing to say yet.
	podDelay = 750 * time.Millisecond
)

var (
	eventKind      = corev1.SchemeGroupVersion.WithKind("Event")
	replicaSetKind = appsv1.SchemeGroupVersion.WithKind("ReplicaSet")
)

// related answers rules' queries from watches that they share.
type related struct {
	feeds  map[cluster.Scope]*relatedFeed
	views  map[viewKey]*view
	shared map[string]*sharedLabels
}

type relatedFeed struct {
	availability status.Availability
	objects      map[types.UID]metav1.Object
	// views are indexed by the value of the feed's label, if it has one.
	label string
	views map[string][]*view
}

type viewKey struct {
	scope    cluster.Scope
	selector string
}

// view is the answer to one query, kept up to date.
type view struct {
	feed     *relatedFeed
	selector labels.Selector
	objects  map[types.UID]metav1.Object
	sorted   []metav1.Object
	readers  map[*task]bool
}

func (r *run) lookup(t *task, q status.Query) ([]metav1.Object, status.Availability) {
	resource, served := r.Kinds.Nearest(q.Kind)
	if !served {
		return nil, status.Unavailable
	}
	key := viewKey{scope: cluster.Scope{Resource: resource, Namespace: q.Namespace, Fields: q.Fields, MetadataOnly: q.MetadataOnly}}
	if q.Name != "" {
		key.scope.Fields = strings.TrimPrefix(q.Fields+","+resource.At(q.Namespace, q.Name).Scope().Fields, ",")
	}
	if q.Labels != nil {
		key.selector = q.Labels.String()
	}
	v := r.related.views[key]
	if v == nil {
		v = r.openView(t, key, q)
	}
	v.readers[t] = true
	if v.sorted == nil {
		v.sorted = slices.SortedFunc(maps.Values(v.objects), func(a, b metav1.Object) int { return cmp.Compare(a.GetName(), b.GetName()) })
	}
	return v.sorted, v.feed.availability
}

func (r *run) openView(t *task, key viewKey, q status.Query) *view {
	if r.related.views == nil {
		r.related = related{map[cluster.Scope]*relatedFeed{}, map[viewKey]*view{}, map[string]*sharedLabels{}}
	}
	v := &view{selector: q.Labels, objects: map[types.UID]metav1.Object{}, readers: map[*task]bool{}}
	if v.selector == nil {
		v.selector = labels.Everything()
	}
	scope := key.scope
	var label, value string
	scope.Labels, label, value = r.sharedLabelsIn(q.Namespace).widen(v.selector)
	if v.feed = r.related.feeds[scope]; v.feed == nil {
		v.feed = r.openFeed(t, scope, label, q)
	}
	v.feed.views[value] = append(v.feed.views[value], v)
	for uid, object := range v.feed.objects {
		if v.selector.Matches(labels.Set(object.GetLabels())) {
			v.objects[uid] = object
		}
	}
	r.related.views[key] = v
	return v
}

func (r *run) openFeed(t *task, scope cluster.Scope, label string, q status.Query) *relatedFeed {
	f := &relatedFeed{availability: status.Loading, objects: map[types.UID]metav1.Object{}, label: label, views: map[string][]*view{}}
	r.related.feeds[scope] = f
	feed := cluster.Feed{Scope: scope, Cached: true}
	if !q.Optional {
		feed.Loss = "verdicts go by each object's own status, and explain less"
	}
	var delay time.Duration
	switch {
	case r.Mode == Glance:
	case q.Kind == eventKind && q.Fields == "type=Warning":
		delay = eventDelay
	case t.written != nil && t.Ref.Group == appsv1.GroupName && t.Ref.Kind != "DaemonSet":
		delay = podDelay
	}
	r.follow(feed, time.NewTimer(delay), func(change cluster.Change) func() {
		var objects []metav1.Object
		if change.Object != nil {
			objects = append(objects, typed(change.Object, scope.MetadataOnly))
		} else if change.All != nil {
			for _, object := range change.All.Items {
				objects = append(objects, typed(object, scope.MetadataOnly))
			}
		}
		return func() { r.onRelatedChange(f, change, objects) }
	})
	return f
}

// typed converts the kinds that rules read most, once and off the run's goroutine.
func typed(object *unstructured.Unstructured, metadataOnly bool) metav1.Object {
	var into metav1.Object
	switch kind := object.GroupVersionKind(); {
	case metadataOnly:
		into = &metav1.PartialObjectMetadata{}
	case kind == cluster.Pods.GroupVersionKind:
		into = &corev1.Pod{}
	case kind == eventKind:
		into = &corev1.Event{}
	case kind == replicaSetKind:
		into = &appsv1.ReplicaSet{}
	default:
		return object
	}
	object.SetManagedFields(nil)
	if runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, into) != nil {
		return object
	}
	return into
}

func (r *run) onRelatedChange(f *relatedFeed, change cluster.Change, objects []metav1.Object) {
	if change.Object == nil {
		if f.availability = status.Known; change.Err != nil {
			f.availability = status.Unavailable
		}
		clear(f.objects)
		for _, views := range f.views {
			for _, v := range views {
				clear(v.objects)
				r.changed(v)
			}
		}
	}
	for _, object := range objects {
		uid := object.GetUID()
		if old := f.objects[uid]; old != nil {
			for _, v := range f.views[old.GetLabels()[f.label]] {
				if v.objects[uid] != nil {
					delete(v.objects, uid)
					r.changed(v)
				}
			}
		}
		if delete(f.objects, uid); change.Deleted {
			continue
		}
		f.objects[uid] = object
		for _, v := range f.views[object.GetLabels()[f.label]] {
			if v.selector.Matches(labels.Set(object.GetLabels())) {
				v.objects[uid] = object
				r.changed(v)
			}
		}
	}
}

func (r *run) changed(v *view) {
	v.sorted = nil
	for t := range v.readers {
		r.touch(t)
	}
}
