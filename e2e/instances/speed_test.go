package instances_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/e2e/internal/controllertest"
	"github.com/settle/settle/e2e/internal/scenario"
	"github.com/settle/settle/internal/controller/api/kudo"
	"github.com/settle/settle/internal/testcluster"
)

// sixtyObjects has 20 each of ConfigMaps, Services and Deployments, and no pods.
const sixtyObjects = `apiVersion: kudo.dev/v1beta1
kind: OperatorVersion
metadata: {name: many-1.0.0}
spec:
  operator: {name: many}
  version: 1.0.0
  parameters: [{name: NOTE, default: none}]
  tasks: [{name: all, kind: Apply, spec: {resources: [all.yaml]}}]
  plans:
    deploy: {phases: [{name: main, steps: [{name: all, tasks: [all]}]}]}
  templates:
    all.yaml: |
      {{- range until 20 }}
      {{- $name := printf "%s-%d" $.Name . }}
      ---
      {apiVersion: v1, kind: ConfigMap, metadata: {name: {{ $name }} }, data: {note: "{{ $.Params.NOTE }}"}}
      ---
      {apiVersion: v1, kind: Service, metadata: {name: {{ $name }} }, spec: {clusterIP: None, ports: [{port: 80}]}}
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: {{ $name }} }, spec: {replicas: 0, selector: {matchLabels: {app: {{ $name }} }}, template: {
        metadata: {labels: {app: {{ $name }} }},
        spec: {containers: [{name: main, image: example/app}], volumes: [{name: config, configMap: {name: {{ $name }} }}]}}}}
      {{- end }}
`

// BenchmarkUntilInProgress times from just before a change is sent until a watch shows its plan of 60 objects IN_PROGRESS.
// The first install is reported apart, as it meets a controller that has not served the tenant yet.
//
//	go test ./e2e/instances -run '^$' -bench UntilInProgress -benchtime 20x
func BenchmarkUntilInProgress(b *testing.B) {
	s := &tenant{Scenario: controllertest.On(b, scenario.On(b, testcluster.New(b))), t: b}
	s.Create(sixtyObjects)
	s.start()
	s.install("probe", "absent", "").says("InvalidOperatorVersion", "")

	instances := s.Dynamic.Resource(kudo.GroupVersion.WithResource("instances")).Namespace(s.Namespace)
	changes, err := instances.Watch(b.Context(), metav1.ListOptions{FieldSelector: "metadata.name=one", ResourceVersion: "0"})
	s.check(err)
	defer changes.Stop()
	var one *instance
	measure := func(generation int64, change func()) time.Duration {
		began := time.Now()
		change()
		for event := range changes.ResultChan() {
			object := event.Object.(*unstructured.Unstructured).Object
			observed, _, _ := unstructured.NestedInt64(object, "status", "observedGeneration")
			status, _, _ := unstructured.NestedString(object, "status", "planStatus", "deploy", "status")
			if observed == generation && status == string(kudo.InProgress) {
				took := time.Since(began)
				one.completes("deploy")
				return took
			}
		}
		b.Fatal("the watch ended")
		return 0
	}

	install := measure(1, func() { one = s.install("one", "many-1.0.0", "") })
	var updates []time.Duration
	for b.Loop() {
		generation := int64(len(updates) + 2)
		updates = append(updates, measure(generation, func() { s.Patch(one.ref(), fmt.Sprintf("spec: {parameters: {NOTE: '%d'}}", generation)) }))
	}
	slices.Sort(updates)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(install.Milliseconds()), "ms-first-install")
	b.ReportMetric(float64(updates[len(updates)/2].Milliseconds()), "ms-median-update")
	b.ReportMetric(float64(slices.Max(updates).Milliseconds()), "ms-slowest-update")
}
