package policy

import (
	"fmt"
	"strings"
	"testing"

	"github.com/settle/settle/status"
)

func judge(t *testing.T, item Item, state string) status.State {
	t.Helper()
	live := item.Clone()
	live.SetGeneration(2)
	live.Object["status"] = parse(t, "{kind: X, status: {"+state+"}}")[0].Object["status"]
	return item.Rule(status.Subject{Object: live.Unstructured}).State
}

func TestWaitFor(t *testing.T) {
	const both = `["condition=Up", "jsonpath={.status.phase}"]`
	for _, test := range []struct {
		expression, state string
		want              status.State
	}{
		{"condition=Up", `conditions: [{type: Up, status: "True"}]`, status.Ready},
		{"condition=Up=false", `conditions: [{type: Up, status: "True"}]`, status.Progressing},
		{"jsonpath={.status.phase}=Running", `phase: Running`, status.Ready},
		{"jsonpath={.status.phase}=Running", `phase: Pending`, status.Progressing},
		{"jsonpath={.status.phase}=Running", `phase: Running, observedGeneration: 1`, status.Progressing},
		{"jsonpath={$.status.ready-pods}=3", `ready-pods: 3`, status.Ready},
		{`jsonpath={.status.nodes[?(@.name=="a")].up}=true`, `nodes: [{name: b, up: false}, {name: a, up: true}]`, status.Ready},
		{`jsonpath={.status.nodes[?@.size > 2]}`, `nodes: [{size: 3}]`, status.Ready},
		{both, `conditions: [{type: Up, status: "True"}]`, status.Progressing},
		{both, `conditions: [{type: Up, status: "True"}], phase: x`, status.Ready},
	} {
		item := read(t, object("Widget", "n/w", fmt.Sprintf("pulumi.com/waitFor: %q", test.expression)), Env{}).Items[0]
		if got := judge(t, item, test.state); got != test.want {
			t.Errorf("%s on %s: got %s, want %s", test.expression, test.state, got, test.want)
		}
	}
}

func config(sections string) string {
	return "{apiVersion: kapp.k14s.io/v1alpha1, kind: Config, " + sections + "}\n"
}

func TestWaitRules(t *testing.T) {
	item := read(t, config(`waitRules: [
  {resourceMatchers: [{apiGroupKindMatcher: {apiGroup: example.com, kind: Widget}}], supportsObservedGeneration: true, conditionMatchers: [
    {type: Done, status: "True", success: true}, {type: Broken, status: "True", failure: true, supportsObservedGeneration: true}]},
  {resourceMatchers: [{allMatcher: {}}]}]`)+object("Widget", "n/w", ""), Env{}).Items[0]
	const done = `{type: Done, status: "True"}`
	for state, want := range map[string]status.State{
		`observedGeneration: 2`:                             status.Progressing,
		`observedGeneration: 1, conditions: [` + done + `]`: status.Progressing,
		`observedGeneration: 2, conditions: [` + done + `]`: status.Ready,
		`observedGeneration: 2, conditions: [` + done + `, {type: Broken, status: "True", observedGeneration: 2}]`: status.Failed,
		`observedGeneration: 2, conditions: [` + done + `, {type: Broken, status: "True", observedGeneration: 1}]`: status.Ready,
	} {
		if got := judge(t, item, state); got != want {
			t.Errorf("%s: got %s, want %s", state, got, want)
		}
	}
}

func TestHookPodMustFinish(t *testing.T) {
	item := read(t, object("Pod", "n/p", "helm.sh/hook: pre-install", "spec: {restartPolicy: Never}"), Env{}).Items[0]
	for state, want := range map[string]status.State{
		`phase: Running, conditions: [{type: Ready, status: "True"}]`: status.Progressing,
		`phase: Succeeded`: status.Ready,
		`phase: Failed`:    status.Failed,
	} {
		if got := judge(t, item, state); got != want {
			t.Errorf("%s: got %s, want %s", state, got, want)
		}
	}
}

func TestMatchers(t *testing.T) {
	input := object("Widget", "n/w", "a: x", "spec: {items: [{size: 1}]}") + object("Namespace", "ns", "") + object("Secret", "m/s", "")
	for matcher, want := range map[string]string{
		`allMatcher: {}`:                                                        "w ns s",
		`customResourceMatcher: {}`:                                             "w",
		`apiGroupKindMatcher: {apiGroup: "", kind: Secret}`:                     "s",
		`apiVersionKindMatcher: {apiVersion: example.com/v2, kind: Widget}`:     "",
		`kindNamespaceNameMatcher: {kind: Secret, namespace: m, name: s}`:       "s",
		`hasAnnotationMatcher: {keys: [a]}`:                                     "w",
		`hasNamespaceMatcher: {names: [m]}`:                                     "s",
		`notMatcher: {matcher: {hasNamespaceMatcher: {}}}`:                      "ns",
		`emptyFieldMatcher: {path: [spec, {regex: "^it"}, {index: 0}, size]}`:   "ns s",
		`anyMatcher: {matchers: [{customResourceMatcher: {}}]}`:                 "w",
		`andMatcher: {matchers: [{allMatcher: {}}, {hasNamespaceMatcher: {}}]}`: "w s",
	} {
		var got []string
		for _, item := range read(t, config(`changeGroupBindings: [{name: g, resourceMatchers: [{`+matcher+`}]}]`)+input, Env{}).Items {
			if len(item.Groups) > 0 {
				got = append(got, item.GetName())
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %v, want %s", matcher, got, want)
		}
	}
	wantError(t, config(`waitRules: [{resourceMatchers: [{kindMatcher: {}}]}]`), "in.yaml:1", "kindMatcher")
}

func TestConfigInConfigMapWarnsOfWhatIsNotHonoured(t *testing.T) {
	embedded := config(`rebaseRules: [{type: copy}], diffMaskRules: [], waitRules: [{ytt: {funcContractV1: {}}, resourceMatchers: [{allMatcher: {}}]}]`)
	set := read(t, fmt.Sprintf(`{apiVersion: v1, kind: ConfigMap, metadata: {name: c, labels: {kapp.k14s.io/config: ""}}, data: {config.yml: %q}}`, embedded), Env{})
	if len(set.Items) != 1 || set.Items[0].Rule != nil {
		t.Errorf("got items %v", set.Items)
	}
	if len(set.Warnings) != 2 || !strings.Contains(set.Warnings[0].Message, "rebaseRules") || !strings.Contains(set.Warnings[1].Message, "ytt") {
		t.Errorf("got warnings %v", set.Warnings)
	}
}
