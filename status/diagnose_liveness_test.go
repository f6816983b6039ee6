package status_test

import (
	"strings"
	"testing"
	"time"

	"github.com/settle/settle/status"
)

func TestFailingLivenessHoldsAnUnprobedContainer(t *testing.T) {
	pod := aPod("a", podServing, `spec: {terminationGracePeriodSeconds: 300, containers: [{name: main, livenessProbe: {periodSeconds: 10, failureThreshold: 3}}]}`)
	for name, c := range map[string]struct {
		event string
		later time.Duration
		want  status.State
	}{
		"just failed":          {"count: 1", 0, status.Progressing},
		"has passed since":     {"count: 1", time.Minute, status.Ready},
		"being stopped":        {"count: 3", time.Minute, status.Progressing},
		"failed in a past run": {`lastTimestamp: "` + longAgo + `"`, 0, status.Ready},
	} {
		verdict, _ := scene{
			object: pod, related: objectList{aWarning("a", "Unhealthy", "Liveness probe failed: refused", c.event)},
			adjust: func(s *status.Subject) { s.Now = s.Now.Add(c.later) },
		}.judge(status.Verdict{})
		if held := c.want == status.Progressing; verdict.State != c.want || held && (verdict.Recheck <= 0 || !strings.Contains(verdict.Message, "liveness probe: refused")) {
			t.Errorf("%s: %+v", name, verdict)
		}
	}
}

func TestFailedPostStartHookIsNamed(t *testing.T) {
	checkScenes(t, []scene{withPods("hook", `progressing suspect CrashLoop: container "main" keeps being killed because its postStart hook failed`,
		aPod("a", `spec: {containers: [{name: main, lifecycle: {postStart: {}}}]}`, backingOff(2, "exitCode: 143")), aWarning("a", "FailedPostStartHook", "PostStartHook failed"))})
}
