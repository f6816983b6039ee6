package switching_test

import (
	"fmt"
	"testing"

	"github.com/settle/settle/e2e/internal/scenario"
	"github.com/settle/settle/report"
)

func TestWhatAChangeDoes(t *testing.T) {
	t.Parallel()
	// Each says what becomes of a change to an ordinary object, and to an immutable one.
	for _, c := range []struct {
		marks              []string
		mutable, immutable report.Action
	}{
		{[]string{"settle.dev/create-only: true"}, report.Skipped, report.Skipped},
		{[]string{"client.lifecycle.config.k8s.io/mutation: ignore"}, report.Skipped, report.Skipped},
		{[]string{kapp + "update-strategy: skip"}, report.Skipped, report.Skipped},
		{[]string{flux + "ssa: IfNotPresent"}, report.Skipped, report.Skipped},
		{[]string{"settle.dev/replace: on-immutable"}, report.Configured, report.Replaced},
		{[]string{kapp + "update-strategy: fallback-on-replace"}, report.Configured, report.Replaced},
		{[]string{flux + "force: enabled"}, report.Configured, report.Replaced},
		{[]string{argo + "sync-options: Force=true"}, report.Configured, report.Replaced},
		{[]string{"settle.dev/replace: always"}, report.Replaced, report.Replaced},
		{[]string{kapp + "update-strategy: always-replace"}, report.Replaced, report.Replaced},
		{[]string{argo + "sync-options: Force=true,Replace=true"}, report.Replaced, report.Replaced},
		{[]string{kapp + "update-strategy: always-replace", "settle.dev/replace: on-immutable"}, report.Configured, report.Replaced},
		{[]string{flux + "ssa: IfNotPresent", "settle.dev/create-only: false", flux + "force: enabled"}, report.Configured, report.Replaced},
	} {
		t.Run(fmt.Sprint(c.marks), func(t *testing.T) {
			s := scenario.New(t)
			apply := func(value string) *scenario.Run {
				return s.Apply(marked(scenario.ConfigMap("mutable", value), c.marks...),
					marked(scenario.Merged(scenario.ConfigMap("immutable", value), "immutable: true"), c.marks...)).Settles()
			}
			apply("1")
			uids := map[string]string{}
			actions := map[string]report.Action{"ConfigMap/mutable": c.mutable, "ConfigMap/immutable": c.immutable}
			for ref := range actions {
				uids[ref] = field(s.Get(ref), "metadata.uid")
			}
			apply("1")
			for ref, uid := range uids {
				wantField(t, s, ref, "metadata.uid", uid)
			}
			run := apply("2")
			for ref, action := range actions {
				run.Did(action, ref)
				live := s.Get(ref)
				if (field(live, "data.value") == "1") != (action == report.Skipped) || (string(live.GetUID()) != uids[ref]) != (action == report.Replaced) {
					t.Errorf("%s was not really %s: %v", ref, action, live)
				}
			}
		})
	}
}

func TestArgoForceAndReplaceRunsAJobAgain(t *testing.T) {
	s := scenario.New(t)
	job := marked(scenario.Job("again", "1"), argo+"sync-options: Force=true,Replace=true")
	s.Apply(job).Settles()
	s.Apply(job).Settles().Did(report.Replaced, "Job/again")
}

func TestReplaceUnready(t *testing.T) {
	s := scenario.New(t)
	job := marked(scenario.Job("retried", "fail"), pulumi+"replaceUnready: true")
	s.Apply(job).Ends(report.Failed)
	s.Apply(job).Ends(report.Failed).Did(report.Replaced, "Job/retried")
}

func TestNonceForcesAWrite(t *testing.T) {
	s := scenario.New(t)
	input := marked(scenario.ConfigMap("fresh", "1"), kapp+"nonce")
	s.Apply(input).Settles()
	first := s.Get("ConfigMap/fresh").GetAnnotations()[kapp+"nonce"]
	s.Apply(input).Settles().Did(report.Configured, "ConfigMap/fresh")
	if second := s.Get("ConfigMap/fresh").GetAnnotations()[kapp+"nonce"]; first == "" || second == first {
		t.Fatalf("the nonces are %q and %q", first, second)
	}
}

func TestLocalObjectsAreNotApplied(t *testing.T) {
	s := scenario.New(t)
	const local = "config.kubernetes.io/local-config: "
	s.Apply(marked(scenario.ConfigMap("local", "1"), local+"true"), marked(scenario.ConfigMap("sent", "1"), local+"false"),
		marked("{apiVersion: kpt.dev/v1, kind: Kptfile, metadata: {name: package}}", local+"true"), inventoryTemplate).Settles()
	wantPresent(t, s, "ConfigMap/sent")
	wantAbsent(t, s, "ConfigMap/local", "ConfigMap/inventory")
}

