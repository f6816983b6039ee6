package verdicts_test

import (
	"testing"

	"github.com/settle/settle"
	"github.com/settle/settle/e2e/internal/scenario"
	"github.com/settle/settle/report"
	"github.com/settle/settle/status"
)

var workloadKinds = []string{"Deployment", "StatefulSet", "DaemonSet"}

func TestUpdateIsNotReadyByTheOldRevision(t *testing.T) {
	t.Parallel()
	for _, kind := range workloadKinds {
		t.Run(kind, func(t *testing.T) {
			s := scenario.New(t)
			s.Apply(scenario.Workload(kind, "web", "1")).Settles()
			s.Apply(scenario.Annotated(scenario.Workload(kind, "web", "1"), "note", "only this")).Settles()
			failure := s.Apply(scenario.Workload(kind, "web", "missing")).Fails(status.ImageMissing, "example/app:missing")
			if kind == "Deployment" && failure.Progress.Old != 1 {
				t.Errorf("progress is %+v, want one old pod serving", failure.Progress)
			}
		})
	}
}

func TestOnDeleteWaitsForSomeoneToDeletePods(t *testing.T) {
	t.Parallel()
	for _, kind := range []string{"StatefulSet", "DaemonSet"} {
		t.Run(kind, func(t *testing.T) {
			s := scenario.New(t)
			version := func(tag string) string {
				return scenario.Merged(scenario.Workload(kind, "web", tag), "spec: {updateStrategy: {type: OnDelete}}")
			}
			s.Apply(version("1")).Settles()
			run := s.Start(version("2")).Says(s.List("Pod")[0].GetName()).Says(`settle.dev/wait`)
			deletePods(s)
			run.Settles()
			s.Apply(scenario.Annotated(version("3"), "settle.dev/wait", "false")).Settles()
		})
	}
}

func TestPartitionKeepsOldPods(t *testing.T) {
	s := scenario.New(t)
	version := func(tag string) string {
		return scenario.Merged(scenario.Workload("StatefulSet", "db", tag), "spec: {replicas: 3, updateStrategy: {rollingUpdate: {partition: 2}}}")
	}
	s.Apply(version("1")).Settles()
	s.Apply(version("2")).Settles().Says("the partition keeps 2")
	if updated := statusCount(s, "StatefulSet/db", "updatedReplicas"); updated != 1 {
		t.Errorf("%d pods are updated", updated)
	}
}

func TestFixOverBrokenRollout(t *testing.T) {
	t.Parallel()
	for _, kind := range workloadKinds {
		t.Run(kind, func(t *testing.T) {
			s := scenario.New(t)
			s.Apply(scenario.Workload(kind, "web", "missing")).Fails(status.ImageMissing)
			if kind != "StatefulSet" {
				s.Apply(scenario.Workload(kind, "web", "slow")).Settles()
				return
			}
			s.Apply(scenario.Workload(kind, "web", "2")).Fails(status.BlockedByOldPod, "web-0")
			deletePods(s)
			s.Apply(scenario.Workload(kind, "web", "2")).Settles()
		})
	}
}

func TestOnlyTheCurrentProgressDeadlineCounts(t *testing.T) {
	s := scenario.New(t)
	s.Apply(scenario.Deployment("web", "1")).Settles()
	s.Apply(scenario.Merged(scenario.Deployment("web", "unready"), "spec: {progressDeadlineSeconds: 1}")).Ends(report.Failed, "progress deadline")
	s.Apply(scenario.Deployment("web", "1")).Settles()
}

func TestPausedByManifestOrBySomeoneElse(t *testing.T) {
	s := scenario.New(t)
	s.Apply(scenario.Merged(scenario.Deployment("own", "1"), "spec: {paused: true}"), scenario.Deployment("web", "1")).Settles().Warns("suspended")
	s.Patch("Deployment/web", "spec: {paused: true}")
	s.Apply(scenario.Deployment("web", "2")).Fails(status.Paused, "rollout resume")

	found, err := s.Settle.Status(t.Context(), settle.StatusOptions{App: scenario.App})
	if err != nil {
		t.Fatal(err)
	}
	states := map[string]status.State{}
	for _, object := range found.Objects {
		states[object.Object.Name] = object.State
	}
	if states["own"] != status.Suspended || states["web"] != status.Progressing {
		t.Errorf("status has %v", states)
	}
}

func TestSettledObjectThatRelapsesFailsTheRun(t *testing.T) {
	s := scenario.New(t)
	run := s.Start(scenario.Deployment("web", "1"), gate).Sees(is("web", status.Ready))
	s.Patch("Deployment/web", "spec: {strategy: {type: Recreate, rollingUpdate: null}, template: {metadata: {annotations: {sandbox.settle.dev/pod: missing}}}}")
	run.Fails(status.ImageMissing)
}

func TestDeletedDuringTheWait(t *testing.T) {
	s := scenario.New(t)
	run := s.Start(scenario.Deployment("web", "unready")).Sees(is("web", status.Progressing))
	s.Delete("Deployment/web")
	run.Fails(report.CauseVanished)
}

func TestRolledBackDuringTheWait(t *testing.T) {
	s := scenario.New(t)
	s.Apply(scenario.Deployment("web", "1")).Settles()
	run := s.Start(behaving(scenario.Deployment("web", "1"), "unready")).Sees(is("web", status.Progressing))
	s.Patch("Deployment/web", "spec: {template: {metadata: {annotations: null}}}")
	run.Fails(report.CauseConflict, "someone else")
}
