package status

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// replicatorView is a ReplicaSet or a ReplicationController, which differ in the form of their selector.
type replicatorView[Selector any] struct {
	Spec struct {
		Replicas *int         `json:"replicas"`
		Selector Selector     `json:"selector"`
		Template templateView `json:"template"`
	} `json:"spec"`
	Status replicaStatus `json:"status"`
}

func judgeReplicaSet(s Subject, set *replicatorView[*metav1.LabelSelector]) Verdict {
	return set.judge(s, set.Spec.Selector)
}

func judgeReplicationController(s Subject, controller *replicatorView[map[string]string]) Verdict {
	return controller.judge(s, &metav1.LabelSelector{MatchLabels: controller.Spec.Selector})
}

// judge counts every pod as current, as these kinds do not replace their pods when the template changes.
func (set *replicatorView[Selector]) judge(s Subject, selector *metav1.LabelSelector) Verdict {
	status := set.Status
	if controllerLags(s, status.ObservedGeneration) {
		return awaitingController()
	}
	r := rollout{
		want: replicasOrOne(set.Spec.Replicas), updated: status.Replicas,
		ready: status.ReadyReplicas, available: status.AvailableReplicas, probed: set.Spec.Template.probed(),
	}
	if r.proven() {
		return r.done()
	}
	pods := ownPods(s, selector).split(s, everyPod)
	verdict := r.judge(diagnose(s), pods)
	if failure := status.Conditions.get("ReplicaFailure"); failure.holds() && r.updated < r.want {
		return verdict.troubledBy(refusalTrouble(s, failure.Message, pods.roomComing()))
	}
	return verdict
}
