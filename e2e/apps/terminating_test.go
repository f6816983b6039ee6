package apps_test

import (
	"slices"
	"testing"

	"github.com/settle/settle"
	"github.com/settle/settle/e2e/internal/scenario"
	"github.com/settle/settle/report"
)

// withOwnNamespace deploys an app that has its own Namespace, which cannot go until release is called.
func withOwnNamespace(s *scenario.Scenario, more ...string) (documents []string, release func()) {
	own := s.Namespace + "-own"
	s.Options.Namespace = own
	documents = slices.Concat(more, []string{scenario.Namespace(own), a})
	s.Apply(documents...).Settles()
	s.In(own).Create(scenario.Merged(scenario.ConfigMap("hold", "1"), "metadata: {finalizers: [example.com/hold]}"))
	return documents, func() { s.In(own).Patch("ConfigMap/hold", "metadata: {finalizers: null}") }
}

func TestMakingItsOwnNamespaceNeedsNoWarning(t *testing.T) {
	s := scenario.New(t)
	s.Options.Namespace = s.Namespace + "-own"
	run := s.Apply(scenario.Namespace(s.Options.Namespace), a).Settles()
	if len(run.Result.Warnings) > 0 {
		t.Errorf("got the warnings %v", run.Result.Warnings)
	}
}

func TestDeleteAgainWaitsForItsOwnNamespace(t *testing.T) {
	s := scenario.New(t)
	_, release := withOwnNamespace(s)
	own, all := s.Options.Namespace, settle.DeleteOptions{All: true}
	s.StartDelete(settle.DeleteOptions{All: true, NoWait: true}).Settles()
	withRecord := s.StartDelete(all).Says("being deleted")
	s.Eventually(func() bool { return s.In(own).Get(head) == nil })
	without := s.StartDelete(all).Says("example.com/hold")
	release()
	withRecord.Settles()
	without.Settles()
	absent(t, s, "Namespace/"+own)
}

func TestApplyWaitsForItsOwnNamespaceToGo(t *testing.T) {
	s := scenario.New(t)
	documents, release := withOwnNamespace(s)
	s.Delete("Namespace/" + s.Options.Namespace)
	s.Eventually(func() bool { return s.In(s.Options.Namespace).Get(head) == nil })
	s.Apply(b).Ends(report.Refused, "is being deleted")
	run := s.Start(documents...).Says("make it anew")
	release()
	run.Settles()
	present(t, s.In(s.Options.Namespace), "ConfigMap/a", head)
}

func TestContentsOfANamespaceOnItsWayOutAreMadeAnew(t *testing.T) {
	s := scenario.New(t)
	other := s.Namespace + "-other"
	documents := []string{scenario.Namespace(other), in(other, a)}
	s.Apply(documents...).Settles()
	s.Delete("Namespace/" + other) // its controller waits five seconds before it deletes the contents
	s.Apply(documents...).Settles().Did(report.Created, "ConfigMap/a")
	present(t, s.In(other), "ConfigMap/a")
}
