// Package verdicts_test proves that a run's verdict is true, prompt and explained.
package verdicts_test

import (
	"slices"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle"
	"github.com/settle/settle/e2e/internal/scenario"
	"github.com/settle/settle/report"
	"github.com/settle/settle/status"
)

func TestMain(m *testing.M) { scenario.Main(m) }

// patient is for tests in which the grace period must not run out.
func patient(o *settle.ApplyOptions) { o.Grace = time.Hour }

// is matches news that the named object is in a state.
func is(name string, state status.State) func(settle.Event) bool {
	return func(e settle.Event) bool {
		return e.Type == report.StatusEvent && e.Object.Name == name && e.State == state
	}
}

func troubled(cause status.Cause) func(settle.Event) bool {
	return func(e settle.Event) bool {
		return slices.ContainsFunc(e.Troubles, func(t status.Trouble) bool { return t.Cause == cause })
	}
}

func awaitThirdRestart(s *scenario.Scenario) {
	s.Eventually(func() bool {
		return slices.ContainsFunc(s.List("Pod"), func(pod unstructured.Unstructured) bool {
			containers, _, _ := unstructured.NestedSlice(pod.Object, "status", "containerStatuses")
			return len(containers) > 0 && containers[0].(map[string]any)["restartCount"].(int64) >= 3
		})
	})
}

func withPod(workload, spec string) string {
	return scenario.Merged(workload, "spec: {template: {spec: "+spec+"}}")
}

func behaving(workload, behaviour string) string {
	return scenario.Merged(workload, "spec: {template: {metadata: {annotations: {sandbox.settle.dev/pod: "+behaviour+"}}}}")
}

// gate keeps a run open until openGate.
const gate = `{apiVersion: v1, kind: Service, metadata: {name: gate, annotations: {sandbox.settle.dev/address: none}}, spec: {type: LoadBalancer, ports: [{port: 80}]}}`

func openGate(s *scenario.Scenario) {
	s.Eventually(func() bool { return s.Get("Service/gate") != nil })
	s.SetStatus("Service/gate", "loadBalancer: {ingress: [{hostname: gate.invalid}]}")
}

func statusCount(s *scenario.Scenario, ref, field string) int64 {
	count, _, _ := unstructured.NestedInt64(s.Get(ref).Object, "status", field)
	return count
}

func deletePods(s *scenario.Scenario) {
	for _, pod := range s.List("Pod") {
		s.Delete("Pod/" + pod.GetName())
	}
}
