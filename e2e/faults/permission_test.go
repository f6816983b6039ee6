package faults_test

import (
	"strings"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/settle/settle/e2e/internal/scenario"
	"github.com/settle/settle/report"
)

func allow(verbs, resources string) rbacv1.PolicyRule {
	return rbacv1.PolicyRule{APIGroups: []string{"*"}, Verbs: strings.Fields(verbs), Resources: strings.Fields(resources)}
}

func TestMissingPermissionIsNamedOnce(t *testing.T) {
	t.Parallel()
	const workloads = "deployments replicasets jobs "
	for missing, rules := range map[string][]rbacv1.PolicyRule{
		"to watch jobs":          {allow("get list create patch", "*")},
		"to list and watch jobs": {allow("get create patch", "*")},
		"to list pods":           {allow("*", workloads+"events")},
		"to get pods/log":        {allow("*", workloads+"pods events")},
		"to list events":         {allow("*", workloads+"pods pods/log")},
	} {
		t.Run(missing, func(t *testing.T) {
			s := scenario.New(t)
			s = s.As(s.ConfigWith(rules...))
			s.Options.App = ""
			s.Apply(scenario.Deployment("web", "1"), scenario.Job("good", "1")).Settles()
			bad := scenario.Merged(scenario.Job("bad", "fail"), "spec: {template: {metadata: {annotations: {sandbox.settle.dev/delay: 3s}}}}")
			run := s.Apply(bad, scenario.Deployment("web", "unready")).Ends(report.Failed, "bad")
			if named := strings.Count(run.String(), "no permission "+missing); named != 1 {
				t.Errorf("it is named %d times\n%s", named, run)
			}
		})
	}
}

func TestEditRoleIsEnough(t *testing.T) {
	s := scenario.New(t)
	run := s.As(s.ConfigFor("edit")).Apply(scenario.Workload("DaemonSet", "agent", "1"), scenario.Deployment("web", "1"),
		scenario.Merged(scenario.Claim("unused"), "spec: {storageClassName: wait-for-consumer}")).Settles()
	if strings.Contains(run.String(), "no permission") {
		t.Errorf("it complained\n%s", run)
	}
}

func TestForbiddenWriteFailsAtOnce(t *testing.T) {
	s := scenario.New(t)
	s.Options.App = ""
	s.As(s.ConfigWith(allow("get list watch", "configmaps"))).Apply(scenario.ConfigMap("a", "x")).Fails(report.CauseForbidden, "configmaps")
}
