package controller_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/settle/settle/e2e/internal/controllertest"
	"github.com/settle/settle/e2e/internal/scenario"
	"github.com/settle/settle/internal/controller/api/v1alpha1"
	"github.com/settle/settle/internal/testcluster"
)

func freeAddress(t *testing.T) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = listener.Close() }()
	return listener.Addr().String()
}

// page returns "" unless the address answers with success.
func page(address, path string) string {
	response, err := http.Get("http://" + address + path)
	if err != nil {
		return ""
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != http.StatusOK {
		return ""
	}
	return string(body)
}

func TestProbesMetricsAndLogs(t *testing.T) {
	s := controllertest.New(t)
	probes, metrics := freeAddress(t), freeAddress(t)
	controller := s.StartController("--health-probe-bind-address", probes, "--metrics-bind-address", metrics)
	s.SetSource(app, manifests(scenario.ConfigMap("settings", "1")))
	s.CreateApp(app, "")
	s.AwaitReady(app, 1)

	if page(probes, "/healthz") != "ok" || page(probes, "/readyz") != "ok" {
		t.Error("a probe fails")
	}
	isReady := fmt.Sprintf(`settle_app_condition{name="app",namespace=%q,type="Ready"} 1`, s.Namespace)
	s.Eventually(func() bool { return strings.Contains(page(metrics, "/metrics"), isReady) })
	if want := `settle_run_duration_seconds_count{kind="App",operation="deploy",outcome="settled"} 1`; !strings.Contains(page(metrics, "/metrics"), want) {
		t.Errorf("the metrics lack %s", want)
	}
	s.Delete(appRef)
	s.Eventually(func() bool { return !strings.Contains(page(metrics, "/metrics"), `name="app",namespace`) })

	if code := controller.Stop(); code != 0 {
		t.Errorf("a clean stop exits with %d", code)
	}
	outcomes := map[string]string{}
	for line := range strings.Lines(controller.Log()) {
		var entry struct{ Level, Name, Outcome string }
		if err := json.Unmarshal([]byte(line), &entry); err != nil || entry.Level == "ERROR" {
			t.Errorf("the log has %s", line)
		}
		outcomes[entry.Name] += entry.Outcome
	}
	if outcomes[app] != "Settled" {
		t.Errorf("the log has the outcomes %v", outcomes)
	}
}

func TestAnAppMovesBetweenShards(t *testing.T) {
	s := deployed(t, "", scenario.ConfigMap("settings", "1"))
	second := s.Namespace + "-b"
	s.Patch(appRef, "metadata: {labels: {settle.dev/shard: "+second+"}}")
	s.Patch(appRef, "spec: {timeout: 5m}")
	s.SetSource(app, manifests(scenario.ConfigMap("settings", "2")))

	// The first shard has seen all that by the time that it judges a later App, which needs this one.
	s.SetSource("api", manifests(scenario.ConfigMap("api", "1")))
	s.CreateApp("api", "needs: [app]")
	s.AwaitSaying("api", v1alpha1.Reconciling, "waiting for App app")
	if moved := s.App(app); moved.Status.ObservedGeneration == moved.Generation || valueOf(s, "settings") != "1" {
		t.Fatal("the first shard still serves the App")
	}

	s.StartController("--shard", second)
	s.AwaitReady(app, 2)
	s.AwaitReady("api", 1)
}

func TestAppsThatWaitHoldUpNoOther(t *testing.T) {
	s := started(t, "--concurrency", "1")
	for _, name := range []string{"a", "b", "c"} {
		s.SetSource(name, manifests(scenario.Annotated(scenario.ConfigMap(name, "1"), "settle.dev/ready-when", "false")))
		s.CreateApp(name, "")
	}
	for _, name := range []string{"a", "b", "c"} {
		s.AwaitSaying(name, v1alpha1.Reconciling, "0 of 1 object done")
	}
	s.SetSource(app, manifests(scenario.ConfigMap("settings", "1")))
	s.CreateApp(app, "")
	s.AwaitReady(app, 1)
}

func TestAnIdleControllerMakesNoRequest(t *testing.T) {
	// An App that checks its url every second is the test's clock.
	var checks atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		checks.Add(1)
		_, _ = io.WriteString(w, scenario.ConfigMap("clock", "1"))
	}))
	t.Cleanup(server.Close)
	s := started(t, "--allow-host", "127.0.0.1")
	s.CreateApp("clock", "interval: 1s, source: {configMapRef: null, url: '"+server.URL+"/app.yaml'}")
	const apps = 12
	for i := range apps {
		name := fmt.Sprint("app-", i)
		s.SetSource(name, manifests(scenario.Deployment(name, "v1"), scenario.Service(name)))
		s.CreateApp(name, "interval: 1s")
	}
	for i := range apps {
		s.AwaitReady(fmt.Sprint("app-", i), 1)
	}
	// A run's own watches are narrowed, and end with it.
	lasting := s.Proxy.Requests().Watches().Where(func(r testcluster.Request) bool {
		return r.As != "" && !r.Query.Has("labelSelector") && !r.Query.Has("fieldSelector")
	})
	if len(lasting) != 3 {
		t.Errorf("want one watch for each kind, got:\n%s", lasting)
	}

	s.Eventually(func() bool {
		s.Proxy.Reset()
		s.SetStatus("Deployment/app-0", fmt.Sprint("collisionCount: ", checks.Load()))
		until := checks.Load() + 3
		s.Eventually(func() bool { return checks.Load() >= until })
		return len(s.Proxy.Requests()) == 0
	})
}
