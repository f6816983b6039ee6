package status

import (
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/selection"
	"k8s.io/apimachinery/pkg/types"

	"github.com/settle/settle/manifest"
)

// savedObjects answers the queries of rules from a fixed set of objects.
type savedObjects struct {
	kinds   map[schema.GroupKind]bool
	byName  map[manifest.Ref]*savedObject
	shelves map[savedShelf][]*savedObject
	events  map[types.UID][]*corev1.Event
	schemas map[schema.GroupVersionKind]Schema
}

// savedShelf holds the objects of one kind and namespace that have a label, or all of them when it names none.
type savedShelf struct {
	kind                    schema.GroupKind
	namespace, label, value string
}

type savedObject struct {
	*unstructured.Unstructured
	labels labels.Set
	typed  metav1.Object
}

func indexSaved(objects []*unstructured.Unstructured) *savedObjects {
	saved := &savedObjects{
		kinds: map[schema.GroupKind]bool{}, byName: map[manifest.Ref]*savedObject{}, shelves: map[savedShelf][]*savedObject{},
		events: map[types.UID][]*corev1.Event{}, schemas: map[schema.GroupVersionKind]Schema{},
	}
	// Of several copies of an object, the last is the one that others see.
	for _, object := range slices.Backward(objects) {
		ref := manifest.RefOf(object)
		if saved.byName[ref] != nil {
			continue
		}
		kind, entry := ref.GroupKind(), &savedObject{Unstructured: object, labels: object.GetLabels()}
		saved.kinds[kind], saved.byName[ref] = true, entry
		shelf := savedShelf{kind: kind, namespace: ref.Namespace}
		saved.shelves[shelf] = append(saved.shelves[shelf], entry)
		for shelf.label, shelf.value = range entry.labels {
			saved.shelves[shelf] = append(saved.shelves[shelf], entry)
		}
		switch kind {
		case schema.GroupKind{Kind: "Event"}:
			if event, readable := entry.decoded().(*corev1.Event); readable && event.InvolvedObject.UID != "" {
				saved.events[event.InvolvedObject.UID] = append(saved.events[event.InvolvedObject.UID], event)
			}
		case schema.GroupKind{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition"}:
			saved.addSchemas(object)
		}
	}
	return saved
}

// eventsAbout spares each workload a pass over every event of its namespace.
func (saved *savedObjects) eventsAbout(uid types.UID) []*corev1.Event { return saved.events[uid] }

func (saved *savedObjects) lookup(q Query) ([]metav1.Object, Availability) {
	wanted, err := fields.ParseSelector(q.Fields)
	if err != nil || !saved.kinds[q.Kind.GroupKind()] {
		return nil, Unavailable
	}
	var found []metav1.Object
	for _, object := range saved.candidates(q) {
		if (q.Labels == nil || q.Labels.Matches(object.labels)) && wanted.Matches(object) {
			found = append(found, object.decoded())
		}
	}
	return found, Known
}

// candidates returns the shortest shelf that holds every match.
func (saved *savedObjects) candidates(q Query) []*savedObject {
	kind := q.Kind.GroupKind()
	if q.Name != "" {
		if object := saved.byName[manifest.Ref{Group: kind.Group, Kind: kind.Kind, Namespace: q.Namespace, Name: q.Name}]; object != nil {
			return []*savedObject{object}
		}
		return nil
	}
	shortest := saved.shelves[savedShelf{kind: kind, namespace: q.Namespace}]
	if q.Labels == nil {
		return shortest
	}
	requirements, _ := q.Labels.Requirements()
	for _, requirement := range requirements {
		operator, values := requirement.Operator(), requirement.ValuesUnsorted()
		if len(values) != 1 || operator != selection.Equals && operator != selection.DoubleEquals && operator != selection.In {
			continue
		}
		if shelf := saved.shelves[savedShelf{kind, q.Namespace, requirement.Key(), values[0]}]; len(shelf) < len(shortest) {
			shortest = shelf
		}
	}
	return shortest
}

// decoded gives the object in the form that a live client would, and decodes it only once.
func (o *savedObject) decoded() metav1.Object {
	if o.typed != nil {
		return o.typed
	}
	var err error
	switch o.GroupVersionKind().GroupKind() {
	case schema.GroupKind{Kind: "Pod"}:
		o.typed, err = convert[corev1.Pod](o.Unstructured)
	case schema.GroupKind{Kind: "Event"}:
		o.typed, err = convert[corev1.Event](o.Unstructured)
	case schema.GroupKind{Group: "apps", Kind: "ReplicaSet"}:
		o.typed, err = convert[appsv1.ReplicaSet](o.Unstructured)
	}
	if o.typed == nil || err != nil {
		o.typed = o.Unstructured
	}
	return o.typed
}

// Has and Get let a field selector read the object.
func (o *savedObject) Has(field string) bool { return o.Get(field) != "" }

func (o *savedObject) Get(field string) string {
	value, _, _ := unstructured.NestedString(o.Object, strings.Split(field, ".")...)
	return value
}
