package kustomize_test

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/kustomize/api/krusty"

	"github.com/settle/settle/internal/archive/archivetest"
	"github.com/settle/settle/internal/download/downloadtest"
	"github.com/settle/settle/internal/kube"
	"github.com/settle/settle/internal/sops"
	"github.com/settle/settle/internal/sops/sopstest"
	"github.com/settle/settle/internal/testprogram"
	"github.com/settle/settle/manifest"
	"github.com/settle/settle/source"
	"github.com/settle/settle/source/helm"
	"github.com/settle/settle/source/kustomize"
)

func demo(version string) archivetest.Files {
	return archivetest.Files{
		"Chart.yaml":       "{apiVersion: v2, name: demo, version: " + version + "}",
		"values.yaml":      "colour: red\nsize: 10000000\nlist: [{name: a}]\nnested: {a: 1, b: 2}\nold: yes\n",
		"crds/widget.yaml": "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.example.test}}",
		"templates/config.yaml": `apiVersion: v1
kind: ConfigMap
metadata: {name: {{ .Release.Name }}, namespace: {{ .Release.Namespace }}}
data:
  values: {{ toJson .Values | quote }}
  version: {{ .Chart.Version }}
  facts: {{ .Capabilities.APIVersions.Has "example.test/v1" }} {{ eq .Capabilities.KubeVersion.Minor "29" }} {{ .Release.IsInstall }}`,
		"templates/pods.yaml": `{{ range $name, $hook := dict "plain" "" "hook" "pre-install" "test" "test" "both" "post-install,test" }}
---
apiVersion: v1
kind: Pod
metadata:
  name: {{ $.Release.Name }}-{{ $name }}-{{ $.Release.Namespace }}
  {{ with $hook }}annotations: {helm.sh/hook: "{{ . }}"}{{ end }}
spec: {containers: [{name: main, image: web, envFrom: [{configMapRef: {name: {{ $.Release.Name }}}}]}]}
{{ end }}`,
	}
}

// withCharts adds the chart "demo" to some folders, and the values files to "app".
func withCharts(files tree, homes ...string) tree {
	all := tree{"app/one.yaml": "colour: blue\nnested: {a: 3}\nextra: 1\n", "app/two.yaml": "colour: green\nnested: {b: null}\n"}
	for _, home := range homes {
		maps.Copy(all, archivetest.Files{}.With(home+"/demo", demo("1.0.0")))
	}
	maps.Copy(all, files)
	return all
}

func listFiles(t *testing.T) (names []string) {
	t.Helper()
	if err := filepath.WalkDir(".", func(path string, _ fs.DirEntry, err error) error {
		names = append(names, path)
		return err
	}); err != nil {
		t.Fatal(err)
	}
	return names
}

// sameAsKustomize builds "app" in both ways. The real helm goes second, as it writes into chartHome.
func sameAsKustomize(t *testing.T, o kustomize.Options) {
	t.Helper()
	options := krusty.MakeDefaultOptions()
	options.PluginConfig.HelmConfig.Enabled = true
	options.PluginConfig.HelmConfig.Command = testprogram.Find(t, "helm")
	t.Setenv("KUBECONFIG", os.DevNull)
	t.Setenv("HELM_NAMESPACE", "default")

	before := listFiles(t)
	o.Cache = &helm.Cache{Dir: os.DevNull}
	input, err := kustomize.NewWith("app", o).Render(t.Context(), source.Target{App: "unused"})
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(before, listFiles(t)); diff != "" {
		t.Errorf("files were written:\n%s", diff)
	}
	sorted := func(objects []manifest.Object) []map[string]any {
		return contents(slices.SortedFunc(slices.Values(objects), func(a, b manifest.Object) int { return a.Ref().Compare(b.Ref()) }))
	}
	if diff := cmp.Diff(sorted(buildWithKustomize(t, options, "app")), sorted(slices.Concat(input.Objects, input.Tests))); diff != "" {
		t.Error(diff)
	}
}

