package faults_test

import (
	"fmt"
	"slices"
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
	run := s.Start(scenario.Merged(scenario.Workload("DaemonSet", "agent", "1"),
		"spec: {template: {metadata: {annotations: {sandbox.settle.dev/pod: manual}}, spec: {tolerations: [{operator: Exists}]}}}")).Says("0 of 4")
	s.Eventually(func() bool {
		pods := s.List("Pod")
		return len(pods) == 4 && !slices.ContainsFunc(pods, func(pod unstructured.Unstructured) bool { return nodeOf(pod) == "" })
	})
	// The pods on the nodes that come and go never start.
	for _, pod := range s.List("Pod") {
		if nodeOf(pod) != "leaves" {
			s.SetStatus("Pod/"+pod.GetName(), `{phase: Running, conditions: [{type: Ready, status: "True"}], containerStatuses: [{name: main, ready: true, state: {running: {}}}]}`)
		}
	}
	run.Says("3 of 4")
	addNode("joins")
	s.Eventually(hasPods(5))
	s.Delete("Node/leaves")
	run.Settles()
}

func nodeOf(pod unstructured.Unstructured) string {
	name, _, _ := unstructured.NestedString(pod.Object, "spec", "nodeName")
	return name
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
