package status

import (
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// unlessDying completes a Ready verdict. A container with no readiness probe is ready up to the
// moment that its liveness probe has it killed, so the verdict is held while that probe fails.
func (d *diagnosis) unlessDying(ready Verdict, pods ...*corev1.Pod) Verdict {
	for _, pod := range pods {
		for c := range containersOf(pod) {
			left := d.livenessDoubt(c)
			if left <= 0 {
				continue
			}
			detail, _ := d.probeFailure(c, "liveness", c.status.State.Running.StartedAt.Time)
			return Verdict{State: Progressing, Progress: ready.Progress, Recheck: left}.troubledBy(Trouble{
				Class: Passing, Cause: ProbeFailing, Pod: pod.Name, Pods: 1, Container: c.spec.Name,
				Message: withDetail(fmt.Sprintf("%s is failing its liveness probe", c), detail),
			})
		}
	}
	ready.Unproven = unprovenStarts(pods...)
	return ready
}

// livenessDoubt is how much longer a failed probe casts doubt. A probe that passes leaves no event,
// so the doubt ends when the next failure, or the container's end, is overdue.
func (d *diagnosis) livenessDoubt(c podContainer) time.Duration {
	probe, running := c.spec.LivenessProbe, c.status.State.Running
	if probe == nil || running == nil || c.spec.ReadinessProbe != nil || d.subject.isSaved() {
		return 0
	}
	event := latestEvent(d.warnings.about(c.pod.UID), func(event *corev1.Event) bool {
		return event.Reason == "Unhealthy" && c.isSubjectOf(event) && strings.HasPrefix(event.Message, "Liveness probe")
	})
	if event == nil || lastSeen(event).Before(running.StartedAt.Time) {
		return 0
	}
	seconds := int64(probe.PeriodSeconds + probe.TimeoutSeconds)
	if toStop := c.pod.Spec.TerminationGracePeriodSeconds; toStop != nil && event.Count >= probe.FailureThreshold {
		seconds += *toStop
	}
	return lastSeen(event).Add(time.Duration(seconds)*time.Second + clockSlack).Sub(d.subject.Now)
}
