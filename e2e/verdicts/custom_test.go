package verdicts_test

import (
	"fmt"
	"strings"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/settle/settle"
	"github.com/settle/settle/e2e/internal/scenario"
	"github.com/settle/settle/report"
	"github.com/settle/settle/status"
)

const widgetReady = `conditions: [{type: Ready, status: "True"}]`

func widget(s *scenario.Scenario) string { return "Widget." + s.Group() + "/one" }

func TestDeclaredConditionsAreAwaited(t *testing.T) {
	s := scenario.New(t)
	s.Options.Grace = settle.NoTime
	s.Create(s.CRD("Widget", true) + "\n---\n" + s.Custom("Widget", "served"))
	// This user cannot read the CRD.
	user := s.As(s.ConfigWith(rbacv1.PolicyRule{APIGroups: []string{s.Group()}, Resources: []string{"widgets"}, Verbs: []string{"*"}}))
	user.Options.App = ""
	run := user.Start(s.Custom("Widget", "one")).Says("settle.dev/wait")
	s.SetStatus(widget(s), `conditions: [{type: Ready, status: "False", message: warming up}]`)
	run.Says("warming up")
	s.SetStatus(widget(s), widgetReady)
	if warnings := fmt.Sprint(run.Settles().Result.Warnings); strings.Contains(warnings, "assum") {
		t.Errorf("readiness was assumed: %s", warnings)
	}
}

func TestKindWithoutStatusIsReadyAtOnce(t *testing.T) {
	s := scenario.New(t).With(patient)
	s.Create(s.CRD("Widget", false) + "\n---\n" + s.Custom("Widget", "served"))
	s.Apply(s.Custom("Widget", "one")).Settles()
}

func TestAssumptionIsNotSatThroughTwice(t *testing.T) {
	s := scenario.New(t)
	opaque := strings.Replace(s.CRD("Widget", true), "conditions:", "things:", 1)
	s.Apply(opaque, s.Custom("Widget", "one")).Settles().Warns("assum")
	s.With(patient).Apply(opaque, s.Custom("Widget", "one")).Settles().Did(report.Unchanged, "Widget/one")
}

func TestStalledResourceFailsWithItsMessageMasked(t *testing.T) {
	s := scenario.New(t)
	run := s.Start(s.CRD("Widget", true), s.Custom("Widget", "one"), scenario.Secret("db", "correct-horse")).Sees(is("one", status.Progressing))
	s.SetStatus(widget(s), `conditions: [{type: Stalled, status: "True", reason: BadLogin, message: "refused: correct-horse \e[2J"}]`)
	if said := run.Ends(report.Failed, "refused").String(); strings.Contains(said, "correct-horse") || strings.Contains(said, "\x1b") {
		t.Errorf("the run said %q", said)
	}
}

func TestAnnotationsDecideReadiness(t *testing.T) {
	t.Parallel()
	for colour, outcome := range map[string]report.Outcome{"green": report.Settled, "red": report.Failed} {
		t.Run(colour, func(t *testing.T) {
			s := scenario.New(t)
			one := scenario.Annotated(s.Custom("Widget", "one"), "settle.dev/ready-when", `status.colour == "green"`)
			one = scenario.Annotated(one, "settle.dev/failed-when", `status.colour == "red"`)
			run := s.Start(s.CRD("Widget", true), one).Sees(is("one", status.Progressing))
			s.SetStatus(widget(s), "colour: "+colour)
			run.Ends(outcome)
		})
	}
}
