package status

import "testing"

func TestChangedObjectIsNotJudgedByItsOldStatus(t *testing.T) {
	for _, c := range []struct{ name, written, now, want string }{
		{"old success", "status: {phase: Ready}", "status: {phase: Ready}", "progressing assumed"},
		{"new success", "status: {phase: Ready}", "status: {phase: Ready, version: 2}", "ready"},
		{"generation named", "status: {phase: Ready, observedGeneration: 2}", "status: {phase: Ready, observedGeneration: 2}", "ready"},
		{"unready is never assumed ready", "status: {phase: Pending}", "status: {phase: Pending}", "progressing"},
		{"old failure", "kind: TestRun, status: {phase: Failed, endTime: x}", "kind: TestRun, status: {phase: Failed, endTime: x}", "progressing suspect"},
		{"new failure", "kind: TestRun, status: {phase: Failed, endTime: x}", "kind: TestRun, status: {phase: Failed, endTime: z}", "failed certain final"},
		{"error of the last generation", "status: {phase: Failed, observedGeneration: 1}", "status: {phase: Failed, observedGeneration: 1}", "progressing"},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := Subject{Object: customResource(t, c.now), Written: customResource(t, c.written), Before: customResource(t, ""), Now: liveClock}
			expectGist(t, Convention(s), c.want, "")
		})
	}
}

func TestCustomResourcePauseMustBeWanted(t *testing.T) {
	for _, c := range []struct{ object, manifest, want string }{
		{"spec: {suspend: true}, status: {observedGeneration: 1}", "spec: {suspend: true}", "suspended"},
		{"spec: {suspend: true}", "spec: {}", "progressing suspect"},
		{"spec: {paused: true}", "spec: {paused: false}", "progressing suspect"},
		{"metadata: {annotations: {crossplane.io/paused: 'true'}}", "metadata: {annotations: {crossplane.io/paused: 'true'}}", "suspended"},
		{"metadata: {annotations: {cluster.x-k8s.io/paused: ''}}", "spec: {}", "progressing suspect"},
		{"status: {phase: Paused}", "spec: {lifecycle: {desiredPhase: Paused}}", "suspended"},
		{"status: {phase: Stopped}", "spec: {replicas: 0}", "suspended"},
		{"status: {phase: Paused}", "spec: {pause: false}", "progressing suspect"},
	} {
		t.Run(c.object+" from "+c.manifest, func(t *testing.T) {
			s := Subject{Object: customResource(t, c.object), Manifest: customResource(t, c.manifest)}
			v := Convention(s)
			expectGist(t, v, c.want, "")
			if v.State != Suspended && v.Troubles[0].Cause != Paused {
				t.Errorf("cause is %s", v.Troubles[0].Cause)
			}
			s.Manifest = nil
			expectGist(t, Convention(s), "suspended", "")
		})
	}
}
