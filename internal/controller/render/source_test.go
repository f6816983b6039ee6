package render

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/settle/settle/manifest"
	"github.com/settle/settle/report"
	"github.com/settle/settle/source"
)

const plainMap = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n"

func TestWorkerReturnsWhatARenderInThisProcessWould(t *testing.T) {
	t.Parallel()
	pool, _ := startPool(t, Limits{})
	cluster := facts{past: source.Past{Revision: 4, Installed: true}, get: func(_ context.Context, name string) (*unstructured.Unstructured, error) {
		if name == "absent" {
			return nil, nil
		}
		return &unstructured.Unstructured{Object: map[string]any{"size": int64(12345678), "data": map[string]any{"key": "/wD+c2VjcmV0"}}}, nil
	}}
	chart := chartOf(`{{ (lookup "v1" "Secret" "a" "b").size }} {{ lookup "v1" "Secret" "a" "absent" }} {{ len (lookup "v1" "ConfigMap" "a" "").items }} ` +
		`{{ .Release.Revision }} {{ .Release.IsUpgrade }} {{ .Capabilities.KubeVersion }} {{ .Capabilities.APIVersions }} {{ .Values.word }}`)
	chart.Files["crds/a.yaml"] = []byte("\n" + plainMap)
	chart.Files["templates/NOTES.txt"] = []byte("Hello")
	chart.Files["templates/test.yaml"] = []byte(plainMap + "  annotations: {helm.sh/hook: test}\n  name: b\n")
	chart.Values = []Values{{Name: "given", Data: []byte("word: hunter2"), Secret: true}}
	failing := chartOf(`{{ fail .Values.word }}`)
	failing.Values = chart.Values
	jobs := map[string]Job{
		"a chart":         chart,
		"a failing chart": failing,
		"a kustomization": jobOf("kustomization.yaml", "{namePrefix: x-, resources: [a.yaml]}", "a.yaml", plainMap),
		"faults in files": jobOf("a.yaml", plainMap+"data: {a: &x b, c: *x}", "b.yaml", "\nkind: [", "c.yaml", "kind: Secret"),
		"one file":        {Name: "shop", Data: []byte(plainMap + "data: {a: &x b, c: *x}")},
		"an empty file":   {Name: "shop", Data: []byte{}},
		"a package": jobOf("params.yaml", "parameters: [{name: PASSWORD, default: hunter2}]", "templates/a.yaml", plainMap, "operator.yaml", `
name: shop
operatorVersion: 1.0.0
tasks: [{name: a, kind: Apply, spec: {resources: [a.yaml]}}, {name: b, kind: Delete, spec: {resources: [a.yaml]}}]
plans:
  deploy: {phases: [{name: p, steps: [{name: s, tasks: [a]}]}]}
  cleanup: {phases: [{name: p, steps: [{name: s, tasks: [b]}]}]}
`),
	}
	for name, job := range jobs {
		t.Run(name, func(t *testing.T) {
			target := in("a", cluster)
			if name == "a package" {
				// A package makes up a salt unless it remembers one.
				first, _ := job.source().Render(t.Context(), in("a", facts{}))
				target.Cluster = facts{past: source.Past{Memory: first.Memory, UnfinishedPlan: "deploy"}}
			}
			want, wantErr := job.source().Render(t.Context(), target)
			if fails := strings.Contains(name, "fa"); fails != (wantErr != nil) || job.isHarmless() {
				t.Fatalf("the case does not test what it should: %v", wantErr)
			}
			got, err := pool.Source(job).Render(t.Context(), target)
			if diff := cmp.Diff(want, got, cmpopts.IgnoreUnexported(manifest.Object{})); diff != "" {
				t.Error(diff)
			}
			wantPlace, _ := errors.AsType[*manifest.Error](wantErr)
			place, _ := errors.AsType[*manifest.Error](err)
			if fmt.Sprint(err) != fmt.Sprint(wantErr) || !cmp.Equal(place, wantPlace) {
				t.Errorf("got the error %v at %v, want %v at %v", err, place, wantErr, wantPlace)
			}
		})
	}
	if workers := pool.workers(); len(workers) != 1 {
		t.Errorf("jobs that came one by one have left %d workers", len(workers))
	}
}

func TestErrorsKeepTheirCauses(t *testing.T) {
	t.Parallel()
	placed := &manifest.Error{Origin: manifest.Origin{File: "a.yaml", Line: 3}, Message: "wrong"}
	sent := errors.Join(fmt.Errorf("chart: %w", placed), fmt.Errorf("%w: %w", source.ErrUnavailable, errors.New("down")))
	got := faultOf(sent).err()
	place, _ := errors.AsType[*manifest.Error](got)
	if got.Error() != sent.Error() || !errors.Is(got, source.ErrUnavailable) || !cmp.Equal(place, placed) {
		t.Errorf("got %v", got)
	}

	pool, _ := startPool(t, Limits{})
	denial := apierrors.NewForbidden(schema.GroupResource{Resource: "secrets"}, "b", errors.New("no role allows it"))
	cluster := facts{get: func(context.Context, string) (*unstructured.Unstructured, error) { return nil, denial }}
	_, err := pool.Source(chartOf(`{{ lookup "v1" "Secret" "a" "b" }}`)).Render(t.Context(), in("a", cluster))
	if !errors.Is(err, denial) || !strings.Contains(err.Error(), "templates/map.yaml") {
		t.Errorf("got %v", err)
	}
}

func TestSmallManifestsNeedNoWorker(t *testing.T) {
	t.Parallel()
	pool := NewPool(Limits{})
	job := jobOf("a.yaml", plainMap)
	job.From = report.Source{Location: "configmap/shop", Digest: "sha256:abc"}
	input, err := pool.Source(job).Render(t.Context(), in("a", facts{}))
	if err != nil || len(pool.workers()) > 0 {
		t.Fatalf("got %v, with %d workers", err, len(pool.workers()))
	}
	if got := input.Objects[0].OriginOf("metadata", "name").String(); got != "shop/a.yaml:4" {
		t.Errorf("the name is at %s", got)
	}
	if want := (report.Source{Kind: report.ManifestsSource, Location: "configmap/shop", Digest: "sha256:abc"}); input.Sources[0] != want {
		t.Errorf("got the source %+v", input.Sources[0])
	}
	for name, job := range map[string]Job{
		"large":           jobOf("a.yaml", strings.Repeat(" ", maxInProcess)),
		"an archive":      jobOf("a.yaml", "\x1f\x8b"),
		"a kustomization": jobOf("base/Kustomization", ""),
		"a chart":         jobOf(`Chart.yaml\.`, ""),
		"aliases":         {Data: []byte("[&a [x], *a]")},
	} {
		if job.isHarmless() {
			t.Errorf("%s would be rendered with no limits", name)
		}
	}
}
