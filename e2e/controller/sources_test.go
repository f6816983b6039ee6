package controller_test

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/settle/settle"
	"github.com/settle/settle/e2e/internal/controllertest"
	"github.com/settle/settle/e2e/internal/scenario"
	"github.com/settle/settle/internal/archive/archivetest"
	"github.com/settle/settle/internal/controller/api/v1alpha1"
	"github.com/settle/settle/internal/download/downloadtest"
)

// packedChart makes a ConfigMap, named as the App is, that has the chart's version.
func packedChart(t *testing.T, version string) []byte {
	return archivetest.Files{
		"demo/Chart.yaml":         "{apiVersion: v2, name: demo, version: " + version + "}",
		"demo/templates/map.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: {{ .Release.Name }}}, data: {value: {{ .Chart.Version }}}}",
	}.Pack(t)
}

func createAppFrom(s *controllertest.Scenario, name, source string) {
	s.CreateApp(name, "source: {configMapRef: null, "+source+"}")
}

// createLogin makes the Secret "login" for the mock servers, which all have the same certificate.
func createLogin(t *testing.T, s *controllertest.Scenario, server *downloadtest.Server, password string) {
	t.Helper()
	ca, err := os.ReadFile(server.CAFile)
	if err != nil {
		t.Fatal(err)
	}
	s.Create(fmt.Sprintf("{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {username: %s, password: %s, ca.crt: %q}}", downloadtest.Username, password, ca))
}

func expectDeployed(t *testing.T, s *controllertest.Scenario, configMap, want string) {
	t.Helper()
	if got := valueOf(s, configMap); got != want {
		t.Errorf("ConfigMap %s has %q, want %q", configMap, got, want)
	}
}

func TestURLSources(t *testing.T) {
	s := controllertest.New(t)
	one, two := packedChart(t, "1.0.0"), packedChart(t, "2.0.0")
	pushed := archivetest.Files{"base/map.yaml": scenario.ConfigMap("pushed", "base"), "base/kustomization.yaml": "resources: [map.yaml]",
		"prod/kustomization.yaml": "resources: [../base]", "README.md": "Hello"}.Pack(t)
	files := downloadtest.Files(t, map[string][]byte{"demo.tgz": one, "app.yaml": []byte(scenario.ConfigMap("file", "plain"))})
	repository := downloadtest.Repository(t, map[string][]byte{"1.0.0": one, "2.0.0": two})
	registry := downloadtest.Registry(t, map[string]downloadtest.Artifact{
		"1.0.0": downloadtest.Chart(one),
		"2.0.0": downloadtest.Chart(two),
		"flux":  {ConfigType: "application/vnd.cncf.flux.config.v1+json", LayerType: "application/vnd.cncf.flux.content.v1.tar+gzip", Layer: pushed},
	})
	createLogin(t, s, files, downloadtest.Password)
	process := s.StartController("--allow-host", "127.0.0.1")

	apps := []struct{ name, source, want string }{
		{"archive", fmt.Sprintf("url: %q", files.URL+"/charts/demo.tgz"), "1.0.0"},
		{"file", fmt.Sprintf("url: %q", files.URL+"/charts/app.yaml"), "plain"},
		{"repository", fmt.Sprintf("url: %q, chart: demo, version: 1.x", repository.URL+"/charts"), "1.0.0"},
		{"registry", fmt.Sprintf("url: %q, chart: demo", "oci://"+registry.Host()+"/team"), "2.0.0"},
		{"pushed", fmt.Sprintf("url: %q, path: ./prod", "oci://"+registry.Host()+"/team/demo:flux"), "base"},
	}
	for _, app := range apps {
		createAppFrom(s, app.name, app.source+", secretRef: {name: login}")
	}
	for _, app := range apps {
		s.AwaitReady(app.name, 1)
		expectDeployed(t, s, app.name, app.want)
	}

	s.Patch("App.settle.dev/repository", "spec: {source: {version: 2.x}}")
	if status := s.AwaitReady("repository", 2); status.Applied.Source != "2.0.0" {
		t.Errorf("the status has the version %q", status.Applied.Source)
	}
	history, err := s.Settle.History(t.Context(), settle.HistoryOptions{App: "registry", Namespace: s.Namespace, Revision: 1})
	if err != nil {
		t.Fatal(err)
	}
	if from := history[0].Details.Sources[0]; from.Location != "oci://"+registry.Host()+"/team/demo" || from.Digest != downloadtest.Chart(two).Digest() {
		t.Errorf("the history has the source %+v", from)
	}
	if strings.Contains(process.Log(), downloadtest.Password) {
		t.Error("the log has the password")
	}
}