func mutated(document, source, from, token string) string {
	return marked(document, fmt.Sprintf(`config.kubernetes.io/apply-time-mutation: [{sourceRef: %s, sourcePath: %q, targetPath: $.data.value, token: %q}]`, source, from, token))
}

func TestApplyTimeMutation(t *testing.T) {
	s := scenario.New(t)
	s.Create(scenario.ConfigMap("outside", "1"))
	input := []string{
		mutated(scenario.ConfigMap("url", "http://${ip}/"), "{kind: Service, name: web}", "$.spec.clusterIP", "${ip}"),
		mutated(scenario.ConfigMap("copy", "none"), "{kind: ConfigMap, name: outside}", "$.data.value", ""),
		scenario.Service("web"),
	}
	s.Apply(input...).Settles()
	wantField(t, s, "ConfigMap/url", "data.value", "http://"+field(s.Get("Service/web"), "spec.clusterIP")+"/")
	wantField(t, s, "ConfigMap/copy", "data.value", "1")

	s.Patch("ConfigMap/outside", `data: {value: "2"}`)
	s.Apply(input...).Settles().Did(report.Unchanged, "ConfigMap/url")
	wantField(t, s, "ConfigMap/copy", "data.value", "2")
}

func TestMutationFromAClusterScopedCustomResource(t *testing.T) {
	s := scenario.New(t)
	s.Create(scenario.Merged(s.CRD("Region", false), "spec: {scope: Cluster}"))
	s.Create(scenario.Merged(s.Custom("Region", "home"), "spec: {zone: north}"))
	s.Apply(mutated(scenario.ConfigMap("zone", "none"), "{group: "+s.Group()+", kind: Region, name: home}", "$.spec.zone", "")).Settles()
	wantField(t, s, "ConfigMap/zone", "data.value", "north")
}

// consumer is a Deployment that takes its environment from the ConfigMap "settings".
func consumer(name, tag string) string {
	return scenario.Merged(scenario.Deployment(name, tag), fmt.Sprintf(
		`spec: {template: {spec: {containers: [{name: main, image: "example/app:%s", envFrom: [{configMapRef: {name: settings}}]}]}}}`, tag))
}

func TestVersioned(t *testing.T) {
	s := scenario.New(t)
	for _, value := range []string{"a", "a", "b", "c"} {
		s.Apply(marked(scenario.ConfigMap("settings", value), kapp+"versioned", kapp+"num-versions: 2", kapp+"versioned-keep-original"), consumer("web", "1")).Settles()
	}
	wantAbsent(t, s, "ConfigMap/settings-ver-1", "ConfigMap/settings-ver-4")
	wantField(t, s, "ConfigMap/settings-ver-2", "data.value", "b")
	wantField(t, s, "ConfigMap/settings-ver-3", "data.value", "c")
	wantField(t, s, "ConfigMap/settings", "data.value", "c")
	wantMention(t, field(s.Get("Deployment/web"), "spec.template"), "name:settings-ver-3")
	s.DeleteApp().Settles()
	wantAbsent(t, s, "ConfigMap/settings-ver-2", "ConfigMap/settings-ver-3", "ConfigMap/settings")
}

func TestVersionedReferencesThatAreStated(t *testing.T) {
	s := scenario.New(t)
	s.Apply(marked(scenario.ConfigMap("settings", "a"), kapp+"versioned"), s.CRD("Widget", false),
		scenario.Merged(s.Custom("Widget", "ruled"), "spec: {from: {name: settings}}"),
		marked(scenario.ConfigMap("explicit", "1"), kapp+"versioned-explicit-ref: {apiVersion: v1, kind: ConfigMap, name: settings, namespace: "+s.Namespace+"}"),
		kappConfig(`templateRules: [{resourceMatchers: [{apiVersionKindMatcher: {apiVersion: v1, kind: ConfigMap}}],
  affectedResources: {objectReferences: [{path: [spec, from], resourceMatchers: [{customResourceMatcher: {}}]}]}}]`)).Settles()
	wantField(t, s, "Widget."+s.Group()+"/ruled", "spec.from.name", "settings-ver-1")
	wantMention(t, field(s.Get("ConfigMap/explicit"), "metadata.annotations"), "settings-ver-1")
}
