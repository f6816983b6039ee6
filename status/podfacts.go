package status

import (
	"fmt"
	"iter"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

func podCondition(pod *corev1.Pod, conditionType corev1.PodConditionType) corev1.PodCondition {
	for _, c := range pod.Status.Conditions {
		if c.Type == conditionType {
			return c
		}
	}
	return corev1.PodCondition{}
}

func podIsReady(pod *corev1.Pod) bool {
	return !podHasEnded(pod) && podCondition(pod, corev1.PodReady).Status == corev1.ConditionTrue
}

func podHasEnded(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
}

func countReady(pods []*corev1.Pod) int {
	ready := 0
	for _, pod := range pods {
		if podIsReady(pod) {
			ready++
		}
	}
	return ready
}

// podContainer is a container with its status.
type podContainer struct {
	pod    *corev1.Pod
	spec   *corev1.Container
	status *corev1.ContainerStatus
	init   bool
}

// containersOf yields the containers that have a status, init containers first.
func containersOf(pod *corev1.Pod) iter.Seq[podContainer] {
	return func(yield func(podContainer) bool) {
		each := func(specs []corev1.Container, statuses []corev1.ContainerStatus, init bool) bool {
			for i := range specs {
				for j := range statuses {
					if specs[i].Name == statuses[j].Name && !yield(podContainer{pod, &specs[i], &statuses[j], init}) {
						return false
					}
				}
			}
			return true
		}
		if each(pod.Spec.InitContainers, pod.Status.InitContainerStatuses, true) {
			each(pod.Spec.Containers, pod.Status.ContainerStatuses, false)
		}
	}
}

func (c podContainer) String() string {
	if c.init && !c.isSidecar() {
		return fmt.Sprintf("init container %q", c.spec.Name)
	}
	return fmt.Sprintf("container %q", c.spec.Name)
}

func (c podContainer) isSidecar() bool {
	return c.init && c.spec.RestartPolicy != nil && *c.spec.RestartPolicy == corev1.ContainerRestartPolicyAlways
}

// mayExit reports whether an exit with code 0 is the end of the container's work.
func (c podContainer) mayExit() bool {
	if c.spec.RestartPolicy != nil {
		return *c.spec.RestartPolicy != corev1.ContainerRestartPolicyAlways
	}
	return c.init || !restartsAlways(c.pod)
}

func (c podContainer) isSubjectOf(event *corev1.Event) bool {
	return strings.HasSuffix(event.InvolvedObject.FieldPath, "{"+c.spec.Name+"}")
}

func restartsAlways(pod *corev1.Pod) bool {
	return pod.Spec.RestartPolicy != corev1.RestartPolicyNever && pod.Spec.RestartPolicy != corev1.RestartPolicyOnFailure
}

// unprovenStarts lists the containers of ready pods that count as ready only because they are running.
func unprovenStarts(pods ...*corev1.Pod) []Start {
	var starts []Start
	for _, pod := range pods {
		if !podIsReady(pod) {
			continue
		}
		for c := range containersOf(pod) {
			if running := c.status.State.Running; running != nil && c.spec.ReadinessProbe == nil {
				id := fmt.Sprintf("%s/%s/%s/%d", pod.Name, pod.UID, c.spec.Name, c.status.RestartCount)
				starts = append(starts, Start{ID: id, At: running.StartedAt.Time})
			}
		}
	}
	return starts
}
