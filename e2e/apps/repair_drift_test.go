package apps_test

import (
	"context"
	"testing"

	"github.com/settle/settle"
	"github.com/settle/settle/e2e/internal/scenario"
	"github.com/settle/settle/report"
)

func repairDrift(s *scenario.Scenario) *scenario.Run {
	return s.Go(func(ctx context.Context, onEvent func(settle.Event)) (*settle.Result, error) {
		return s.Settle.RepairDrift(ctx, settle.RepairDriftOptions{App: scenario.App, Patience: s.Options.Patience, OnEvent: onEvent})
	})
}

func TestRepairDriftWritesOnlyWhatHasDrifted(t *testing.T) {
	s := scenario.New(t)
	generated := "{apiVersion: v1, kind: ConfigMap, metadata: {generateName: once-}}"
	s.Apply(scenario.ConfigMap("edited", "1"), scenario.ConfigMap("deleted", "1"), generated).Settles()
	before := len(s.List("ConfigMap"))
	proxy := s.Proxy()
	repairDrift(s.As(proxy.Config)).Settles()
	if writes := proxy.Requests().Writes(); len(writes) > 0 {
		t.Errorf("with no drift it wrote:\n%s", writes)
	}

	s.Patch("ConfigMap/edited", "data: {value: mine}")
	s.Delete("ConfigMap/deleted")
	repairDrift(s).Settles().Did(report.Configured, "ConfigMap/edited").Did(report.Created, "ConfigMap/deleted")
	history, err := s.Settle.History(t.Context(), settle.HistoryOptions{App: scenario.App})
	if err != nil || len(history) != 1 || len(s.List("ConfigMap")) != before {
		t.Errorf("there are %d revisions and %d ConfigMaps, with the error %v", len(history), len(s.List("ConfigMap")), err)
	}
}

func TestRepairDriftNeedsAnAppThatHasSettled(t *testing.T) {
	s := scenario.New(t)
	repairDrift(s).Ends(report.Refused, "there is no app")
	s.Apply(scenario.Job("seed", "fail")).Ends(report.Failed)
	repairDrift(s).Ends(report.Refused, "has not settled")

	s.Apply(scenario.ConfigMap("settings", "1"), scenario.Annotated(scenario.Job("drain", "fail"), "helm.sh/hook", "post-delete")).Settles()
	s.DeleteApp().Ends(report.Failed)
	repairDrift(s).Ends(report.Refused, "delete that did not finish")
}
