package apps_test

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/settle/settle/e2e/internal/scenario"
	"github.com/settle/settle/report"
)

func binding(role string) string {
	return `{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: x},
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: ` + role + `}, subjects: [{kind: ServiceAccount, name: operator}]}`
}

func database(size string) string {
	return scenario.Merged(scenario.Workload("StatefulSet", "x", "1"),
		"spec: {volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: "+size+"}}}}]}")
}

func TestImmutableFieldIsNamedAndReplacedOnRequest(t *testing.T) {
	frozen := func(document string) string { return scenario.Merged(document, "immutable: true") }
	web := scenario.Deployment("x", "1")
	for _, c := range []struct{ kind, before, after, field string }{
		{"Job", scenario.Job("x", "1"), scenario.Job("x", "2"), "spec.template"},
		{"Deployment", web, scenario.Merged(web, "spec: {selector: {matchLabels: {v: b}}, template: {metadata: {labels: {v: b}}}}"), "spec.selector"},
		{"StatefulSet", database("1Gi"), database("2Gi"), "spec.volumeClaimTemplates"},
		{"ConfigMap", frozen(scenario.ConfigMap("x", "1")), frozen(scenario.ConfigMap("x", "2")), "data"},
		{"Secret", frozen(scenario.Secret("x", "1")), frozen(scenario.Secret("x", "2")), "data"},
		{"Service", scenario.Service("x"), scenario.Merged(scenario.Service("x"), "spec: {clusterIP: None}"), "spec.clusterIP"},
		{"RoleBinding", binding("view"), binding("edit"), "roleRef"},
	} {
		t.Run(c.kind, func(t *testing.T) {
			s, ref := scenario.New(t), c.kind+"/x"
			s.Apply(c.before).Settles()
			uid := s.Get(ref).GetUID()
			s.Apply(c.after).Fails(report.CauseImmutable, c.field)
			found := diff(t, s, replaceable(c.after))
			equal(t, "the diff", summary(found), "replaced x")
			equal(t, "the diff showing a UID", strings.Contains(found.Changes[0].Unified, "+      batch.kubernetes.io/controller-uid"), false)
			has(t, s, ref, "metadata.uid", string(uid))
			s.Apply(replaceable(c.after)).Settles().Did(report.Replaced, ref)
			s.Apply(replaceable(c.after)).Settles().Did(report.Unchanged, ref)
		})
	}
}

func TestFieldFrozenByAValidationRule(t *testing.T) {
	for name, rule := range map[string]string{"with a message": ", message: size is immutable", "without": ""} {
		t.Run(name, func(t *testing.T) {
			s := scenario.New(t)
			crd := scenario.Merged(s.CRD("Widget", false), `spec: {versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {
  spec: {type: object, properties: {size: {type: integer, x-kubernetes-validations: [{rule: self == oldSelf`+rule+`}]}}}}}}}]}`)
			widget := func(size string) string { return scenario.Merged(s.Custom("Widget", "w"), "spec: {size: "+size+"}") }
			s.Apply(crd, widget("1")).Settles()
			s.Apply(crd, widget("2")).Fails(report.CauseImmutable, "spec.size")
			s.Apply(crd, replaceable(widget("2"))).Settles().Did(report.Replaced, "Widget/w")
		})
	}
}

func TestInvalidManifestNeverLeadsToADeletion(t *testing.T) {
	s := scenario.New(t)
	exposed := replaceable(scenario.Merged(scenario.Service("x"), "spec: {type: NodePort}"))
	job := replaceable(scenario.Job("x", "1"))
	s.Apply(job, exposed).Settles()
	s.Create(scenario.Merged(scenario.Service("theirs"), "spec: {type: NodePort}"))
	read := func(name string) corev1.ServiceSpec {
		service, err := s.Client.CoreV1().Services(s.Namespace).Get(t.Context(), name, metav1.GetOptions{})
		must(t, err)
		return service.Spec
	}
	ours, theirs, uid := read("x"), read("theirs"), s.Get("Job/x").GetUID()
	kubernetes := s.In("default").Get("Service/kubernetes").Object["spec"].(map[string]any)["clusterIP"].(string)
	spare := kubernetes + "1" // the lowest addresses are handed out last // the lowest addresses are handed out last
	service := func(address string, port, nodePort int32) string {
		return scenario.Merged(exposed, fmt.Sprintf("spec: {clusterIP: %s, ports: [{port: %d, nodePort: %d}]}", address, port, nodePort))
	}
	for _, input := range [][]string{
		{scenario.Merged(job, "spec: {backoffLimit: -1}"), exposed},
		{scenario.Merged(job, "spec: {template: {spec: {containers: [{name: Not_A_Name, image: app}]}}}"), exposed},
		{job, service(spare, 70000, ours.Ports[0].NodePort)},
		{job, service(spare, 80, theirs.Ports[0].NodePort)},
		{job, service(theirs.ClusterIP, 80, ours.Ports[0].NodePort)},
	} {
		s.Apply(input...).Ends(report.Failed)
		has(t, s, "Job/x", "metadata.uid", string(uid))
		has(t, s, "Service/x", "spec.clusterIP", ours.ClusterIP)
	}
	s.Apply(job, service(spare, 80, ours.Ports[0].NodePort)).Settles().Did(report.Replaced, "Service/x")
}

func TestClaimIsReplacedOnlyIfDisposable(t *testing.T) {
	s := scenario.New(t)
	s.Apply(scenario.Claim("data")).Settles()
	changed := replaceable(scenario.Merged(scenario.Claim("data"), "spec: {accessModes: [ReadWriteMany]}"))
	failure := s.Apply(changed).Fails(report.CauseImmutable, "spec.accessModes")
	has(t, s, "PersistentVolumeClaim/data", "spec.accessModes", "[ReadWriteOnce]")
	contains(t, failure.Remedy, `settle.dev/prune: "true"`)
	s.Apply(disposable(changed)).Settles().Did(report.Replaced, "PersistentVolumeClaim/data")
}

func TestPodsSurviveTheReplacementOfTheirStatefulSet(t *testing.T) {
	s := scenario.New(t)
	s.Apply(database("1Gi")).Settles()
	uid := s.Get("Pod/x-0").GetUID()
	s.Apply(replaceable(database("2Gi"))).Settles().Did(report.Replaced, "StatefulSet/x")
	has(t, s, "Pod/x-0", "metadata.uid", string(uid))
}

func TestReplaceAlwaysSparesWhatIsUnchanged(t *testing.T) {
	s := scenario.New(t)
	always := func(value string) string {
		return scenario.Annotated(scenario.ConfigMap("a", value), "settle.dev/replace", "always")
	}
	s.Apply(always("1")).Settles()
	s.Apply(always("1")).Settles().Did(report.Unchanged, "ConfigMap/a")
	s.Apply(always("2")).Settles().Did(report.Replaced, "ConfigMap/a")
}
