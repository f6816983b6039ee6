package controllertest

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	eventsv1 "k8s.io/api/events/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/settle/settle/e2e/internal/scenario"
	"github.com/settle/settle/internal/archive/archivetest"
	"github.com/settle/settle/internal/controller/api/v1alpha1"
)

// Manifests returns documents as the one file of a source.
func Manifests(documents ...string) map[string]string {
	return map[string]string{"app.yaml": strings.Join(documents, "\n---\n")}
}

// SetSource makes these the files of an App's ConfigMap, which is called NAME-source.
func (s *Scenario) SetSource(app string, files map[string]string) {
	s.t.Helper()
	data, err := json.Marshal(files)
	s.check(err)
	s.setKeys(app, fmt.Sprintf("data: %s", data))
}

// CreateApp makes an App of the test's shard that deploys the ConfigMap NAME-source. Spec is a merge patch of its spec, in YAML.
func (s *Scenario) CreateApp(name, spec string) {
	s.t.Helper()
	app := fmt.Sprintf(`{apiVersion: settle.dev/v1alpha1, kind: App, metadata: {name: %s, labels: {settle.dev/shard: %s}},
  spec: {serviceAccountName: %s, source: {configMapRef: {name: %[1]s-source}}}}`, name, s.Namespace, Account)
	s.Create(scenario.Merged(app, "spec: {"+spec+"}"))
}

// App returns one as it is now, or nil.
func (s *Scenario) App(name string) *v1alpha1.App {
	s.t.Helper()
	object := s.Get("App.settle.dev/" + name)
	if object == nil {
		return nil
	}
	app := &v1alpha1.App{}
	data, err := object.MarshalJSON()
	s.check(err)
	s.check(json.Unmarshal(data, app))
	return app
}

// AwaitApp waits until the status of an App's current generation matches. A test that fails shows the last that was seen.
func (s *Scenario) AwaitApp(name string, matches func(v1alpha1.AppStatus) bool) v1alpha1.AppStatus {
	s.t.Helper()
	var seen v1alpha1.AppStatus
	isMatched := false
	defer func() {
		if !isMatched {
			shown, _ := json.MarshalIndent(seen, "", "  ")
			s.t.Logf("the status of App %s: %s", name, shown)
		}
	}()
	s.Eventually(func() bool {
		app := s.App(name)
		seen = app.Status
		isMatched = seen.ObservedGeneration == app.Generation && matches(seen)
		return isMatched
	})
	return seen
}

// AwaitReady waits until an App has settled at this revision.
func (s *Scenario) AwaitReady(name string, revision int) v1alpha1.AppStatus {
	s.t.Helper()
	return s.AwaitApp(name, func(status v1alpha1.AppStatus) bool {
		return meta.IsStatusConditionTrue(status.Conditions, v1alpha1.Ready) && status.Applied.Revision == revision
	})
}

// AwaitSaying waits until a condition of an App is true, with a message that has these words.
func (s *Scenario) AwaitSaying(name, conditionType, words string) v1alpha1.AppStatus {
	s.t.Helper()
	return s.AwaitApp(name, func(status v1alpha1.AppStatus) bool {
		condition := meta.FindStatusCondition(status.Conditions, conditionType)
		return condition != nil && condition.Status == metav1.ConditionTrue && strings.Contains(condition.Message, words)
	})
}

// Events returns those of the namespace that the controller has recorded.
func (s *Scenario) Events() []eventsv1.Event {
	s.t.Helper()
	list, err := s.Client.EventsV1().Events(s.Namespace).List(s.t.Context(), metav1.ListOptions{FieldSelector: "reportingController=settle-controller"})
	s.check(err)
	return list.Items
}

// AwaitEvent waits for an Event about the object of this name, with these words.
func (s *Scenario) AwaitEvent(name, words string) eventsv1.Event {
	s.t.Helper()
	var found eventsv1.Event
	s.Eventually(func() bool {
		events := s.Events()
		i := slices.IndexFunc(events, func(e eventsv1.Event) bool { return e.Regarding.Name == name && strings.Contains(e.Note, words) })
		if i >= 0 {
			found = events[i]
		}
		return i >= 0
	})
	return found
}

// SetChart makes an App's ConfigMap hold a packaged chart with this one template.
func (s *Scenario) SetChart(app, template string) {
	s.t.Helper()
	packed := archivetest.Files{
		"shop/Chart.yaml":         "{apiVersion: v2, name: shop, version: 1.0.0}",
		"shop/templates/app.yaml": template,
	}.Pack(s.t)
	s.setKeys(app, fmt.Sprintf("binaryData: {shop.tgz: %q}", base64.StdEncoding.EncodeToString(packed)))
}

func (s *Scenario) setKeys(app, keys string) {
	s.t.Helper()
	name := app + "-source"
	if s.Get("ConfigMap/"+name) == nil {
		s.Create(fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: %s}, %s}", name, keys))
		return
	}
	s.Patch("ConfigMap/"+name, keys)
}
