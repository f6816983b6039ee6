package write

import (
	"context"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/settle/settle/internal/cluster"
	"github.com/settle/settle/internal/kube"
	"github.com/settle/settle/internal/managed"
)

// blockingFields finds live fields that cannot stand beside the manifest's: a default, as rollingUpdate is when the strategy
// becomes Recreate, or a hand edit, as a variable's value is beside its valueFrom. They are not settle's, so an apply leaves them.
func blockingFields(err error, body, live *unstructured.Unstructured) []managed.Extra {
	complaints := causes(err)
	if len(complaints) == 0 {
		return nil
	}
	extras := managed.Of(live).Extras(body.Object)
	var blocking []managed.Extra
	for _, cause := range complaints {
		blamed := slices.DeleteFunc(slices.Clone(extras), func(extra managed.Extra) bool { return !blames(cause, extra, body) })
		// The complaint's indexes are those of the merged lists. They are the manifest's too, unless others have added entries.
		inEntry := slices.DeleteFunc(slices.Clone(blamed), func(extra managed.Extra) bool {
			return !strings.HasPrefix(dotted(cause.Field)+".", strings.Join(extra.Within, ".")+".")
		})
		if len(inEntry) > 0 {
			blamed = inEntry
		}
		blocking = append(blocking, blamed...)
	}
	return blocking
}

// dotted turns env[0].value into env.0.value.
func dotted(field string) string { return strings.NewReplacer("[", ".", "]", "").Replace(field) }

const forbidden = metav1.CauseType(field.ErrorTypeForbidden)

var listIndex = regexp.MustCompile(`\[\d+\]`)

// blames reports whether a complaint is about an extra field. It disregards indexes.
func blames(cause metav1.StatusCause, extra managed.Extra, object *unstructured.Unstructured) bool {
	body := kube.Of(object)
	var names []string
	for _, element := range extra.Path {
		if element.FieldName != nil {
			names = append(names, *element.FieldName)
		}
	}
	name, parent := names[len(names)-1], strings.Join(names[:len(names)-1], ".")
	blamed := listIndex.ReplaceAllString(cause.Field, "")
	if extra.Path[len(extra.Path)-1].FieldName == nil {
		// A port whose number was edited is a second entry with the same name.
		entry, _ := extra.Value.(map[string]any)
		isTwin := func(other kube.Fields) bool { return other.Text("name") == kube.Fields(entry).Text("name") }
		return blamed == parent+"."+name+".name" && slices.ContainsFunc(body.Maps(extra.Within...), isTwin)
	}
	// A value that is merely out of range, as a request above the new limit is, excludes nothing.
	isRefusal := cause.Type == forbidden || cause.Type == metav1.CauseTypeFieldValueInvalid && cluster.Says(cause.Message, cluster.Exclusive)
	if !isRefusal || saysImmutable(cause.Message) {
		return false
	}
	isWanted := body.Value(strings.Split(dotted(cause.Field), ".")...) != nil
	if blamed == parent+"."+name && (!isWanted || cluster.Says(cause.Message, cluster.Exclusive)) {
		return true
	}
	isNear := blamed == parent || blamed[:max(strings.LastIndex(blamed, "."), 0)] == parent
	if !isNear || !cluster.Says(cause.Message, cluster.Exclusive) {
		return false
	}
	if regexp.MustCompile(`\b` + regexp.QuoteMeta(name) + `\b`).MatchString(reasonIn(cause.Message)) {
		return true
	}
	// The sources of a volume and the handlers of a probe are mappings, and the complaint names only one of them.
	_, isMapping := extra.Value.(map[string]any)
	return isMapping && blamed != parent && cause.Type == forbidden && !kube.IsCustom(kube.KindOf(object))
}

// claim makes the fields settle's alone, so that its next apply removes them. A dry run only says whose they are.
func (w *Writer) claim(ctx context.Context, job *Job, extras []managed.Extra) error {
	owners := managed.Of(job.Live)
	claimed := &fieldpath.Set{}
	conflicts := map[string][]string{}
	for _, extra := range extras {
		claimed.Insert(extra.Path)
		for _, manager := range owners.Owners(extra.Path) {
			conflicts[manager] = append(conflicts[manager], managed.NameOf(extra.Path))
		}
	}
	if err := w.resolveConflicts(*job, conflicts); err != nil || job.DryRun {
		return err
	}
	return w.editManagers(ctx, job, func(f *managed.Fields) { f.Claim(claimed) })
}

// previewRemoval shows the removal of fields and the apply in one patch, as a dry run cannot build on an earlier one.
func (w *Writer) previewRemoval(ctx context.Context, job Job, body *unstructured.Unstructured, blocking []managed.Extra) (*unstructured.Unstructured, error) {
	patch := kube.Fields(withoutNulls(body.Object, func(string) bool { return true }))
	kind := types.StrategicMergePatchType
	if kube.IsCustom(kube.KindOf(body)) {
		kind = types.MergePatchType
	}
	owners := w.Managers(job.Item, job.Live)
	dropped := slices.DeleteFunc(owners.Extras(patch), func(extra managed.Extra) bool {
		return !slices.Equal(owners.Owners(extra.Path), []string{cluster.FieldManager})
	})
	for _, extra := range slices.Concat(blocking, dropped) {
		last := extra.Path[len(extra.Path)-1]
		if last.FieldName != nil {
			patch.Map(extra.Within...)[*last.FieldName] = nil
		} else if kind == types.StrategicMergePatchType { // A merge patch replaces the whole list.
			removal := map[string]any{"$patch": "delete"}
			for _, key := range *last.Key {
				removal[key.Name] = key.Value.Unstructured()
			}
			patch.Set(extra.Within, append(patch.List(extra.Within...), removal))
		}
	}
	data, err := json.Marshal(patch)
	if err != nil {
		return nil, err
	}
	return w.do(ctx, job, job.At.Patch(kind, cluster.FieldManager, data))
}
