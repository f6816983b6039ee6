package write

import (
	"context"
	"maps"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/settle/settle/internal/cluster"
	"github.com/settle/settle/internal/policy"
	"github.com/settle/settle/manifest"
)

var (
	autoscalerResource = cluster.Resource{
		GroupVersionKind: schema.GroupVersionKind{Group: "autoscaling", Version: "v2", Kind: "HorizontalPodAutoscaler"},
		Plural:           "horizontalpodautoscalers", Namespaced: true,
	}
	scaledObjectKind = schema.GroupKind{Group: "keda.sh", Kind: "ScaledObject"}
)

// scaleTarget leaves the group out, as old autoscalers name groups that no longer exist.
type scaleTarget struct{ kind, namespace, name string }

func targetOf(workload *unstructured.Unstructured) scaleTarget {
	return scaleTarget{workload.GetKind(), workload.GetNamespace(), workload.GetName()}
}

func scaledBy(autoscaler *unstructured.Unstructured) scaleTarget {
	target, _, _ := unstructured.NestedStringMap(autoscaler.Object, "spec", "scaleTargetRef")
	if target["kind"] == "" {
		return scaleTarget{"Deployment", autoscaler.GetNamespace(), target["name"]}
	}
	return scaleTarget{target["kind"], autoscaler.GetNamespace(), target["name"]}
}

// Autoscalers knows which workloads have their replicas set by one.
type Autoscalers struct {
	inInput map[scaleTarget]bool
	// leaving reports whether this run will prune an object.
	leaving func(manifest.Ref) bool

	mu        sync.Mutex
	inCluster map[string]map[scaleTarget]bool
}

// NewAutoscalers notes those in the input. The cluster's are listed only if it comes to matter.
func NewAutoscalers(items []policy.Item, leaving func(manifest.Ref) bool) *Autoscalers {
	a := &Autoscalers{inInput: map[scaleTarget]bool{}, leaving: leaving, inCluster: map[string]map[scaleTarget]bool{}}
	for _, item := range items {
		if kind := item.GroupVersionKind().GroupKind(); kind == autoscalerResource.GroupKind() || kind == scaledObjectKind {
			a.inInput[scaledBy(item.Unstructured)] = true
		}
	}
	return a
}

// leavesReplicas reports whether the input alone shows that the live count is not settle's business.
func (a *Autoscalers) leavesReplicas(desired *unstructured.Unstructured) bool {
	count, set := replicas(desired)
	return !set || count > 0 && a.inInput[targetOf(desired)]
}

// mayDiffer reports a live count that is right only as long as an autoscaler outside the input exists.
func (a *Autoscalers) mayDiffer(desired, live *unstructured.Unstructured) bool {
	wanted, _ := replicas(desired)
	actual, _ := replicas(live)
	return wanted != actual && !a.leavesReplicas(desired)
}

func (a *Autoscalers) scales(ctx context.Context, session *cluster.Session, workload *unstructured.Unstructured) (bool, error) {
	target := targetOf(workload)
	if a.inInput[target] || target.namespace == "" {
		return a.inInput[target], nil
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.inCluster[target.namespace] == nil {
		list, err := session.List(ctx, cluster.Scope{Resource: autoscalerResource, Namespace: target.namespace})
		if err != nil {
			return false, err
		}
		a.inCluster[target.namespace] = map[scaleTarget]bool{}
		for _, autoscaler := range list.Items {
			if !a.leaving(manifest.RefOf(autoscaler)) {
				a.inCluster[target.namespace][scaledBy(autoscaler)] = true
			}
		}
	}
	return a.inCluster[target.namespace][target], nil
}

func replicas(object *unstructured.Unstructured) (int64, bool) {
	count, set := child(object.Object, "spec")["replicas"].(int64)
	return count, set
}

func withoutReplicas(object *unstructured.Unstructured) *unstructured.Unstructured {
	top, spec := maps.Clone(object.Object), maps.Clone(child(object.Object, "spec"))
	delete(spec, "replicas")
	top["spec"] = spec
	return &unstructured.Unstructured{Object: top}
}

// spareReplicas returns what to send so that an autoscaler's count survives. An apply resets a field
// that it drops, so settle first gives up owning it.
func (w *Writer) spareReplicas(ctx context.Context, job *Job, desired *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	actual, scalable := replicas(job.Live)
	wanted, set := replicas(desired)
	if !scalable || set && (wanted == 0 || wanted == actual && !w.Autoscalers.leavesReplicas(desired)) {
		return desired, nil
	}
	field := fieldpath.NewSet(fieldpath.MakePathOrDie("spec", "replicas"))
	m := managersOf(job.Live)
	if job.DryRun && w.foldsManagers(job.Item, job.Live) {
		foldDeployTools(m)
	}
	owned := !m.ours().fields.Intersection(field).Empty()
	// An autoscaler does nothing with a workload that a manifest has stopped.
	if !set && !owned || owned && actual == 0 {
		return desired, nil
	}
	scaled, err := w.Autoscalers.scales(ctx, w.Session, job.Live)
	if apierrors.IsForbidden(err) {
		w.Session.Lacks("list", autoscalerResource.Name(), job.At.Namespace, "replicas that a manifest drops stay as they are")
		scaled, err = !set, nil
	}
	if err != nil || !scaled {
		return desired, err
	}
	spared := withoutReplicas(desired)
	if job.DryRun && owned {
		child(spared.Object, "spec")["replicas"] = actual
	} else if owned {
		err = w.editManagers(ctx, job, func(m *managers) { m.ours().fields = m.ours().fields.Difference(field) })
	}
	return spared, err
}