func TestLocalChartsGiveWhatKustomizeGives(t *testing.T) {
	const inline = "valuesInline: {colour: pink, size: null, list: [{name: b}], nested: {c: 4}, big: 20000000}"
	chart := func(fields string) tree {
		return tree{"app/kustomization.yaml": "helmCharts: [{name: demo, " + fields + "}]"}
	}
	for name, files := range map[string]tree{
		"defaults":     chart(""),
		"settings":     chart("releaseName: shop, namespace: prod, includeCRDs: true, kubeVersion: 1.29.0, apiVersions: [example.test/v1]"),
		"skipHooks":    chart("skipHooks: true, includeCRDs: true, nameTemplate: shop"),
		"skipTests":    chart("skipTests: true"),
		"files":        chart("valuesFile: one.yaml, additionalValuesFiles: [two.yaml]"),
		"override":     chart(inline),
		"over a file":  chart("valuesFile: one.yaml, additionalValuesFiles: [two.yaml, one.yaml], " + inline),
		"merge":        chart("valuesMerge: merge, " + inline),
		"under a file": chart("valuesMerge: merge, valuesFile: one.yaml, " + inline),
		"replace":      chart("valuesMerge: replace, valuesFile: one.yaml, " + inline),
		"transformed": {"app/kustomization.yaml": `{helmGlobals: {chartHome: vendor}, helmCharts: [{name: demo, releaseName: a}, {name: demo, releaseName: b}],
  namespace: shop, namePrefix: x-, images: [{name: web, newTag: "2"}], buildMetadata: [originAnnotations], configMapGenerator: [{name: own}],
  patches: [{target: {kind: Pod}, patch: '- {op: add, path: /spec/hostname, value: h}'}]}`},
		"a shared base and a component": {
			"app/kustomization.yaml":    "{namespace: outer, resources: [../middle, ../base], components: [../part]}",
			"middle/kustomization.yaml": "{namespace: inner, resources: [../base]}",
			"base/kustomization.yaml":   "helmCharts: [{name: demo}]",
			"part/kustomization.yaml":   "{kind: Component, helmCharts: [{name: demo, releaseName: part}]}",
		},
	} {
		t.Run(name, func(t *testing.T) {
			withCharts(files, "app/charts", "app/vendor", "base/charts", "part/charts").enter(t)
			sameAsKustomize(t, kustomize.Options{})
		})
	}
}

func TestRemoteChartsGiveWhatKustomizeGives(t *testing.T) {
	files := map[string][]byte{"index.yaml": []byte("apiVersion: v1\nentries:\n  demo:\n")}
	tags := map[string]downloadtest.Artifact{}
	for _, version := range []string{"1.0.0", "1.1.0", "2.0.0-rc.1"} {
		archive := archivetest.Files{}.With("demo", demo(version)).Pack(t)
		files[version+".tgz"] = archive
		files["index.yaml"] = fmt.Appendf(files["index.yaml"], "  - {apiVersion: v2, name: demo, version: %s, urls: [%[1]s.tgz]}\n", version)
		tags[version] = downloadtest.Chart(archive)
	}
	// kustomize gives helm a home with no logins, so these servers ask for none.
	repository := downloadtest.Serve(t, func(w http.ResponseWriter, r *http.Request) { _, _ = w.Write(files[filepath.Base(r.URL.Path)]) })
	private := downloadtest.Registry(t, tags)
	registry := downloadtest.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		r.Header.Set("Authorization", "Bearer granted")
		private.Config.Handler.ServeHTTP(w, r)
	})
	downloadtest.NewHome(t)
	t.Setenv("SSL_CERT_FILE", repository.CAFile)
	for name, fields := range map[string]string{
		"repository": "repo: '" + repository.URL + "/charts', version: 1.0.0, valuesMerge: merge, valuesInline: {colour: pink, new: 1}",
		"devel":      "repo: '" + repository.URL + "/charts', devel: true",
		"registry":   "repo: 'oci://" + registry.Host() + "/team/', version: 1.1.0, valuesFile: one.yaml",
		"kept copy":  "repo: '" + repository.URL + "/charts', version: 9.0.0",
	} {
		t.Run(name, func(t *testing.T) {
			withCharts(tree{"app/kustomization.yaml": "helmCharts: [{name: demo, " + fields + "}]"}, "app/charts/demo-9.0.0").enter(t)
			sameAsKustomize(t, kustomize.Options{CAFile: repository.CAFile})
		})
	}
}

func TestChartInARemoteBaseGivesWhatKustomizeGives(t *testing.T) {
	git := testprogram.Find(t, "git")
	remote := archivetest.Files{"kustomization.yaml": "helmCharts: [{name: demo}]"}.With("charts/demo", demo("1.0.0")).Write(t)
	for _, args := range []string{"init", "add .", "-c user.name=a -c user.email=a@example.test -c commit.gpgSign=false commit -m first"} {
		if output, err := exec.Command(git, append([]string{"-C", remote}, strings.Fields(args)...)...).CombinedOutput(); err != nil {
			t.Fatalf("git %s: %v: %s", args, err, output)
		}
	}
	tree{"app/kustomization.yaml": "{namespace: shop, resources: ['file://" + filepath.ToSlash(remote) + "']}"}.enter(t)
	sameAsKustomize(t, kustomize.Options{})
}

