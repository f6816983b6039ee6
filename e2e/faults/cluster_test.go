package faults_test

import (
	"fmt"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/e2e/internal/scenario"
	"github.com/settle/settle/internal/testcluster"
	"github.com/settle/settle/report"
)

// These faults would disturb other tests, so they take turns on a cluster of their own.
func TestWholeClusterFaults(t *testing.T) {
	t.Parallel()
	s := scenario.On(t, testcluster.NewPrivate(t))
	s.Options.App = ""
	nodesComeAndGo(s)
	serverRestarts(s)
	aggregatedAPIIsDown(s)
}

func nodesComeAndGo(s *scenario.Scenario) {
	// No kubelet looks after these nodes, so their pods never start.
	addNode := func(name string) {
		s.Create(fmt.Sprintf(`{apiVersion: v1, kind: Node, metadata: {name: %s, labels: {kubernetes.io/hostname: %[1]s}}}`, name))
	}
	hasPods := func(want int64) func() bool {
		return func() bool {
			count, _, _ := unstructured.NestedInt64(s.Get("DaemonSet/agent").Object, "status", "currentNumberScheduled")
			return count == want
		}
	}
	addNode("leaves")
	run := s.Start(scenario.Merged(scenario.Workload("DaemonSet", "agent", "1"), "spec: {template: {spec: {tolerations: [{operator: Exists}]}}}")).Says("3 of 4")
	addNode("joins")
	s.Eventually(hasPods(5))
	s.Delete("Node/leaves")
	run.Settles()
}

func serverRestarts(s *scenario.Scenario) {
	run := s.Start(gate).Sees(isWaiting)
	s.RestartAPIServer()
	openGate(s)
	run.Settles()
}

func aggregatedAPIIsDown(s *scenario.Scenario) {
	s.Create(`{apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: v1.down.example.com}, spec: {
  group: down.example.com, version: v1, groupPriorityMinimum: 1, versionPriority: 1, service: {namespace: default, name: absent}}}`)
	s.Eventually(func() bool {
		_, _, err := s.Client.Discovery().ServerGroupsAndResources()
		return err != nil
	})
	s.Apply(scenario.ConfigMap("a", "x")).Settles()
	s.Apply("{apiVersion: down.example.com/v1, kind: Gizmo, metadata: {name: g}}").Ends(report.Refused, "down.example.com")
}
