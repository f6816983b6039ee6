package status

import (
	"strings"
	"testing"
)

func TestFor(t *testing.T) {
	widget := "spec: {size: 3, flag: true, pair: a=b}, status: {phase: Running, ports: [80, 443], empty: null, " +
		conditionsYAML("Ready=True", "Synced=False/Throttled", "Old=True@1") + "}"
	stale := "spec: {size: 3}, status: {observedGeneration: 1, phase: Running, " + conditionsYAML("Ready=True", "Fresh=True@2") + "}"
	for _, c := range []struct{ object, expressions, want, message string }{
		{widget, "create", "ready", ""},
		{widget, "condition=ready", "ready", "Ready=True"},
		{widget, "condition=Synced=false", "ready", ""},
		{widget, "condition=Synced", "progressing", "now Synced=False: Throttled"},
		{widget, "condition=Redy", "progressing", "it has Ready, Synced"},
		{widget, "condition=Old", "progressing", "generation 2"},
		{widget, "create condition=Ready condition=Synced", "progressing", "Synced"},
		{widget, "condition=Ready jsonpath={.spec.size}=3", "ready", ""},
		{widget, "jsonpath={.status.phase}=Running", "ready", ""},
		{widget, "jsonpath='{.status.phase}'='Running'", "ready", ""},
		{widget, "jsonpath=status.phase=Running", "ready", ""},
		{widget, "jsonpath={.spec.flag}=true", "ready", ""},
		{widget, "jsonpath={.spec.pair}=a=b", "ready", ""},
		{widget, `jsonpath={.status.conditions[?(@.type=="Ready")].status}=True`, "ready", ""},
		{widget, "jsonpath={.status.phase}=running", "progressing", `it is "Running"`},
		{widget, "jsonpath={.status.ports}", "ready", ""},
		{widget, "jsonpath={.status.nothing.here}", "progressing", "not set"},
		{widget, "jsonpath={.status.empty}", "progressing", "not set"},
		{widget, "jsonpath={.status.ports[2]}=8080", "progressing", ""},
		{widget, "jsonpath={.status.ports[*]}=80", "failed certain", "2 values"},
		{widget, "jsonpath={.spec}=x", "failed certain", "map"},
		{stale, "condition=Ready", "progressing", "generation 2"},
		{stale, "condition=Fresh", "ready", ""},
		{stale, "jsonpath={.status.phase}=Running", "progressing", "generation 2"},
		{stale, "jsonpath={.spec.size}=3", "ready", ""},
	} {
		t.Run(c.expressions, func(t *testing.T) {
			rule, err := For(strings.Fields(c.expressions)...)
			if err != nil {
				t.Fatal(err)
			}
			expectGist(t, rule(Subject{Object: customResource(t, c.object)}), c.want, c.message)
		})
	}
}

func TestForRefuses(t *testing.T) {
	for _, expression := range []string{
		"", "ready", "delete", "create=x", "condition", "condition=", "condition=Ready=",
		"jsonpath=", "jsonpath={}", "jsonpath={.a}=", "jsonpath={.a}{.b}", "jsonpath={.a[}",
	} {
		if _, err := For(expression); err == nil {
			t.Errorf("%q was accepted", expression)
		}
	}
}

func TestForHidesSecretValues(t *testing.T) {
	for _, expression := range []string{"jsonpath={.data.key}=hunter2", "jsonpath={.data.key}=hunter3", "jsonpath={.data[?(@.a==1)]}"} {
		rule, err := For(expression)
		if err != nil {
			t.Fatal(err)
		}
		if v := rule(Subject{Object: customResource(t, "apiVersion: v1, kind: Secret, data: {key: hunter2}")}); strings.Contains(v.Message, "hunter") {
			t.Errorf("%s: %s", expression, v.Message)
		}
	}
}
