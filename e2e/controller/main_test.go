package controller_test

import (
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/settle/settle/e2e/internal/controllertest"
	"github.com/settle/settle/e2e/internal/scenario"
	"github.com/settle/settle/internal/controller/api/v1alpha1"
	"github.com/settle/settle/internal/testcluster"
)

func TestMain(m *testing.M) { controllertest.Main(m) }

// app is the name of the App, and of its app, unless a test has several.
const (
	app    = scenario.App
	appRef = "App.settle.dev/" + app
)

var manifests = controllertest.Manifests

// started returns a scenario whose controller is running.
func started(t *testing.T, flags ...string) *controllertest.Scenario {
	t.Helper()
	s := controllertest.New(t)
	s.StartController(flags...)
	return s
}

// deployed returns a scenario whose App has settled with these objects.
func deployed(t *testing.T, spec string, documents ...string) *controllertest.Scenario {
	t.Helper()
	s := started(t)
	s.SetSource(app, manifests(documents...))
	s.CreateApp(app, spec)
	s.AwaitReady(app, 1)
	return s
}

// hook returns a Job that runs before every install and upgrade, with a new UID each time.
func hook(tag string) string {
	return scenario.Annotated(scenario.Job("migrate", tag), "helm.sh/hook", "pre-install,pre-upgrade")
}

// lastHook identifies the last run of a [hook].
func lastHook(t *testing.T, s *controllertest.Scenario) types.UID {
	t.Helper()
	job := s.Get("Job/migrate")
	if job == nil {
		t.Fatal("the hook has not run")
	}
	return job.GetUID()
}

// valueOf returns that of a [scenario.ConfigMap], or "" if there is none.
func valueOf(s *controllertest.Scenario, name string) string {
	object := s.Get("ConfigMap/" + name)
	if object == nil {
		return ""
	}
	value, _, _ := unstructured.NestedString(object.Object, "data", "value")
	return value
}

func readyOf(status v1alpha1.AppStatus) metav1.Condition {
	if ready := meta.FindStatusCondition(status.Conditions, v1alpha1.Ready); ready != nil {
		return *ready
	}
	return metav1.Condition{}
}

func isStalled(status v1alpha1.AppStatus) bool {
	return meta.IsStatusConditionTrue(status.Conditions, v1alpha1.Stalled)
}

// lookAgain has the controller read the App's input and decide anew, by a change that is no reason to run, and returns what it then says.
func lookAgain(s *controllertest.Scenario) v1alpha1.AppStatus {
	s.Patch(appRef, fmt.Sprintf("spec: {interval: %dh}", s.App(app).Generation))
	return s.AwaitApp(app, func(now v1alpha1.AppStatus) bool { return readyOf(now).Message != "reading the source" })
}

func ask(s *controllertest.Scenario, token string) {
	s.Patch(appRef, fmt.Sprintf("metadata: {annotations: {%s: %q}}", v1alpha1.RequestAnnotation, token))
}

func writesTo(path string) func(testcluster.Request) bool {
	return func(r testcluster.Request) bool { return r.IsWrite() && strings.Contains(r.Path, path) }
}
