package controller_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/settle/settle"
	"github.com/settle/settle/e2e/internal/controllertest"
	"github.com/settle/settle/e2e/internal/scenario"
	"github.com/settle/settle/internal/archive/archivetest"
	"github.com/settle/settle/internal/controller/api/v1alpha1"
	"github.com/settle/settle/internal/download/downloadtest"
)

// mapTemplate makes a ConfigMap, named as the App is, whose value is what the actions render to.
func mapTemplate(actions string) string {
	return "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {{ .Release.Name }}\ndata:\n  value: '" + actions + "'\n"
}

func TestSourceReachesNothingButItsOwnFiles(t *testing.T) {
	s := controllertest.New(t)
	server := downloadtest.Serve(t, func(http.ResponseWriter, *http.Request) {})
	disk := filepath.ToSlash(archivetest.Files{"private.yaml": "private", "Chart.yaml": "{apiVersion: v2, name: demo, version: 1.0.0}"}.Write(t))
	other := s.NewNamespace()
	s.In(other).Create(scenario.Secret("theirs", "private"))
	chart := func(file, content string) archivetest.Files {
		return archivetest.Files{"Chart.yaml": "{apiVersion: v2, name: shop, version: 1.0.0}", "templates/map.yaml": mapTemplate("")}.With("", archivetest.Files{file: content})
	}
	depending := func(repository string) archivetest.Files {
		return chart("Chart.yaml", fmt.Sprintf("{apiVersion: v2, name: shop, version: 1.0.0, dependencies: [{name: demo, version: 1.0.0, repository: %q}]}", repository))
	}
	apps := map[string]struct {
		files archivetest.Files
		want  string
	}{
		"remote-base":  {archivetest.Files{"kustomization.yaml": "resources: [" + server.URL + "/team/repo]"}, "is remote"},
		"local-file":   {archivetest.Files{"kustomization.yaml": "configMapGenerator: [{name: local-file, files: [" + disk + "/private.yaml]}]"}, "is outside the source"},
		"remote-chart": {archivetest.Files{"kustomization.yaml": "helmCharts: [{name: demo, repo: " + server.URL + "}]"}, "charts are not fetched"},
		"dependency":   {depending(server.URL), "dependencies are not fetched"},
		"local-chart":  {depending("file://" + disk), "is outside the source"},
		"schema":       {chart("values.schema.json", `{"$ref": "`+server.URL+`/schema.json"}`), "can refer only to itself"},
		"environment":  {chart("templates/map.yaml", mapTemplate(`{{ env "HOME" }}`)), `function "env" not defined`},
		"encrypted":    {chart("values.yaml", "a: ENC[AES256_GCM,data:AAAA,iv:AAAA,tag:AAAA,type:str]\nsops: {version: 3.9.0, mac: 'ENC[AES256_GCM,data:AAAA,iv:AAAA,tag:AAAA,type:str]'}"), "no keys are used"},
		"lookup":       {chart("templates/map.yaml", mapTemplate(`{{ lookup "v1" "Secret" "`+other+`" "theirs" }}`)), s.Namespace + ":" + controllertest.Account},
	}
	// Even a host from which a source may come is not reached from within one.
	s.StartController("--allow-host", "127.0.0.1")
	for name, app := range apps {
		s.Create(fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: %s-source}, binaryData: {app.tgz: %q}}", name, base64.StdEncoding.EncodeToString(app.files.Pack(t))))
		s.CreateApp(name, "")
	}
	for name, app := range apps {
		s.AwaitApp(name, func(status v1alpha1.AppStatus) bool {
			return strings.Contains(readyOf(status).Message, app.want)
		})
		if s.Get("ConfigMap/"+name) != nil {
			t.Errorf("App %s made its object", name)
		}
	}
	if count := server.Requests.Load(); count > 0 {
		t.Errorf("the server got %d requests", count)
	}
}

// hanging would take hours, with little memory.
const hanging = `{{ range until 1000000 }}{{ $_ := bcrypt "x" }}{{ end }}`

func TestTemplateThatHangsOrHoardsHarmsNoOtherApp(t *testing.T) {
	s := started(t, "--render-memory", "64Mi", "--render-timeout", "1h")
	s.SetChart("hoarding", mapTemplate(`{{ $all := list }}{{ range until 400 }}{{ $all = append $all (repeat 1000000 "x") }}{{ end }}`))
	s.CreateApp("hoarding", "")
	s.AwaitSaying("hoarding", v1alpha1.Stalled, "rendering needs more memory than the limit of 64 MiB")

	for _, name := range []string{"hanging", "mended"} {
		s.SetChart(name, mapTemplate(hanging))
		s.CreateApp(name, "")
	}
	s.AwaitSaying("hanging", v1alpha1.Reconciling, "deploying")
	s.AwaitSaying("mended", v1alpha1.Reconciling, "deploying")
	s.Create(scenario.ConfigMap("existing", "looked up"))
	s.SetChart("healthy", mapTemplate(`{{ (lookup "v1" "ConfigMap" .Release.Namespace "existing").data.value }}`))
	s.CreateApp("healthy", "")
	s.AwaitReady("healthy", 1)
	expectDeployed(t, s, "healthy", "looked up")

	s.SetChart("mended", mapTemplate("mended"))
	s.AwaitReady("mended", 1)
}

func TestTemplateThatHangsStallsItsApp(t *testing.T) {
	s := started(t, "--render-timeout", "2s")
	s.SetChart(app, mapTemplate(hanging))
	s.CreateApp(app, "")
	s.AwaitSaying(app, v1alpha1.Stalled, "rendering took longer than the limit of 2s")
}

func TestASecretsValuesAreMaskedInEarlierRevisions(t *testing.T) {
	s := controllertest.New(t)
	const password = "correct-horse-battery"
	s.Create("{apiVersion: v1, kind: Secret, metadata: {name: values}, stringData: {values.yaml: 'word: " + password + "'}}")
	process := s.StartController()
	s.SetChart("shop", mapTemplate("is {{ .Values.word }}"))
	s.CreateApp("shop", "valuesFrom: [{kind: Secret, name: values}]")
	s.AwaitReady("shop", 1)
	expectDeployed(t, s, "shop", "is "+password)

	// A later revision has no such value, and the earlier one must still not show it.
	s.Patch("App.settle.dev/shop", "spec: {valuesFrom: null}")
	s.SetChart("shop", mapTemplate("last"))
	s.Eventually(func() bool { return valueOf(s, "shop") == "last" })
	stored, err := s.Settle.Get(t.Context(), settle.GetOptions{App: "shop", Namespace: s.Namespace, Revision: 1})
	if err != nil {
		t.Fatal(err)
	}
	history, err := s.Settle.History(t.Context(), settle.HistoryOptions{App: "shop", Namespace: s.Namespace, Revision: 1})
	if err != nil {
		t.Fatal(err)
	}
	all, err := json.Marshal([]any{stored, history, s.Events(), process.Log()})
	if err != nil || strings.Contains(string(all), password) || !strings.Contains(string(all), "is ***") {
		t.Errorf("the password is shown (%v):\n%s", err, all)
	}
}
