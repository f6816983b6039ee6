package auto_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/settle/settle/internal/download/downloadtest"
	"github.com/settle/settle/source"
	"github.com/settle/settle/source/auto"
)

const encryptedFile = "password: ENC[AES256_GCM,data:AAAA,iv:AAAA,tag:AAAA,type:str]\nsops:\n  mac: ENC[AES256_GCM,data:AAAA,iv:AAAA,tag:AAAA,type:str]\n  version: 3.9.0\n"

// outside returns what fills in URL and DISK: a server that must get no request, and a folder with all that the tests ask of it.
func outside(t *testing.T) *strings.Replacer {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("%s was requested", r.URL) }))
	t.Cleanup(server.Close)
	disk := filepath.ToSlash(overlay.With("demo", chart).With("operator", operator).Write(t))
	return strings.NewReplacer("URL", server.URL, "HOST", server.Listener.Addr().String(), "DISK", disk, "UP", strings.Repeat("../", 20)+disk[1:])
}

func TestBundledKustomizationReachesNothingElse(t *testing.T) {
	fill := outside(t)
	const remote, onDisk = "is remote, and only the source's own files are read", "is outside the source"
	for text, want := range map[string]string{
		"resources: ['URL/a.yaml?token=hunter2']":                          remote,
		"Resources: [HTTP://me:hunter2@HOST/a.yaml]":                       remote,
		"bases: [URL/team/repo//base]":                                     remote,
		"components: ['git::URL/team/repo']":                               remote,
		"components: ['file://DISK']":                                      remote,
		"crds: [URL/a]":                                                    remote,
		"configurations: [URL/a]":                                          remote,
		"openapi: {path: URL/a}":                                           remote,
		"patches: [{path: URL/a}]":                                         remote,
		"patchesJson6902: [{path: URL/a, target: {name: a}}]":              remote,
		"patchesStrategicMerge: [URL/a]":                                   remote,
		`patchesStrategicMerge: ["URL/a#\nhunter2"]`:                       remote,
		"replacements: [{path: URL/a}]":                                    remote,
		"configMapGenerator: [{name: a, files: [key=URL/a]}]":              remote,
		"configMapGenerator: [{name: a, env: URL/a}]":                      remote,
		"secretGenerator: [{name: a, envs: [URL/a]}]":                      remote,
		"generators: [URL/a]":                                              remote,
		"transformers: [URL/a]":                                            remote,
		"validators: [URL/a]":                                              remote,
		"helmCharts: [{name: own, valuesFile: URL/a}]":                     remote,
		"helmCharts: [{name: own, additionalValuesFiles: [URL/a]}]":        remote,
		"helmCharts: [{name: demo, repo: URL}]":                            "charts are not fetched",
		"helmChartInflationGenerator: [{chartName: a, chartRepoUrl: URL}]": "charts are not fetched",
		"transformers: [charts]":                                           "list its files instead",
		"resources: [DISK/a.yaml]":                                         onDisk,
		"resources: [UP]":                                                  onDisk,
		"configMapGenerator: [{name: a, files: [UP/a.yaml]}]":              onDisk,
		"{helmGlobals: {chartHome: DISK}, helmCharts: [{name: demo}]}":     onDisk,
		"helmCharts: [{name: ../UP/demo}]":                                 onDisk,
		"helmCharts: [{name: own, valuesFile: DISK/demo/values.yaml}]":     "is not in or below",
	} {
		t.Run(text, func(t *testing.T) {
			own := files{"kustomization.yaml": fill.Replace(text)}.With("charts/own", chart)
			expectRefusal(t, bundleOf(own, ""), want)
			// A file that has another use first is checked all the same.
			nested := files{"kustomization.yaml": "{resources: [base], configMapGenerator: [{name: k, files: [base/kustomization.yaml]}]}"}.With("base", own)
			if !strings.Contains(text, "helmChart") {
				expectRefusal(t, bundleOf(nested, ""), want)
			}
		})
	}
}

