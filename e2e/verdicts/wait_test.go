package verdicts_test

import (
	"testing"

	"github.com/settle/settle"
	"github.com/settle/settle/e2e/internal/scenario"
	"github.com/settle/settle/source"
	"github.com/settle/settle/status"
)

func TestWaitForObjectsThatDoNotExistYet(t *testing.T) {
	t.Parallel()
	web := scenario.Merged(scenario.Deployment("web", "1"), "metadata: {labels: {tier: front}}")
	for name, choose := range map[string]func(*scenario.Scenario) settle.WaitOptions{
		"name": func(*scenario.Scenario) settle.WaitOptions { return settle.WaitOptions{Names: []string{"deploy/web"}} },
		"selector": func(*scenario.Scenario) settle.WaitOptions {
			return settle.WaitOptions{Kind: "deployments", Selector: "tier=front"}
		},
		"source": func(s *scenario.Scenario) settle.WaitOptions {
			return settle.WaitOptions{Source: source.Objects(s.Parse(web)...)}
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := scenario.New(t)
			proxy := s.Proxy()
			run := s.As(proxy.Config).StartWait(choose(s)).Says("yet")
			s.Create(web)
			run.Settles()
			if writes := proxy.Requests().Writes(); len(writes) > 0 || statusCount(s, "Deployment/web", "readyReplicas") != 1 {
				t.Errorf("it ended early, or wrote:\n%s\n%s", writes, run)
			}
		})
	}
}

func TestWaitForAppFindsItsCrashLoop(t *testing.T) {
	s := scenario.New(t)
	s.Options.NoWait = true
	s.Apply(scenario.Deployment("web", "crash"), scenario.ConfigMap("a", "x")).Settles()
	s.StartWait(settle.WaitOptions{App: scenario.App}).Fails(status.CrashLoop)
}

func TestWaitForExpression(t *testing.T) {
	t.Parallel()
	for expression, change := range map[string]string{
		"condition=Synced":               `conditions: [{type: Synced, status: "True"}]`,
		"jsonpath={.status.colour}=blue": "colour: blue",
	} {
		t.Run(expression, func(t *testing.T) {
			s := scenario.New(t)
			s.Create(s.CRD("Widget", true) + "\n---\n" + s.Custom("Widget", "one"))
			s.SetStatus(widget(s), widgetReady)
			rule, err := status.For(expression)
			if err != nil {
				t.Fatal(err)
			}
			run := s.StartWait(settle.WaitOptions{Names: []string{"widgets." + s.Group() + "/one"}, For: rule}).Sees(is("one", status.Progressing))
			s.SetStatus(widget(s), change)
			run.Settles()
		})
	}
}

func TestWaitForDelete(t *testing.T) {
	s := scenario.New(t)
	s.Create(scenario.Merged(scenario.ConfigMap("held", "x"), "metadata: {labels: {a: b}, finalizers: [example.com/hold]}"))
	byName := s.StartWait(settle.WaitOptions{Names: []string{"cm/held", "cm/never"}, ForDelete: true}).Says("still exists")
	byLabel := s.StartWait(settle.WaitOptions{Kind: "cm", Selector: "a=b", ForDelete: true}).Says("still exists")
	s.Delete("ConfigMap/held")
	byName.Says("example.com/hold")
	s.Patch("ConfigMap/held", "metadata: {finalizers: null}")
	byName.Settles()
	byLabel.Settles()
}

func TestWaitBySelectorFollowsReplacedPods(t *testing.T) {
	s := scenario.New(t)
	s.Create(scenario.Deployment("web", "unready"))
	run := s.StartWait(settle.WaitOptions{Kind: "pods", Selector: "app=web"})
	run.Sees(troubled(status.ProbeFailing))
	s.Patch("Deployment/web", `spec: {template: {spec: {containers: [{name: main, image: "app:2"}]}}}`)
	run.Settles()
}
