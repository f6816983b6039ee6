package apps_test

import (
	"strings"
	"testing"

	"github.com/settle/settle/e2e/internal/scenario"
	"github.com/settle/settle/report"
)

func TestStaleVersionInManagedFields(t *testing.T) {
	s := scenario.New(t)
	crd := func(old string) string {
		const schema = "schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {size: {type: integer}}}}}}"
		return scenario.Merged(s.CRD("Widget", false), "spec: {versions: ["+strings.ReplaceAll(old, "SCHEMA", schema)+"{name: v2, served: true, storage: true, "+schema+"}]}")
	}
	widget := scenario.Merged(s.Custom("Widget", "w"), "spec: {size: 1}")
	s.Apply(crd("{name: v1, served: true, storage: false, SCHEMA}, "), widget).Settles()
	widget = scenario.Merged(widget, "{apiVersion: "+s.Group()+"/v2, spec: {size: 2}}")
	s.Apply(crd(""), widget).Settles().Did(report.Configured, "Widget/w")
	emptied := scenario.Merged(widget, "spec: {size: null}")
	equal(t, "the diff", summary(diff(t, s, crd(""), emptied)), "configured w")
	s.Apply(crd(""), emptied).Settles()
	has(t, s, "Widget."+s.Group()+"/w", "spec", "map[]")
	equal(t, "the number of members", statusOf(t, s).App.Members, 2)
}

func TestDefaultedFieldsDoNotBlockAChange(t *testing.T) {
	service, web, db := scenario.Service("web"), scenario.Deployment("web", "1"), scenario.Workload("StatefulSet", "web", "1")
	balanced := scenario.Merged(service, "spec: {type: LoadBalancer, externalTrafficPolicy: Local}")
	for name, c := range map[string]struct{ before, after, ref, path, want string }{
		"Recreate":     {web, scenario.Merged(web, "spec: {strategy: {type: Recreate}}"), "Deployment/web", "spec.strategy", "map[type:Recreate]"},
		"OnDelete":     {db, scenario.Merged(db, "spec: {updateStrategy: {type: OnDelete}}"), "StatefulSet/web", "spec.updateStrategy", "map[type:OnDelete]"},
		"ClusterIP":    {balanced, service, "Service/web", "spec.type", "ClusterIP"},
		"ExternalName": {service, scenario.Merged(service, "spec: {type: ExternalName, externalName: example.com}"), "Service/web", "spec.clusterIP", "<nil>"},
		"no affinity":  {scenario.Merged(service, "spec: {sessionAffinity: ClientIP}"), service, "Service/web", "spec.sessionAffinity", "None"},
	} {
		t.Run(name, func(t *testing.T) {
			s := scenario.New(t)
			s.Apply(c.before).Settles()
			equal(t, "the diff", summary(diff(t, s, c.after)), "configured web")
			s.Apply(c.after).Settles().Did(report.Configured, c.ref)
			has(t, s, c.ref, c.path, c.want)
		})
	}
}

func TestObjectOnItsWayOutIsMadeAgain(t *testing.T) {
	s := scenario.New(t)
	s.Apply(a).Settles()
	s.Patch("ConfigMap/a", "metadata: {finalizers: [example.com/hold]}")
	s.Delete("ConfigMap/a")
	run := s.Start(a).Says("example.com/hold")
	s.Patch("ConfigMap/a", "metadata: {finalizers: null}")
	run.Settles().Did(report.Created, "ConfigMap/a")
	present(t, s, "ConfigMap/a")
}

func TestRenamedSecretKeyGoes(t *testing.T) {
	s := scenario.New(t)
	s.Apply(scenario.Secret("s", "one")).Settles()
	s.Apply(scenario.Merged(scenario.Secret("s", ""), "stringData: {value: null, other: two}")).Settles()
	has(t, s, "Secret/s", "data", "map[other:dHdv]")
}

func TestCreateOnly(t *testing.T) {
	s := scenario.New(t)
	once := func(name, value string) string {
		return scenario.Annotated(scenario.ConfigMap(name, value), "settle.dev/create-only", "true")
	}
	s.Create(scenario.ConfigMap("theirs", "0"))
	s.Apply(once("ours", "1"), once("theirs", "1")).Settles()
	s.Apply(once("ours", "2"), once("theirs", "2")).Settles().Did(report.Skipped, "ConfigMap/ours")
	has(t, s, "ConfigMap/ours", "data.value", "1")
	s.Apply(a).Settles()
	absent(t, s, "ConfigMap/ours")
	has(t, s, "ConfigMap/theirs", "data.value", "0")
}

func TestGeneratedNamesAreRecorded(t *testing.T) {
	s := scenario.New(t)
	job := scenario.Merged(scenario.Job("x", "1"), "metadata: {name: null, generateName: migrate-}")
	s.Apply(job).Settles()
	first := s.List("Job")[0].GetName()
	s.Apply(job).Settles()
	absent(t, s, "Job/"+first)
	equal(t, "the number of Jobs", len(s.List("Job")), 1)
	s.DeleteApp().Settles()
	equal(t, "the number of Jobs", len(s.List("Job")), 0)
}

func TestPreflightRefusesBeforeAnyWrite(t *testing.T) {
	s, proxy := proxied(scenario.New(t))
	s.Options.Preflight = true
	s.Apply(a, scenario.Merged(scenario.Service("web"), "spec: {ports: [{port: 70000}]}")).Ends(report.Refused, "spec.ports[0].port")
	wroteNothing(t, proxy)
	namespace := s.Namespace + "-x"
	s.Apply(scenario.Namespace(namespace), in(namespace, a), s.CRD("Widget", false), s.Custom("Widget", "w")).Settles()
}