func TestBundledPluginsReachNothingElse(t *testing.T) {
	fill := outside(t)
	for config, want := range map[string]string{
		"kind: PatchTransformer, path: URL/a":                            "is remote",
		"kind: PatchTransformer, PATH: URL/a":                            "is remote",
		"kind: PatchTransformer, note: &a URL/a, path: *a":               "is remote",
		"kind: PatchTransformer, path: URL/a, files: 3":                  "not a valid configuration",
		"kind: PatchJson6902Transformer, target: {name: a}, path: URL/a": "is remote",
		"kind: PatchStrategicMergeTransformer, paths: [URL/a]":           "is remote",
		"kind: ReplacementTransformer, replacements: [{path: URL/a}]":    "is remote",
		"kind: ValueAddTransformer, targetFilePath: URL/a":               "is remote",
		"kind: ConfigMapGenerator, files: [key=URL/a]":                   "is remote",
		"kind: SecretGenerator, envs: [URL/a]":                           "is remote",
		"kind: ConfigMapGenerator, files: [DISK/a.yaml]":                 "no such file",
		"kind: HelmChartInflationGenerator, name: demo, repo: URL":       "needs the helm program",
	} {
		config = fill.Replace("{apiVersion: builtin, metadata: {name: a}, " + config + "}")
		field := "transformers"
		if strings.Contains(config, "Generator") {
			field = "generators"
		}
		for _, all := range []files{
			{"kustomization.yaml": field + ": ['" + config + "']"},
			{"kustomization.yaml": field + ": [./a.yaml]", "a.yaml": "---\n" + config},
			{"kustomization.yaml": field + ": [a.yaml]", "a.yaml": "apiVersion: v1\nkind: List\nitems: [" + config + "]"},
		} {
			expectRefusal(t, bundleOf(all, ""), want)
		}
	}
	function := "apiVersion: example.com/v1\nkind: Run\nmetadata:\n  name: a\n  annotations:\n    config.kubernetes.io/function: 'exec: {path: ./absent}'"
	expectRefusal(t, bundleOf(files{"kustomization.yaml": "generators: [a.yaml]", "a.yaml": function}, ""), "it uses a plugin")
}

func TestBundledChartReachesNothingElse(t *testing.T) {
	fill := outside(t)
	stored := downloadtest.Repository(t, map[string][]byte{"1.0.0": files{}.With("demo", chart).Pack(t)})
	downloadtest.NewHome(t).AddRepository(stored)
	t.Setenv("SETTLE_TEST_WORD", "hunter2")
	const notFetched = "dependencies are not fetched; run helm dependency build on the chart"
	for repository, want := range map[string]string{
		"URL": notFetched, "oci://HOST": notFetched, "@ours": notFetched,
		"file://DISK/demo": "is outside the source", "file://UP/demo": "is outside the source", "file://.": "depends on itself",
	} {
		declared := "{apiVersion: v2, name: top, version: 1.0.0, dependencies: [{name: demo, version: 1.0.0, repository: '" + fill.Replace(repository) + "'}]}"
		expectRefusal(t, bundleOf(chart.With("", files{"Chart.yaml": declared}), ""), want)
	}
	for _, reference := range []string{"URL/schema.json", "file://DISK/a.yaml", "other.json"} {
		schema := files{"values.schema.json": `{"$ref": "` + fill.Replace(reference) + `"}`}
		expectRefusal(t, bundleOf(chart.With("", schema), ""), "can refer only to itself")
		expectRefusal(t, bundleOf(chart.With("charts/sub", chart.With("", schema)), ""), "can refer only to itself")
	}
	expectRefusal(t, bundleOf(chart.With("", files{"values.schema.json": fill.Replace(`{"$schema": "URL/meta"}`)}), ""), "can refer only to itself")
	for want, format := range map[string]files{"not defined": chart, "have no function": operator} {
		for _, function := range []string{"env", "expandenv"} {
			expectRefusal(t, bundleOf(format.With("", files{"templates/a.yaml": configMap("{{ " + function + ` "SETTLE_TEST_WORD" }}`)}), ""), want)
		}
	}
	expect(t, bundleOf(chart.With("", files{"templates/a.yaml": configMap(fill.Replace(`a{{ getHostByName "localhost" }}{{ .Files.Get "DISK/a.yaml" }}`))}), ""), "a")
	for reference, want := range map[string]string{"DISK/operator": "the path leaves", "URL/a.tgz": "add a.tgz to the source", "demo": "add demo to the source"} {
		parent := strings.Replace(operator["operator.yaml"], "kind: Apply, spec: {resources: [a.yaml]}", "kind: KudoOperator, spec: {package: '"+fill.Replace(reference)+"'}", 1)
		expectRefusal(t, bundleOf(operator.With("", files{"operator.yaml": parent}), ""), want)
	}
	if count := stored.Requests.Load(); count > 0 {
		t.Errorf("the user's repository got %d requests", count)
	}
}

type unusedDecrypter struct{ t *testing.T }

func (d unusedDecrypter) Decrypt(_ context.Context, name string, data []byte) ([]byte, error) {
	d.t.Errorf("%s was given to the decrypter", name)
	return data, nil
}

func TestBundleIsNeverDecrypted(t *testing.T) {
	for _, b := range []auto.Bundle{
		{Data: []byte(encryptedFile)},
		bundleOf(plain.With("", files{"c.yaml": encryptedFile}), ""),
		bundleOf(files{"kustomization.yaml": "secretGenerator: [{name: a, files: [a.yaml]}]", "a.yaml": encryptedFile}, ""),
		bundleOf(chart.With("", files{"values.yaml": encryptedFile}), ""),
		bundleOf(chart, "", encryptedFile),
		bundleOf(operator, "", encryptedFile),
	} {
		expectRefusal(t, b, "encrypted with SOPS, and no keys are used here")
		if _, err := b.Render(t.Context(), source.Target{App: "app", Decrypter: unusedDecrypter{t}}); err == nil {
			t.Error("a run's decrypter opened it")
		}
	}
}
