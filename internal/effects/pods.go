package effects

import (
	"cmp"
	"reflect"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/internal/change"
	"github.com/settle/settle/internal/kube"
	"github.com/settle/settle/internal/policy"
	"github.com/settle/settle/report"
)

func runsOnce(object *unstructured.Unstructured) bool {
	kind := kube.KindOf(object)
	restart := kube.Of(object).Text("spec", "restartPolicy")
	return kind == kube.Job || kind == kube.Pod && (restart == "Never" || restart == "OnFailure")
}

// podCount returns how many pods a workload is meant to have. Unlike the number that happen to be up, that is the same in two diffs.
func podCount(workload *unstructured.Unstructured) (int, bool) {
	count, known := change.Replicas(workload)
	if !known {
		count, known = kube.Of(workload).Int("status", "desiredNumberScheduled")
	}
	return int(count), known
}

// updatedPods returns how many of a workload's pods have its present template. Without a status, all are taken to.
func updatedPods(workload *unstructured.Unstructured, all int) int {
	status := kube.Of(workload).Map("status")
	if !status.Has("observedGeneration") {
		return all
	}
	replicas, _ := status.Int("updatedReplicas")
	scheduled, _ := status.Int("updatedNumberScheduled")
	return int(replicas + scheduled)
}

// keepsPods reports whether a workload's pods outlast its deletion or replacement.
func keepsPods(e Edit) bool {
	propagation := policy.OfLive(cmp.Or(e.After, e.Before)).Propagation
	if propagation == "" && e.Action == report.Replaced && e.Ref.GroupKind() == kube.StatefulSet {
		return !e.differs("spec", "selector")
	}
	return propagation == metav1.DeletePropagationOrphan
}

func (e Edit) differs(path ...string) bool {
	return !reflect.DeepEqual(kube.Of(e.Before).Value(path...), kube.Of(e.After).Value(path...))
}

func scaling(e Edit) []report.Consequence {
	if e.Before == nil || e.After == nil {
		return nil
	}
	if least, most, isAutoscaler := change.ScaleRange(e.After); isAutoscaler {
		oldLeast, oldMost, _ := change.ScaleRange(e.Before)
		if least == oldLeast && most == oldMost {
			return nil
		}
		target := change.ScaledBy(e.After)
		return one(report.Scales, "keeps %s %s at %d to %d replicas, instead of %d to %d", target.Kind, target.Name, least, most, oldLeast, oldMost)
	}
	from, hadCount := change.Replicas(e.Before)
	to, hasCount := change.Replicas(e.After)
	switch {
	case !hadCount || !hasCount || from == to:
		return nil
	case to == 1:
		return one(report.Scales, "scales from %d to 1 replica", from)
	}
	return one(report.Scales, "scales from %d to %d replicas", from, to)
}
