package managed

import (
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v6/value"

	"github.com/settle/settle/internal/cluster"
	"github.com/settle/settle/internal/kube"
	"github.com/settle/settle/report"
)

// Comparison is how an object differs from the manifest that settle last applied to it.
type Comparison struct {
	Fields []report.DriftedField
	// Added is what has to go, so that the object loses the fields that were added by hand.
	Added *fieldpath.Set
	// Restored is the object with all the edits undone. It shares values with the object and the manifest.
	Restored *unstructured.Unstructured
}

// Compare goes by ownership more than by values, which defaults and webhooks alter. Whoever changes or removes
// a field takes it from settle, so one that settle still owns is as the server made it of the manifest.
func (f *Fields) Compare(manifest kube.Fields) Comparison {
	return f.compare(manifest, false)
}

// CompareAdditions is [Fields.Compare] for only what was added by hand, which needs no earlier apply of the manifest.
func (f *Fields) CompareAdditions(manifest kube.Fields) Comparison {
	return f.compare(manifest, true)
}

func (f *Fields) compare(manifest kube.Fields, onlyAdded bool) Comparison {
	c := &comparer{
		object:     f,
		onlyAdded:  onlyAdded,
		byHand:     f.ownedBy(isByHand),
		autoscaled: f.ownedBy(isAutoscaler),
		controlled: f.ownedBy(func(e metav1.ManagedFieldsEntry) bool { return !isByHand(e) && !isApplier(e, cluster.FieldManager) }),
		Comparison: Comparison{Added: &fieldpath.Set{}},
	}
	top := spot{ours: f.ownedBy(IsOurs), owned: f.all()}
	c.Restored = &unstructured.Unstructured{Object: c.restoreMap(top, f.object.Object, manifest)}
	return c.Comparison
}

// comparer walks an object beside its manifest.
type comparer struct {
	object                         *Fields
	onlyAdded                      bool
	byHand, autoscaled, controlled *fieldpath.Set
	Comparison
}

// spot is a place in the object, with what settle and what anyone owns below it.
type spot struct {
	path        fieldpath.Path
	ours, owned *fieldpath.Set
	// isOurs and isOwned are about the place itself.
	isOurs, isOwned bool
}

func (s spot) enter(element fieldpath.PathElement) spot {
	return spot{
		path:    append(s.path.Copy(), element),
		ours:    s.ours.WithPrefix(element),
		owned:   s.owned.WithPrefix(element),
		isOurs:  s.ours.Members.Has(element),
		isOwned: s.owned.Members.Has(element),
	}
}

// holdsUserKeys reports a mapping whose keys are not fields of a schema.
func (s spot) holdsUserKeys() bool {
	name := s.path[len(s.path)-1].FieldName
	return name != nil && slices.Contains([]string{"annotations", "binaryData", "data", "labels"}, *name)
}

// restore returns a value without its edits, and notes them. Nil stands for a field that is absent.
func (c *comparer) restore(at spot, live, wanted any) any {
	switch {
	case wanted == nil:
		return c.withoutAdded(at, live)
	case live == nil:
		return c.putBack(at, wanted)
	}
	// A list or mapping that the server takes only as a whole has no owned parts.
	hasParts := !at.owned.Empty()
	liveMap, isMap := live.(map[string]any)
	if wantedMap, wantsMap := wanted.(map[string]any); isMap && wantsMap && (hasParts || !at.isOwned) {
		return c.restoreMap(at, liveMap, wantedMap)
	}
	liveList, isList := live.([]any)
	if wantedList, wantsList := wanted.([]any); isList && wantsList && hasParts {
		return c.restoreList(at, liveList, wantedList)
	}
	if c.onlyAdded || at.isOurs || c.autoscaled.Has(at.path) || value.Equals(value.NewValueInterface(live), value.NewValueInterface(wanted)) {
		return live
	}
	c.note(at, report.FieldChanged)
	return wanted
}

