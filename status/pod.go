package status

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func judgePod(s Subject, pod *corev1.Pod) Verdict {
	switch {
	case pod.Status.Phase == corev1.PodSucceeded && pod.Spec.RestartPolicy != corev1.RestartPolicyAlways:
		return Verdict{State: Ready, Reason: "Completed", Message: "completed", Final: true}
	case podHasEnded(pod), cannotSucceed(pod):
		return failedPod(s, pod)
	}
	if verdict, lags := awaitingNewImage(s, pod); lags {
		return verdict
	}
	if !mustComplete(pod) {
		if podIsReady(pod) {
			return diagnose(s).unlessDying(Verdict{State: Ready, Reason: "Running"}, pod)
		}
		return diagnose(s).explain(awaiting("PodNotReady", "waiting to be ready"), []*corev1.Pod{pod})
	}
	verdict := awaiting("Running", "waiting for it to complete")
	if !isHookPod(pod) {
		verdict.Hint = "a Pod that is not always restarted, and has no readiness probe or port, has to complete; if it is meant to keep running, give it a readiness probe, or " + skipWaitAdvice
	}
	return diagnose(s).explain(verdict, []*corev1.Pod{pod})
}

// mustComplete tells a task from a server.
func mustComplete(pod *corev1.Pod) bool {
	// KUDO's pipe pod does its work in an init container, and then idles while its files are copied.
	if _, pipe := pod.Annotations["kudo.dev/pipepod"]; pipe || restartsAlways(pod) {
		return false
	}
	if owner := metav1.GetControllerOfNoCopy(pod); isHookPod(pod) || owner != nil && owner.Kind == "Job" {
		return true
	}
	return !slices.ContainsFunc(pod.Spec.Containers, func(c corev1.Container) bool {
		injected := c.Name == "istio-proxy" || c.Name == "linkerd-proxy"
		return !injected && (c.ReadinessProbe != nil || len(c.Ports) > 0)
	})
}

func isHookPod(pod *corev1.Pod) bool {
	return pod.Annotations["helm.sh/hook"] != "" || pod.Annotations["argocd.argoproj.io/hook"] != ""
}

// cannotSucceed reports a container that failed and will not be restarted. While another runs, the pod's phase does not show it.
func cannotSucceed(pod *corev1.Pod) bool {
	if pod.Spec.RestartPolicy != corev1.RestartPolicyNever {
		return false
	}
	for c := range containersOf(pod) {
		if run := c.status.State.Terminated; run != nil && run.ExitCode != 0 && c.spec.RestartPolicy == nil {
			return true
		}
	}
	return false
}

func failedPod(s Subject, pod *corev1.Pod) Verdict {
	trouble := Trouble{Cause: PodFailed, Message: withDetail("it has stopped", pod.Status.Message), Pod: pod.Name, Pods: 1}
	if causes := diagnose(s).ofPods([]*corev1.Pod{pod}); len(causes) > 0 {
		trouble = slices.Concat(lastCrash(causes), causes)[0]
	}
	trouble.Class = Certain
	return Verdict{Final: true}.troubledBy(trouble)
}

// awaitingNewImage holds a pod whose image this run changed in place, while the container from before still runs.
func awaitingNewImage(s Subject, pod *corev1.Pod) (Verdict, bool) {
	if s.Before == nil || s.Written == nil {
		return Verdict{}, false
	}
	written, err := convert[corev1.Pod](s.Written)
	if err != nil {
		return Verdict{}, false
	}
	for c := range containersOf(pod) {
		sameRun := slices.ContainsFunc(written.Status.ContainerStatuses, func(before corev1.ContainerStatus) bool {
			return before.Name == c.spec.Name && before.ContainerID == c.status.ContainerID && before.RestartCount == c.status.RestartCount
		})
		if sameRun && !c.ranWantedImage() && c.status.State.Running != nil {
			verdict := awaiting("OldImage", fmt.Sprintf("waiting for %s to restart with image %q", c, c.spec.Image))
			verdict.Assumption = fmt.Sprintf("%s has not restarted, and reports image %q", c, c.status.Image)
			return verdict, true
		}
	}
	return Verdict{}, false
}

// ranWantedImage allows for the runtime reporting an image with its registry and tag filled in, or else by its digest.
func (c podContainer) ranWantedImage() bool {
	_, digest, _ := strings.Cut(c.spec.Image, "@")
	return strings.HasSuffix(c.status.Image, c.spec.Image) || strings.HasSuffix(c.status.Image, c.spec.Image+":latest") || strings.HasSuffix(c.status.ImageID, "@"+digest)
}
