package switching_test

import (
	"fmt"
	"testing"

	"github.com/settle/settle/e2e/internal/scenario"
	"github.com/settle/settle/report"
)

func TestKeepMarks(t *testing.T) {
	t.Parallel()
	for mark, keeps := range map[string]struct{ onPrune, onDelete bool }{
		"settle.dev/prune: false":                         {true, true},
		"helm.sh/resource-policy: keep":                   {true, true},
		"helm.sh/resource-policy: kept":                   {true, true},
		"cli-utils.sigs.k8s.io/on-remove: keep":           {true, true},
		"client.lifecycle.config.k8s.io/deletion: detach": {true, true},
		kapp + "delete-strategy: orphan":                  {true, true},
		flux + "prune: disabled":                          {true, true},
		"werf.io/resource-policy: keep":                   {true, true},
		argo + "sync-options: Prune=false":                {true, true},
		argo + "sync-options: Delete=false":               {false, true},
	} {
		t.Run(mark, func(t *testing.T) {
			s := scenario.New(t)
			group := func(occasion string) []string {
				return []string{
					marked(scenario.ConfigMap(occasion+"-manifest", "1"), mark), scenario.ConfigMap(occasion+"-live", "1"), scenario.ConfigMap(occasion+"-plain", "1"),
					marked(scenario.ConfigMap(occasion+"-overruled", "1"), mark, "settle.dev/prune: true"),
				}
			}
			check := func(run *scenario.Run, occasion string, kept bool) {
				t.Helper()
				name := "ConfigMap/" + occasion
				run.Settles()
				wantAbsent(t, s, name+"-plain", name+"-overruled")
				if !kept {
					wantAbsent(t, s, name+"-manifest", name+"-live")
					return
				}
				wantPresent(t, s, name+"-manifest", name+"-live")
				run.Did(report.Kept, name+"-manifest").Did(report.Kept, name+"-live")
			}
			s.Apply(append(group("prune"), group("delete")...)...).Settles()
			s.Patch("ConfigMap/prune-live", marked("{}", mark))
			check(s.Apply(group("delete")...), "prune", keeps.onPrune)
			s.Patch("ConfigMap/delete-live", marked("{}", mark))
			check(s.DeleteApp(), "delete", keeps.onDelete)
		})
	}
}

func TestFluxMarksMayBeLabels(t *testing.T) {
	s := scenario.New(t)
	s.Apply(scenario.Merged(scenario.ConfigMap("kept", "1"), fmt.Sprintf("metadata: {labels: {%sprune: Disabled}}", flux))).Settles()
	s.DeleteApp().Settles()
	wantPresent(t, s, "ConfigMap/kept")
}

func TestIgnoredObjectsAreNeverWrittenOrDeleted(t *testing.T) {
	t.Parallel()
	for _, mark := range []string{kapp + "noop", flux + "ssa: Ignore", flux + "reconcile: disabled"} {
		t.Run(mark, func(t *testing.T) {
			s := scenario.New(t)
			s.Apply(scenario.ConfigMap("member", "1")).Settles()
			s.Apply(marked(scenario.ConfigMap("member", "2"), mark), marked(scenario.ConfigMap("new", "2"), mark)).Settles()
			wantField(t, s, "ConfigMap/member", "data.value", "1")
			wantAbsent(t, s, "ConfigMap/new")
			s.DeleteApp().Settles()
			wantPresent(t, s, "ConfigMap/member")
		})
	}
}

func TestDeletionPropagationPolicy(t *testing.T) {
	s := scenario.New(t)
	s.Apply(marked(scenario.Job("once", "1"), pulumi+"deletionPropagationPolicy: orphan")).Settles()
	s.DeleteApp().Settles()
	wantAbsent(t, s, "Job/once")
	if pods := s.List("Pod"); len(pods) != 1 || len(pods[0].GetOwnerReferences()) > 0 {
		t.Fatalf("want the Job's pod left as an orphan, got %v", pods)
	}
}