func (c *comparer) restoreMap(at spot, live, wanted map[string]any) map[string]any {
	restored := map[string]any{}
	maps.Copy(restored, wanted)
	maps.Copy(restored, live)
	for _, name := range slices.Sorted(maps.Keys(restored)) {
		restored[name] = c.restore(at.enter(fieldpath.FieldNameElement(name)), live[name], wanted[name])
		if restored[name] == nil {
			delete(restored, name)
		}
	}
	return restored
}

func (c *comparer) restoreList(at spot, live, wanted []any) []any {
	restored := []any{}
	found := map[int]bool{}
	sample := elementsOf(at.owned)[0]
	for _, entry := range live {
		element := elementLike(sample, entry)
		i := slices.IndexFunc(wanted, func(other any) bool { return element.Equals(elementLike(element, other)) })
		var counterpart any
		if i >= 0 {
			counterpart = wanted[i]
			found[i] = true
		}
		if kept := c.restore(at.enter(element), entry, counterpart); kept != nil {
			restored = append(restored, kept)
		}
	}
	for i, entry := range wanted {
		if found[i] || entry == nil {
			continue
		}
		if back := c.putBack(at.enter(elementLike(sample, entry)), entry); back != nil {
			restored = slices.Insert(restored, min(i, len(restored)), back)
		}
	}
	return restored
}

// putBack is for what the manifest has and the object lacks.
func (c *comparer) putBack(at spot, wanted any) any {
	// The server does not store every value that it is sent, such as a false that is also the default.
	if c.onlyAdded || at.isOurs || !at.ours.Empty() || isEmpty(wanted) {
		return nil
	}
	if fields, isMap := wanted.(map[string]any); isMap && at.holdsUserKeys() {
		return c.restoreMap(at, nil, fields)
	}
	c.note(at, report.FieldRemoved)
	return wanted
}

// withoutAdded is for what the object has and the manifest lacks.
func (c *comparer) withoutAdded(at spot, live any) any {
	if !reaches(c.byHand, at.path) {
		return live
	}
	name := at.path[len(at.path)-1].FieldName
	isByHand := c.byHand.Has(at.path)
	isOnlyByHand := isByHand && !reaches(c.controlled, at.path)
	fields, isMap := live.(map[string]any)
	entries, isList := live.([]any)
	// The parts of a collection are taken one by one, as each may be someone else's doing.
	isCollection := isList && !at.owned.Empty() || isMap && at.holdsUserKeys()
	var rest any
	switch {
	case isOnlyByHand && !isCollection && live != nil:
		c.note(at, report.FieldAdded)
	case at.owned.Empty(), name == nil && isByHand:
		// An entry that a controller has a part in stays whole, as it could not do without its keys.
		return live
	case isMap:
		rest = c.restoreMap(at, fields, nil)
	case isList:
		rest = c.restoreList(at, entries, nil)
	default:
		return live
	}
	if rest != nil && (!isOnlyByHand || !isEmpty(rest)) {
		return rest
	}
	c.Added.Insert(at.path)
	return nil
}

func (c *comparer) note(at spot, edit report.FieldEdit) {
	managers := slices.Compact(slices.Sorted(slices.Values(c.object.Owners(at.path))))
	if edit == report.FieldAdded {
		managers = slices.DeleteFunc(managers, func(manager string) bool { return !isHandTool(manager) })
	}
	c.Fields = append(c.Fields, report.DriftedField{Path: NameOf(at.path), Edit: edit, Managers: managers})
}

// reaches reports whether a set has a field, or any part of it.
func reaches(fields *fieldpath.Set, path fieldpath.Path) bool {
	below := fields
	for _, element := range path {
		below = below.WithPrefix(element)
	}
	return fields.Has(path) || !below.Empty()
}

func isEmpty(node any) bool {
	fields, isMap := node.(map[string]any)
	entries, isList := node.([]any)
	return isMap && len(fields) == 0 || isList && len(entries) == 0
}
