package managed

import (
	"reflect"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/settle/settle/internal/cluster"
)

// Merged returns what a forced apply of a body by settle makes of the object, before the server fills in its defaults.
// It needs no schema: the way in which a list or mapping is owned shows whether the server merges it, and by which keys.
func (f *Fields) Merged(body *unstructured.Unstructured) *unstructured.Unstructured {
	o := owners{
		ours:   f.Ours(),
		others: f.ownedBy(func(e metav1.ManagedFieldsEntry) bool { return !isApplier(e, cluster.FieldManager) }),
	}
	return &unstructured.Unstructured{Object: o.mergeMap(f.object.DeepCopy().Object, body.DeepCopy().Object)}
}

// owners has who owns what within one value.
type owners struct{ ours, others *fieldpath.Set }

func (o owners) within(element fieldpath.PathElement) owners {
	return owners{ours: o.ours.WithPrefix(element), others: o.others.WithPrefix(element)}
}

func (o owners) isEmpty() bool { return o.ours.Empty() && o.others.Empty() }

func hasPart(set *fieldpath.Set, element fieldpath.PathElement) bool {
	return set.Members.Has(element) || !set.WithPrefix(element).Empty()
}

// merge returns the new value of a field or list entry. Wanted is nil if the body lacks it.
func (o owners) merge(element fieldpath.PathElement, live, wanted any) any {
	inner := o.within(element)
	isOwnedWhole := inner.isEmpty() && (o.ours.Members.Has(element) || o.others.Members.Has(element))
	liveMap, isMap := live.(map[string]any)
	wantedMap, wantsMap := wanted.(map[string]any)
	liveList, isList := live.([]any)
	wantedList, wantsList := wanted.([]any)
	switch {
	case isMap && !isOwnedWhole && (wantsMap || wanted == nil):
		return inner.mergeMap(liveMap, wantedMap)
	case isList && !inner.isEmpty() && (wantsList || wanted == nil):
		return inner.mergeList(liveList, wantedList)
	case wanted == nil:
		return live
	}
	return wanted
}

func (o owners) mergeMap(live, wanted map[string]any) map[string]any {
	merged := map[string]any{}
	for key, value := range wanted {
		merged[key] = value
	}
	for key, value := range live {
		element := fieldpath.FieldNameElement(key)
		isDropped := wanted[key] == nil && hasPart(o.ours, element) && !hasPart(o.others, element)
		if !isDropped {
			merged[key] = o.merge(element, value, wanted[key])
		}
	}
	return merged
}

// mergeList puts the body's entries in the body's order. One that only others have set stays behind the entry that it follows now.
func (o owners) mergeList(live, wanted []any) []any {
	all := o.ours.Union(o.others)
	// The first group is for those that follow none.
	groups := make([][]any, len(wanted)+1)
	for i, item := range wanted {
		groups[i+1] = []any{item}
	}
	last := 0
	for _, item := range live {
		element, isOwned := elementFor(all, item)
		index := slices.IndexFunc(wanted, func(other any) bool {
			return isOwned && (selects(element, other) || selectsWanted(element, other)) || reflect.DeepEqual(item, other)
		})
		switch {
		case index >= 0 && isOwned:
			last = index + 1
			groups[last][0] = o.merge(element, item, wanted[index])
		case index >= 0:
			last = index + 1
		case !isOwned:
			groups[last] = append(groups[last], item)
		case o.others.Members.Has(element) || !o.ours.Members.Has(element):
			groups[last] = append(groups[last], o.merge(element, item, nil))
		}
	}
	return slices.Concat(groups...)
}

// Overwritten returns, for each other manager, the fields that it has set and that have another value in a later state of the object.
func (f *Fields) Overwritten(later *unstructured.Unstructured) map[string][]string {
	next := &Fields{object: later}
	leaves := f.all().Leaves()
	overwritten := map[string][]string{}
	for _, e := range f.entries {
		if IsOurs(e.ManagedFieldsEntry) {
			continue
		}
		for path := range e.fields.Intersection(leaves).All() {
			old, value := f.ValueAt(path), next.ValueAt(path)
			isEmptyMap := reflect.DeepEqual(old, map[string]any{})
			if old != nil && value != nil && !isEmptyMap && !reflect.DeepEqual(old, value) {
				overwritten[e.Manager] = append(overwritten[e.Manager], NameOf(path))
			}
		}
	}
	return overwritten
}
