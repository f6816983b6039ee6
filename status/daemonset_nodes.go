package status

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
)

// onOriginalNodes narrows a rollout to the nodes that were there at the start and still are, so that
// an autoscaler cannot keep it unfinished. It goes by the pods, as few users may read Nodes.
//
// A node without a pod may be gone, or between its old pod and its new one. So nodes are counted
// only at moments when the status and the pods agree that every node has its pod.
func (set *daemonSetView) onOriginalNodes(s Subject, r rollout, pods podSet, isCurrent func(*corev1.Pod) bool, memory *rolloutMemory) (rollout, podSet) {
	isLate := func(pod *corev1.Pod) bool { return !memory.nodes.Has(daemonNode(pod)) }
	if len(memory.nodes) == set.Status.Desired && !slices.ContainsFunc(pods.all, isLate) {
		return r, pods
	}
	only := func(nodes sets.Set[string]) podSet {
		kept := slices.DeleteFunc(slices.Clone(pods.all), func(pod *corev1.Pod) bool { return !nodes.Has(daemonNode(pod)) })
		return podSet{availability: Known, all: kept}.split(s, isCurrent)
	}
	covered := nodesOf(pods.all)
	if len(covered) > set.Status.Desired+set.Status.Misscheduled {
		// The pods of a deleted node outlive it by a minute or so.
		if nodes, availability := Related[metav1.PartialObjectMetadata](s, Query{Kind: corev1.SchemeGroupVersion.WithKind("Node"), MetadataOnly: true, Optional: true}); availability == Known {
			present := sets.New[string]()
			for _, node := range nodes {
				present.Insert(node.Name)
			}
			covered = covered.Intersection(present)
			pods = only(covered)
		}
	}
	updated := nodesOf(pods.current).Difference(nodesOf(pods.old))
	agreed := len(covered) == set.Status.Desired && set.Status.Scheduled == set.Status.Desired && len(updated) == set.Status.Updated
	if agreed && memory.nodes == nil {
		memory.nodes = covered
	}
	remaining := covered.Intersection(memory.nodes)
	if r.complete() || len(remaining) == 0 || len(remaining) == len(covered) {
		return r, pods
	}
	pods = only(remaining)
	if !agreed {
		return r, pods
	}
	r.want, r.updated = len(remaining), len(updated.Intersection(remaining))
	r.outdated, r.ready = r.want-r.updated, min(countReady(pods.current)+countReady(pods.old), r.want)
	r.available = min(r.available, set.countAvailable(s.Now, pods.current))
	return r, pods
}

func (set *daemonSetView) countAvailable(now time.Time, pods []*corev1.Pod) int {
	minimum := time.Duration(set.Spec.MinReadySeconds) * time.Second
	available := 0
	for _, pod := range pods {
		if podIsReady(pod) && (minimum == 0 || now.Sub(podCondition(pod, corev1.PodReady).LastTransitionTime.Time) >= minimum) {
			available++
		}
	}
	return available
}

func nodesOf(pods []*corev1.Pod) sets.Set[string] {
	nodes := make(sets.Set[string], len(pods))
	for _, pod := range pods {
		nodes.Insert(daemonNode(pod))
	}
	return nodes
}

// daemonNode returns the node that a DaemonSet's pod is for. Until it is scheduled, only its affinity says.
func daemonNode(pod *corev1.Pod) string {
	affinity := pod.Spec.Affinity
	if pod.Spec.NodeName != "" || affinity == nil || affinity.NodeAffinity == nil || affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution == nil {
		return pod.Spec.NodeName
	}
	for _, term := range affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms {
		for _, field := range term.MatchFields {
			if field.Key == metav1.ObjectNameField && len(field.Values) == 1 {
				return field.Values[0]
			}
		}
	}
	return ""
}
