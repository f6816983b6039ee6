package switching_test

import (
	"testing"
	"time"

	"github.com/settle/settle"
	"github.com/settle/settle/e2e/internal/scenario"
	"github.com/settle/settle/report"
	"github.com/settle/settle/status"
)

func TestMarksThatSkipTheWait(t *testing.T) {
	t.Parallel()
	for _, mark := range []string{"settle.dev/wait: false", kapp + "disable-wait", pulumi + "skipAwait: true", argo + "ignore-healthcheck: true"} {
		t.Run(mark, func(t *testing.T) {
			s := scenario.New(t)
			s.Apply(marked(scenario.Deployment("web", "unready"), mark)).Settles()
			s.Apply(marked(scenario.Job("overruled", "fail"), mark, "settle.dev/wait: true")).Ends(report.Failed, "overruled")
		})
	}
}

func TestTimeoutOfOneObject(t *testing.T) {
	t.Parallel()
	for name, marks := range map[string][]string{
		"Pulumi":      {pulumi + "timeoutSeconds: 1"},
		"settle wins": {pulumi + "timeoutSeconds: 3600", "settle.dev/timeout: 1s"},
	} {
		t.Run(name, func(t *testing.T) {
			// The run's own limit is beyond the test binary's, so only the mark can end it.
			scenario.New(t).With(func(o *settle.ApplyOptions) { o.Timeout = time.Hour }).Apply(marked(scenario.Deployment("web", "unready"), marks...)).Ends(report.TimedOut, "web")
		})
	}
}

func TestWaitRules(t *testing.T) {
	t.Parallel()
	// By convention this would be ready, so only the stated rule can hold it back.
	const early = `{observedGeneration: 1, conditions: [{type: Ready, status: "True"}]}`
	rules := kappConfig(`waitRules: [{supportsObservedGeneration: true, resourceMatchers: [{customResourceMatcher: {}}],
  conditionMatchers: [{type: Synced, status: "True", success: true}, {type: Broken, status: "True", failure: true}]}]`)
	for name, c := range map[string]struct {
		marks          []string
		config, status string
		outcome        report.Outcome
	}{
		"condition":    {[]string{pulumi + "waitFor: condition=Synced"}, "", `conditions: [{type: Synced, status: "True"}]`, report.Settled},
		"jsonpath":     {[]string{pulumi + "waitFor: jsonpath={.status.stage}=Up"}, "", "stage: Up", report.Settled},
		"list":         {[]string{pulumi + `waitFor: ["condition=Ready", "jsonpath={.status.stage}"]`}, "", "stage: Up", report.Settled},
		"kapp success": {nil, rules, `conditions: [{type: Synced, status: "True"}]`, report.Settled},
		"kapp failure": {nil, rules, `conditions: [{type: Synced, status: "True"}, {type: Broken, status: "True"}]`, report.Failed},
		"settle wins":  {[]string{pulumi + "waitFor: condition=Ready", "settle.dev/ready-when: has(status.stage)"}, rules, "stage: Up", report.Settled},
	} {
		t.Run(name, func(t *testing.T) {
			s := scenario.New(t)
			widget, ref := marked(s.Custom("Widget", "w"), c.marks...), "Widget."+s.Group()+"/w"
			s.Create(s.CRD("Widget", true))
			s.Create(widget)
			s.SetStatus(ref, early)
			run := adopting(s).Start(widget, c.config).Sees(in(status.Progressing, "Widget/w"))
			s.SetStatus(ref, c.status)
			run.Ends(c.outcome)
		})
	}
}

func TestKappExists(t *testing.T) {
	s := scenario.New(t)
	run := s.Start(marked(scenario.ConfigMap("theirs", "ours"), kapp+"exists"), scenario.ConfigMap("other", "1"),
		marked(scenario.ConfigMap("after", "1"), "settle.dev/depends-on: ConfigMap/theirs")).Sees(in(status.Ready, "ConfigMap/other"))
	wantAbsent(t, s, "ConfigMap/theirs", "ConfigMap/after")
	s.Create(scenario.ConfigMap("theirs", "theirs"))
	run.Settles()
	s.DeleteApp().Settles()
	wantField(t, s, "ConfigMap/theirs", "data.value", "theirs")
}

func TestWhatIsNotHonouredIsNamed(t *testing.T) {
	s := scenario.New(t)
	input := marked(scenario.ConfigMap("odd", "1"),
		kapp+"create-strategy: fallback-on-update", kapp+"renew-duration: 1h", kapp+"owned-for-deletion", kapp+"deploy-logs",
		kapp+"disable-associated-resources-wait", kapp+"change-rule: upsert after deleting old", pulumi+"patchForce: true", pulumi+"patchFieldManager: me",
		argo+"sync-options: Replace=true,Validate=false,Prune=confirm", flux+"ssa: Sometimes", "werf.io/weight: 1", "krane.shopify.io/predeployed: true")
	run := s.Apply(input, kappConfig(`rebaseRules: [{path: [data], type: copy}], additionalLabels: {a: b}, ownershipLabelRules: [{}], labelScopingRules: [{}],
  diffMaskRules: [{}], preflightRules: [{}], waitRules: [{ytt: {funcContractV1: {}}}, {conditionMatchers: [{type: A, status: "True", unblockChanges: true}]}]`)).Settles()
	for _, name := range []string{
		"create-strategy", "renew-duration", "owned-for-deletion", "deploy-logs", "disable-associated-resources-wait", "upsert after deleting",
		"patchForce", "patchFieldManager", "Replace=true", "Validate=false", "Prune=confirm", "Sometimes", "werf.io/weight", "predeployed",
		"rebaseRules", "additionalLabels", "ownershipLabelRules", "labelScopingRules", "diffMaskRules", "preflightRules", "ytt", "unblockChanges",
	} {
		run.Warns(name)
	}
}