func TestChartsObjectsKeepWhatIsKnownOfThem(t *testing.T) {
	withCharts(tree{
		"app/kustomization.yaml":  "{resources: [../base], namePrefix: x-, namespace: shop}",
		"base/kustomization.yaml": "helmCharts: [{name: demo, releaseName: a, includeCRDs: true}]",
	}, "base/charts").enter(t)
	input, err := kustomize.New("app").Render(t.Context(), source.Target{Namespace: "other"})
	if err != nil {
		t.Fatal(err)
	}
	want := map[string]string{"CustomResourceDefinition": "crds/widget.yaml", "ConfigMap": "templates/config.yaml", "Pod": "templates/pods.yaml"}
	for _, object := range slices.Concat(input.Objects, input.Tests) {
		file := want[object.GetKind()]
		if object.Origin.File != filepath.Join("base/charts/demo", file) || object.InCRDsFolder != strings.HasPrefix(file, "crds") {
			t.Errorf("%s is from %s, and InCRDsFolder is %t", object.Ref(), object.Origin, object.InCRDsFolder)
		}
	}
	if len(input.Objects) != 5 || len(input.Tests) != 1 || len(input.Sources) != 2 || input.Sources[1].Version != "1.0.0" {
		t.Errorf("%d objects and %d tests from %v", len(input.Objects), len(input.Tests), input.Sources)
	}
	if len(input.Warnings) != 3 || !strings.Contains(input.Warnings[0], `set ApplyOptions.Namespace to "shop"`) {
		t.Errorf("warnings: %q", input.Warnings)
	}
}

func TestFaultyChartsAreExplained(t *testing.T) {
	for fields, want := range map[string]string{
		"name: other":                                            `app/kustomization.yaml: helmCharts: chart "other" names no repo, and is not at "app/charts/other"`,
		"version: 1.0.0":                                         "a chart has no name",
		"name: demo, valuesMerge: both":                          "valuesMerge must be",
		"name: demo, nameTemplate: '{{ now }}'":                  "use releaseName",
		"name: demo, valuesFile: gone.yaml":                      "app/gone.yaml: no such file",
		"name: demo, valuesFile: ../outside.yaml":                "not in or below",
		"name: demo, valuesFile: bad.yaml":                       "app/bad.yaml:2: invalid YAML",
		"name: demo, valuesInline: {list: hunter2}":              "cannot be merged with valuesInline",
		"name: demo, valuesFile: bad.yaml, valuesInline: {a: b}": "app/bad.yaml:2: invalid YAML",
	} {
		withCharts(tree{"app/kustomization.yaml": "helmCharts: [{" + fields + "}]", "app/bad.yaml": "a: b\nc: hunter2: d\n", "outside.yaml": "a: b"}, "app/charts").enter(t)
		if _, err := render(t); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s\n got: %v\nwant: %s", fields, err, want)
		}
	}
}

func TestRepositorysOutageIsNoFaultOfTheInput(t *testing.T) {
	downloadtest.NewHome(t)
	down := downloadtest.Serve(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) })
	tree{"app/kustomization.yaml": "helmCharts: [{name: demo, repo: '" + down.URL + "'}]"}.enter(t)
	if _, err := kustomize.NewWith("app", kustomize.Options{CAFile: down.CAFile}).Render(t.Context(), source.Target{}); !errors.Is(err, source.ErrUnavailable) {
		t.Errorf("got %v", err)
	}
}

func TestOnlyTheUsersOwnChartHomeMayBeElsewhere(t *testing.T) {
	withCharts(tree{"app/kustomization.yaml": "{helmGlobals: {chartHome: ../charts}, helmCharts: [{name: demo}]}"}, "charts").enter(t)
	if _, err := render(t); err != nil {
		t.Error(err)
	}
	unpacked := source.Target{Decrypter: sops.Packaged{}}
	if _, err := kustomize.New("app").Render(t.Context(), unpacked); err == nil || !strings.Contains(err.Error(), "reaches outside") {
		t.Errorf("in an archive: %v", err)
	}
}

func TestChartsValuesAreDecryptedBeforeTheyAreMerged(t *testing.T) {
	withCharts(tree{
		"app/kustomization.yaml": "helmCharts: [{name: demo, valuesFile: secret.yaml, valuesInline: {user: me}}]",
		"app/secret.yaml":        sopstest.NewKey(t).Use().Encrypt("yaml", "password: hunter2\n"),
	}, "app/charts").enter(t)
	input, err := kustomize.New("app").Render(t.Context(), source.Target{Decrypter: new(decrypter)})
	if err != nil {
		t.Fatal(err)
	}
	if values := kube.Of(input.Objects[0].Unstructured).Text("data", "values"); !strings.Contains(values, `"password":"hunter2"`) || !strings.Contains(values, `"user":"me"`) {
		t.Errorf("the values are %s", values)
	}
}

func TestSkipHooksKnowsAHookWhoseWeightHasNoQuotes(t *testing.T) {
	tree{
		"app/kustomization.yaml":              "helmCharts: [{name: demo, skipHooks: true}]",
		"app/charts/demo/Chart.yaml":          "{apiVersion: v2, name: demo, version: 1.0.0}",
		"app/charts/demo/templates/kept.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: kept}}",
		"app/charts/demo/templates/hook.yaml": `{apiVersion: v1, kind: ConfigMap,
  metadata: {name: hook, annotations: {helm.sh/hook: pre-install, helm.sh/hook-weight: 5}}}`,
	}.enter(t)
	input, err := kustomize.New("app").Render(t.Context(), source.Target{})
	if err != nil || len(input.Objects) != 1 || input.Objects[0].GetName() != "kept" {
		t.Errorf("got %v and %v", input.Objects, err)
	}
}
