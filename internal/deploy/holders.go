package deploy

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/settle/settle/internal/policy"
	"github.com/settle/settle/internal/record"
	"github.com/settle/settle/manifest"
	"github.com/settle/settle/report"
)

// spareHolders keeps each Namespace, CRD and claim whose deletion would take something that stays.
func (ch *change) spareHolders(r *removal, leaving []manifest.Ref) {
	if !slices.ContainsFunc(r.doomed, func(item policy.Item) bool { return policy.HoldsData(item.Ref().GroupKind()) }) {
		return
	}
	staying := maps.Clone(ch.wanted)
	for _, ref := range ch.holdings() {
		staying[ref] = true
	}
	for _, ref := range leaving {
		delete(staying, ref)
	}
	for _, kept := range r.kept {
		staying[kept.ref] = true
	}
	for _, ref := range slices.Concat(r.unknown, r.foreign) {
		staying[ref] = true
	}
	for _, former := range ch.record.LetGo {
		staying[former.Ref] = true
	}
	// Claims go first, since one that is kept keeps its Namespace.
	for _, kind := range []schema.GroupKind{{Kind: "PersistentVolumeClaim"}, policy.CRD, policy.Namespace} {
		stayers := slices.SortedFunc(maps.Keys(staying), manifest.Ref.Compare)
		r.doomed = slices.DeleteFunc(r.doomed, func(item policy.Item) bool {
			if item.Ref().GroupKind() != kind {
				return false
			}
			reason := ch.whyNeeded(item, stayers, r.occasion)
			if reason != "" {
				r.kept, staying[item.Ref()] = append(r.kept, keptObject{ref: item.Ref(), reason: reason}), true
			}
			return reason != ""
		})
	}
}

// spareSharedNamespaces keeps a Namespace in which another app has its record.
func (ch *change) spareSharedNamespaces(ctx context.Context, r *removal) {
	r.doomed = slices.DeleteFunc(r.doomed, func(item policy.Item) bool {
		if item.Ref().GroupKind() != policy.Namespace {
			return false
		}
		apps, _ := record.List(ctx, ch.session, item.GetName()) // whoever may not list them could not know either
		i := slices.IndexFunc(apps, func(app report.App) bool { return app.Name != ch.App.Name || app.Namespace != ch.App.Namespace })
		if i >= 0 {
			r.kept = append(r.kept, keptObject{ref: item.Ref(), reason: fmt.Sprintf("it holds app %q", apps[i].Name)})
		}
		return i >= 0
	})
}

func (ch *change) whyNeeded(holder policy.Item, staying []manifest.Ref, why occasion) string {
	ref := holder.Ref()
	if ref == namespaceRef(ch.App.Namespace) && why == pruning {
		return "it holds the app's record"
	}
	group, _, _ := unstructured.NestedString(holder.Object.Object, "spec", "group")
	kind, _, _ := unstructured.NestedString(holder.Object.Object, "spec", "names", "kind")
	for _, other := range staying {
		switch ref.GroupKind() {
		case policy.Namespace:
			if other.Namespace == ref.Name {
				return "it holds " + other.String()
			}
		case policy.CRD:
			if other.Group == group && other.Kind == kind {
				return "it defines " + other.String()
			}
		default:
			if other.Namespace == ref.Namespace && mounts(ch.described(other), ref.Name) {
				return other.String() + " uses it"
			}
		}
	}
	return ""
}

// described returns an object as the input has it, or else as the cluster does.
func (ch *change) described(ref manifest.Ref) map[string]any {
	if ch.manifests == nil {
		ch.manifests = map[manifest.Ref]*unstructured.Unstructured{}
		for _, node := range ch.graph.Nodes {
			if writes(node) {
				ch.manifests[node.Ref] = node.Item.Unstructured
			}
		}
	}
	if object := cmp.Or(ch.manifests[ref], ch.survey.Object(ref)); object != nil {
		return object.Object
	}
	return nil
}

// mounts looks for the claim at any depth, so that it finds pod templates in custom resources too.
func mounts(value any, claim string) bool {
	switch value := value.(type) {
	case map[string]any:
		if value["claimName"] == claim {
			return true
		}
		for _, field := range value {
			if mounts(field, claim) {
				return true
			}
		}
	case []any:
		return slices.ContainsFunc(value, func(item any) bool { return mounts(item, claim) })
	}
	return false
}