func TestURLSourceIsCheckedAgainWithoutDownloads(t *testing.T) {
	s := controllertest.New(t)
	old := downloadtest.Repository(t, map[string][]byte{"1.0.0": packedChart(t, "1.0.0")})
	newer := downloadtest.Repository(t, map[string][]byte{"1.1.0": packedChart(t, "1.1.0")})
	var published atomic.Pointer[downloadtest.Server]
	front := downloadtest.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		if server := published.Load(); server != nil {
			server.Config.Handler.ServeHTTP(w, r)
			return
		}
		w.WriteHeader(http.StatusServiceUnavailable)
	})
	createLogin(t, s, front, "outdated")
	s.StartController("--allow-host", front.Host())
	s.CreateApp("shop", fmt.Sprintf("interval: 1s, source: {configMapRef: null, url: %q, chart: demo, secretRef: {name: login}}", front.URL+"/charts"))

	if status := s.AwaitSaying("shop", v1alpha1.Reconciling, "503"); isStalled(status) {
		t.Error("an outage has stalled the App")
	}
	published.Store(old)
	s.AwaitSaying("shop", v1alpha1.Stalled, "check the credentials")
	s.Patch("Secret/login", "stringData: {password: "+downloadtest.Password+"}")
	s.AwaitReady("shop", 1)

	checks := old.Count("index.yaml")
	s.Eventually(func() bool { return old.Count("index.yaml") >= checks+2 })
	if count := old.Count(".tgz"); count != 1 {
		t.Errorf("the chart was downloaded %d times", count)
	}
	published.Store(newer)
	s.AwaitReady("shop", 2)
	expectDeployed(t, s, "shop", "1.1.0")
}

// fluxKind has the shape of Flux's GitRepository, as far as a consumer reads it.
const fluxKind = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: gitrepositories.source.toolkit.fluxcd.io},
  spec: {group: source.toolkit.fluxcd.io, scope: Namespaced, names: {kind: GitRepository, plural: gitrepositories},
    versions: [{name: v1, served: true, storage: true, subresources: {status: {}},
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}`

const fluxSource = `{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: flux},
  rules: [{apiGroups: [source.toolkit.fluxcd.io], resources: [gitrepositories], verbs: [get, list, watch]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: flux},
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: flux}, subjects: [{kind: ServiceAccount, name: ` + controllertest.Account + `}]}
---
{apiVersion: source.toolkit.fluxcd.io/v1, kind: GitRepository, metadata: {name: config}}`

func TestFluxSource(t *testing.T) {
	s := controllertest.New(t)
	var artifacts sync.Map
	var downloads atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		downloads.Add(1)
		data, found := artifacts.Load(r.URL.Path)
		if !found {
			http.NotFound(w, r)
			return
		}
		_, _ = w.Write(data.([]byte))
	}))
	t.Cleanup(server.Close)
	pack := func(value string) []byte {
		return archivetest.Files{"apps/shop/map.yaml": scenario.ConfigMap("shop", value), "apps/other/map.yaml": scenario.ConfigMap("other", value)}.Pack(t)
	}
	announce := func(commit string) {
		s.SetStatus("GitRepository.source.toolkit.fluxcd.io/config", fmt.Sprintf("artifact: {url: %q, digest: 'sha256:%x', revision: 'main@sha1:%s'}",
			server.URL+"/"+commit, sha256.Sum256(pack(commit)), commit))
	}
	s.Apply(fluxKind).Settles()
	s.Create(fluxSource)
	s.StartController("--allow-host", "127.0.0.1")
	s.CreateApp("shop", "interval: 1h, source: {configMapRef: null, fluxRef: {kind: GitRepository, name: config}, path: apps/shop}")
	s.AwaitSaying("shop", v1alpha1.Reconciling, "GitRepository config has no artifact yet")

	for i, commit := range []string{"first", "second"} {
		artifacts.Store("/"+commit, pack(commit))
		announce(commit)
		if status := s.AwaitReady("shop", i+1); status.Applied.Source != "main@sha1:"+commit {
			t.Errorf("the status has the revision %q", status.Applied.Source)
		}
		expectDeployed(t, s, "shop", commit)
	}
	if downloads.Load() != 2 || s.Get("ConfigMap/other") != nil {
		t.Errorf("it made %d downloads, or deployed what lies beside the path", downloads.Load())
	}

	// Flux has lost its files, and makes them again.
	announce("third")
	s.AwaitSaying("shop", v1alpha1.Reconciling, "404")
	artifacts.Store("/third", pack("third"))
	s.AwaitReady("shop", 3)

	artifacts.Store("/fourth", pack("altered"))
	announce("fourth")
	s.AwaitSaying("shop", v1alpha1.Reconciling, "does not have the digest")
	expectDeployed(t, s, "shop", "third")
}

func TestHostsAreRefused(t *testing.T) {
	s := controllertest.New(t)
	refused := downloadtest.Serve(t, func(http.ResponseWriter, *http.Request) {})
	allowed := downloadtest.Serve(t, func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, refused.URL, http.StatusFound) })
	createLogin(t, s, allowed, downloadtest.Password)

	byDefault := s.StartController()
	createAppFrom(s, "direct", fmt.Sprintf("url: %q, secretRef: {name: login}", refused.URL+"/app.yaml"))
	createAppFrom(s, "registry", fmt.Sprintf("url: %q, secretRef: {name: login}", "oci://"+refused.Host()+"/demo:1.0.0"))
	s.AwaitSaying("direct", v1alpha1.Stalled, "the host is not allowed")
	s.AwaitSaying("registry", v1alpha1.Stalled, "the host is not allowed")
	byDefault.Stop()

	s.StartController("--allow-host", allowed.Host())
	createAppFrom(s, "redirected", fmt.Sprintf("url: %q, secretRef: {name: login}", allowed.URL+"/app.yaml"))
	s.AwaitSaying("redirected", v1alpha1.Stalled, "the host is not allowed: "+refused.Host())
	if refused.Requests.Load() > 0 || allowed.Requests.Load() == 0 {
		t.Errorf("the refused host got %d requests, and the allowed one %d", refused.Requests.Load(), allowed.Requests.Load())
	}
}
