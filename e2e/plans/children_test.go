package plans_test

import (
	"testing"

	"github.com/settle/settle/e2e/internal/scenario"
	"github.com/settle/settle/report"
)

var family = files{
	"operator.yaml": `{name: parent, operatorVersion: 1.0.0, plans: {deploy: ` + serial("db", "own") + `}, tasks: [
  {name: db, kind: KudoOperator, spec: {package: ./db, operatorVersion: 1.0.0, parameterFile: db.yaml}},
  {name: own, kind: Apply, spec: {resources: [own.yaml]}}]}`,
	"params.yaml":        "parameters: [{name: TAG, default: good}, {name: OWN, default: first}]",
	"templates/db.yaml":  "TAG: {{ .Params.TAG }}",
	"templates/own.yaml": scenario.ConfigMap("own", "{{ .Params.OWN }}"),

	"db/operator.yaml": `{name: db, operatorVersion: 1.0.0, plans: {deploy: ` + serial("job") + `, cleanup: ` + serial("job") + `},
  tasks: [{name: job, kind: Apply, spec: {resources: [job.yaml]}}]}`,
	"db/params.yaml":        "parameters: [{name: TAG}]",
	"db/templates/job.yaml": scenario.Job("{{ .Name }}-{{ .PlanName }}", "{{ .Params.TAG }}"),
}

func TestChildRunsWithinItsParentAndGoesWithIt(t *testing.T) {
	s := scenario.New(t)
	ran(t, s.StartFrom(family.given()), "deploy").InSequence("ready Job/app-db-deploy", "COMPLETE deploy/main/db", "created ConfigMap/own")
	ran(t, s.StartFrom(family.given("OWN=second")), "deploy").Without("Job/")
	wantValue(t, s, "own", "second")

	s.DeleteApp().Settles().InSequence("ready Job/app-db-cleanup", "deleted Job/app-db-deploy")
	wantAbsent(t, s, "Job/app-db-deploy", "Job/app-db-cleanup", "ConfigMap/own")
}

func TestFailedChildFailsItsParent(t *testing.T) {
	s := scenario.New(t)
	s.StartFrom(family.given("TAG=fail")).Ends(report.Failed, "app-db-deploy")
	wantStatus(t, s, report.Failed, "deploy=FATAL_ERROR main=FATAL_ERROR db=FATAL_ERROR app-db/deploy=FATAL_ERROR main=FATAL_ERROR job=FATAL_ERROR own=PENDING")

	ran(t, s.StartFrom(family.given("TAG=good")), "deploy").InSequence("replaced Job/app-db-deploy", "created ConfigMap/own")
}
