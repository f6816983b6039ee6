package managed

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v6/value"

	"github.com/settle/settle/internal/cluster"
	"github.com/settle/settle/internal/kube"
)

// NameOf spells a path as messages do: `spec.ports[port=80,protocol="TCP"].name`.
func NameOf(path fieldpath.Path) string { return strings.TrimPrefix(path.String(), ".") }

func (f *Fields) all() *fieldpath.Set {
	return f.ownedBy(func(metav1.ManagedFieldsEntry) bool { return true })
}

// elementsOf returns the first steps of a set's paths.
func elementsOf(fields *fieldpath.Set) []fieldpath.PathElement {
	return slices.Concat(slices.Collect(fields.Members.All()), slices.Collect(fields.Children.All()))
}

// elementLike names a list's entry in the way that the sample names another. A key that the entry leaves to its default is taken from the sample.
func elementLike(sample fieldpath.PathElement, entry any) fieldpath.PathElement {
	if sample.Key == nil {
		return fieldpath.ValueElement(value.NewValueInterface(entry))
	}
	fields, _ := entry.(map[string]any)
	keys := slices.Clone(*sample.Key)
	for i, key := range keys {
		switch {
		case fields[key.Name] != nil:
			keys[i].Value = value.NewValueInterface(fields[key.Name])
		case key.Name == "protocol":
			keys[i].Value = value.NewValueInterface("TCP")
		}
	}
	return fieldpath.KeyElement(keys...)
}

// elementFor returns the name under which a list's entry is owned. The entries of a list that is owned whole have none.
func elementFor(owned *fieldpath.Set, item any) (fieldpath.PathElement, bool) {
	for _, element := range elementsOf(owned) {
		if selects(element, item) {
			return element, true
		}
	}
	return fieldpath.PathElement{}, false
}

// PathOf returns the name under which the object's field at a path of keys and indexes is owned.
func (f *Fields) PathOf(steps []string) fieldpath.Path {
	object, owned := kube.Of(f.object), f.all()
	var path fieldpath.Path
	for i, step := range steps {
		element, found := fieldpath.FieldNameElement(step), true
		if object.List(steps[:i]...) != nil {
			element, found = elementFor(owned, object.Value(steps[:i+1]...))
		}
		if !found {
			break
		}
		path = append(path, element)
		owned = owned.WithPrefix(element)
	}
	return path
}

// Owners returns the managers of a field, or of any part of it.
func (f *Fields) Owners(path fieldpath.Path) []string {
	var managers []string
	for _, e := range f.entries {
		if reaches(e.fields, path) {
			managers = append(managers, e.Manager)
		}
	}
	return managers
}

// SetBy returns the fields of the given managers, less the status.
func (f *Fields) SetBy(managers []string) *fieldpath.Set {
	return f.ownedBy(func(e metav1.ManagedFieldsEntry) bool {
		return e.Subresource == "" && slices.Contains(managers, e.Manager)
	})
}

// IsSetByOthers reports a field that has a manager other than settle.
func (f *Fields) IsSetByOthers(steps []string) bool {
	return slices.ContainsFunc(f.Owners(f.PathOf(steps)), func(manager string) bool { return manager != cluster.FieldManager })
}

// IsLeftToOthers reports a field that others own and settle does not, so that an apply without it leaves it as it is.
// That cannot be so within a list or mapping that the server takes only as a whole.
func (f *Fields) IsLeftToOthers(steps []string) bool {
	path := f.PathOf(steps)
	owners := f.Owners(path)
	return len(path) == len(steps) && len(owners) > 0 && !slices.Contains(owners, cluster.FieldManager)
}

// ValueAt returns the object's value at a path, or nil.
func (f *Fields) ValueAt(path fieldpath.Path) any {
	var node any = f.object.Object
	for _, element := range path {
		fields, _ := node.(map[string]any)
		items, _ := node.([]any)
		index := slices.IndexFunc(items, func(item any) bool { return selects(element, item) })
		switch {
		case element.FieldName != nil:
			node = fields[*element.FieldName]
		case index >= 0:
			node = items[index]
		default:
			return nil
		}
	}
	return node
}

// Extra is a field or list entry that the object has and a manifest lacks, within something that both have.
type Extra struct {
	Path  fieldpath.Path
	Value any
	// Within is the path, in the manifest, of the mapping or list that lacks it.
	Within []string
}

// Extras compares the object's spec with a manifest's.
func (f *Fields) Extras(wanted kube.Fields) []Extra {
	var extras []Extra
	var walk func(path fieldpath.Path, within []string, live any, owned *fieldpath.Set)
	walk = func(path fieldpath.Path, within []string, live any, owned *fieldpath.Set) {
		visit := func(element fieldpath.PathElement, step string, child any) {
			childPath, childWithin := append(path.Copy(), element), append(slices.Clone(within), step)
			if wanted.Value(childWithin...) == nil {
				extras = append(extras, Extra{Path: childPath, Value: child, Within: within})
			} else {
				walk(childPath, childWithin, child, owned.WithPrefix(element))
			}
		}
		fields, _ := live.(map[string]any)
		for _, name := range slices.Sorted(maps.Keys(fields)) {
			if wanted.Map(within...) != nil {
				visit(fieldpath.FieldNameElement(name), name, fields[name])
			}
		}
		items, _ := live.([]any)
		for _, item := range items {
			element, found := elementFor(owned, item)
			if found && element.Key != nil {
				index := slices.IndexFunc(wanted.List(within...), func(other any) bool { return selectsWanted(element, other) })
				visit(element, strconv.Itoa(index), item)
			}
		}
	}
	spec := fieldpath.FieldNameElement("spec")
	walk(fieldpath.Path{spec}, []string{"spec"}, f.object.Object["spec"], f.all().WithPrefix(spec))
	return extras
}

// selectsWanted is selects for a manifest's entry, which may leave a port's protocol to its default.
func selectsWanted(element fieldpath.PathElement, item any) bool {
	fields, _ := item.(map[string]any)
	filled := map[string]any{"protocol": "TCP"}
	maps.Copy(filled, fields)
	return selects(element, filled)
}
