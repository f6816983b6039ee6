package policy

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/settle/settle/manifest"
)

// parse reads one object from each line, or from each block that is indented under one.
func parse(t testing.TB, source string) []manifest.Object {
	t.Helper()
	var objects []manifest.Object
	for i, document := range strings.Split(strings.ReplaceAll(strings.TrimSpace(source), "\n{", "\n---\n{"), "\n---\n") {
		data, err := yaml.YAMLToJSON([]byte(document))
		object := manifest.Object{Origin: manifest.Origin{File: "in.yaml", Line: i + 1}}
		if err == nil {
			err = object.UnmarshalJSON(data)
		}
		if err != nil {
			t.Fatalf("%s: %v", document, err)
		}
		objects = append(objects, object)
	}
	return objects
}

// object writes a line for parse. The name may be namespace/name.
func object(kind, name, annotations string, rest ...string) string {
	version := map[string]string{
		"Job": "batch/v1", "Deployment": "apps/v1", "CustomResourceDefinition": "apiextensions.k8s.io/v1", "Widget": "example.com/v1",
	}[kind]
	if version == "" {
		version = "v1"
	}
	namespace, name, found := strings.Cut(name, "/")
	if !found {
		namespace, name = "", namespace
	}
	return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {namespace: %q, name: %q, annotations: {%s}}, %s}\n",
		version, kind, namespace, name, annotations, strings.Join(rest, ", "))
}

// read also checks that the input is left alone.
func read(t *testing.T, source string, env Env) Set {
	t.Helper()
	objects := parse(t, source)
	set, err := Read(objects, env)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(parse(t, source), objects, cmpopts.IgnoreUnexported(manifest.Object{})); diff != "" {
		t.Fatalf("Read changed its input:\n%s", diff)
	}
	return set
}

func wantError(t *testing.T, source string, fragments ...string) {
	t.Helper()
	_, err := Read(parse(t, source), Env{})
	for _, fragment := range fragments {
		if err == nil || !strings.Contains(err.Error(), fragment) {
			t.Errorf("got error %v, want one with %q", err, fragment)
		}
	}
}

func TestAnnotations(t *testing.T) {
	kept, syncs := Keep{OnPrune: true, OnDelete: true}, []Moment{Install, Upgrade, Rollback}
	onInstall := &Hook{Before: []Moment{Install}, Serial: true}
	const preInstall = "helm.sh/hook: pre-install, "
	for _, test := range []struct {
		kind, annotations string
		want              Policy
		warning           string
	}{
		{annotations: `example.com/other: x, settle.dev/kept-from: shop`},
		{annotations: `settle.dev/requested-at: now, settle.dev/skip-cleanup: "true"`},
		{annotations: `settle.dev/wait: "false"`, want: Policy{NoWait: true}},
		{annotations: `settle.dev/timeout: 90s`, want: Policy{Timeout: 90 * time.Second}},
		{annotations: `settle.dev/prune: "false"`, want: Policy{Keep: kept}},
		{annotations: `settle.dev/replace: on-immutable`, want: Policy{Replace: ReplaceOnImmutable}},
		{annotations: `settle.dev/replace: always`, want: Policy{Replace: ReplaceOnChange}},
		{annotations: `settle.dev/create-only: "true"`, want: Policy{Write: CreateOnly}},
		{annotations: `settle.dev/create-only: ""`, want: Policy{Write: CreateOnly}},

		{annotations: `settle.dev/prune: "true", helm.sh/resource-policy: keep`, want: Policy{Disposable: true}},
		{annotations: `settle.dev/wait: "true", kapp.k14s.io/disable-wait: ""`},
		{annotations: `settle.dev/ready-when: "true", pulumi.com/skipAwait: "true", pulumi.com/waitFor: condition=Up`},
		{annotations: `settle.dev/ready-when: "true", settle.dev/wait: "false"`, want: Policy{NoWait: true}},
		{annotations: `settle.dev/create-only: "false", kapp.k14s.io/update-strategy: skip`},
		{annotations: `settle.dev/timeout: 1s, pulumi.com/timeoutSeconds: "5"`, want: Policy{Timeout: time.Second}},
		{annotations: `settle.dev/replace: on-immutable, kapp.k14s.io/update-strategy: always-replace`, want: Policy{Replace: ReplaceOnImmutable}},

		{annotations: `cli-utils.sigs.k8s.io/on-remove: keep`, want: Policy{Keep: kept}},
		{annotations: `client.lifecycle.config.k8s.io/deletion: detach`, want: Policy{Keep: kept}},
		{annotations: `client.lifecycle.config.k8s.io/mutation: ignore`, want: Policy{Write: CreateOnly}},

		{annotations: `kapp.k14s.io/update-strategy: fallback-on-replace`, want: Policy{Replace: ReplaceOnImmutable}},
		{annotations: `kapp.k14s.io/update-strategy: always-replace`, want: Policy{Replace: ReplaceOnChange}},
		{annotations: `kapp.k14s.io/update-strategy: skip`, want: Policy{Write: CreateOnly}},
		{annotations: `kapp.k14s.io/delete-strategy: orphan`, want: Policy{Keep: kept}},
		{annotations: `kapp.k14s.io/delete-strategy: ""`},
		{annotations: `kapp.k14s.io/disable-wait: ""`, want: Policy{NoWait: true}},
		{annotations: `kapp.k14s.io/exists: ""`, want: Policy{Write: AwaitOnly, Keep: kept}},
		{annotations: `kapp.k14s.io/noop: ""`, want: Policy{Write: Ignore, Keep: kept}},
		{annotations: `kapp.k14s.io/change-group: a, kapp.k14s.io/change-group.2: "{kind}-{name}"`, want: Policy{Groups: []string{"a", "ConfigMap-x"}}},
		{annotations: `kapp.k14s.io/change-rule: delete before deleting a`, want: Policy{Orders: []Order{{Deleting: true, Before: true, Group: "a"}}}},
		{annotations: `kapp.k14s.io/change-rule: delete after upserting a`},
		{annotations: `kapp.k14s.io/change-rule: upsert after deleting a`, warning: "upsert after deleting a"},
		{annotations: `kapp.k14s.io/renew-duration: 1h`, warning: "renew-duration"},
		{annotations: `kapp.k14s.io/disable-default-change-group-and-rules: ""`, want: Policy{NoInference: true}},

		{annotations: `pulumi.com/skipAwait: "true"`, want: Policy{NoWait: true}},
		{annotations: `pulumi.com/timeoutSeconds: "5"`, want: Policy{Timeout: 5 * time.Second}},
		{annotations: `pulumi.com/timeoutSeconds: soon`, warning: "timeoutSeconds"},
		{annotations: `pulumi.com/deletionPropagationPolicy: Orphan`, want: Policy{Propagation: "Orphan"}},
		{annotations: `pulumi.com/replaceUnready: "true"`, kind: "Job", want: Policy{Replace: ReplaceWhenFailed}},
		{annotations: `pulumi.com/replaceUnready: "true"`, warning: "only for Jobs"},

		{annotations: `kustomize.toolkit.fluxcd.io/prune: Disabled`, want: Policy{Keep: kept}},
		{annotations: `kustomize.toolkit.fluxcd.io/prune: "no"`, want: Policy{Keep: kept}, warning: "taken to mean"},
		{annotations: `kustomize.toolkit.fluxcd.io/force: enabled`, want: Policy{Replace: ReplaceOnImmutable}},
		{annotations: `kustomize.toolkit.fluxcd.io/ssa: Merge`, want: Policy{KeepManagers: true}},
		{annotations: `kustomize.toolkit.fluxcd.io/ssa: IfNotPresent`, want: Policy{Write: CreateOnly}},
		{annotations: `kustomize.toolkit.fluxcd.io/ssa: Ignore`, want: Policy{Write: Ignore, Keep: kept}},
		{annotations: `kustomize.toolkit.fluxcd.io/reconcile: disabled`, want: Policy{Write: Ignore, Keep: kept}},

		{annotations: `argocd.argoproj.io/sync-wave: "-2"`, want: Policy{Wave: -2}},
		{annotations: `argocd.argoproj.io/sync-options: Prune=false`, want: Policy{Keep: Keep{OnPrune: true}}},
		{annotations: `argocd.argoproj.io/sync-options: Delete=false`, want: Policy{Keep: Keep{OnDelete: true}}},
		{annotations: `argocd.argoproj.io/sync-options: Prune=confirm`, want: Policy{Keep: Keep{OnPrune: true}}, warning: "Prune=confirm"},
		{annotations: `argocd.argoproj.io/sync-options: "Force=true, Replace=true"`, want: Policy{Replace: ReplaceOnChange}},
		{annotations: `argocd.argoproj.io/sync-options: "Force=true,Replace=true"`, kind: "Job", want: Policy{Replace: ReplaceEveryRun}},
		{annotations: `argocd.argoproj.io/sync-options: Replace=true`, warning: "Replace=true"},
		{annotations: `argocd.argoproj.io/sync-options: Validate=false`, warning: "Validate=false"},
		{annotations: `argocd.argoproj.io/hook: Skip`, want: Policy{Write: Ignore}},
		{annotations: `argocd.argoproj.io/hook: "Sync,SyncFail"`, want: Policy{Replace: ReplaceEveryRun, Hook: &Hook{During: syncs, Before: []Moment{Failure}}}},
		{annotations: `argocd.argoproj.io/hook: PostSync, argocd.argoproj.io/hook-delete-policy: HookFailed`, want: Policy{Hook: &Hook{After: syncs, DeleteOnFailure: true}}},

		{annotations: `helm.sh/resource-policy: keep`, want: Policy{Keep: kept}},
		{annotations: `helm.sh/resource-policy: kepp`, want: Policy{Keep: kept}, warning: "taken to mean"},
		{annotations: `helm.sh/hook-weight: "5"`},
		{annotations: preInstall + `helm.sh/hook-weight: "5"`, want: Policy{Hook: onInstall, Wave: 5, Replace: ReplaceEveryRun}},
		{annotations: preInstall + `argocd.argoproj.io/hook: PostSync`, want: Policy{Hook: onInstall, Replace: ReplaceEveryRun}, warning: "decides"},
		{annotations: preInstall + `helm.sh/resource-policy: keep`, want: Policy{Hook: onInstall, Keep: kept}},
		{annotations: preInstall, kind: "PersistentVolumeClaim", want: Policy{Hook: onInstall}},
		{annotations: preInstall + `helm.sh/hook-delete-policy: "before-hook-creation,hook-succeeded"`, kind: "CustomResourceDefinition", want: Policy{Hook: onInstall}},
		{annotations: `helm.sh/hook: "test, post-delete", helm.sh/hook-delete-policy: hook-succeeded`, kind: "Job",
			want: Policy{Replace: ReplaceEveryRun, Hook: &Hook{During: []Moment{Test}, After: []Moment{Delete}, Serial: true, DeleteOnSuccess: true}}},
		{annotations: `helm.sh/hook: crd-install`, want: Policy{Write: Ignore}, warning: "crd-install"},

		{annotations: `werf.io/resource-policy: keep`, want: Policy{Keep: kept}},
		{annotations: `werf.io/weight: "1"`, warning: "werf.io/weight"},
	} {
		t.Run(test.annotations, func(t *testing.T) {
			if test.kind == "" {
				test.kind = "ConfigMap"
			}
			set := read(t, object(test.kind, "n/x", test.annotations), Env{})
			got := set.Items[0].Policy
			if diff := cmp.Diff(test.want, got, cmpopts.IgnoreUnexported(Policy{}), cmpopts.IgnoreFields(Keep{}, "Mark")); diff != "" {
				t.Error(diff)
			}
			if (got.Keep.Mark != "") != (got.Keep.OnPrune || got.Keep.OnDelete) {
				t.Errorf("the mark does not go with the keep: %+v", got.Keep)
			}
			if warned := fmt.Sprint(set.Warnings); (test.warning == "") != (len(set.Warnings) == 0) || !strings.Contains(warned, test.warning) {
				t.Errorf("got warnings %s, want %q", warned, test.warning)
			}
			if retained := len(set.Retain) == 1; retained != (got.Write == Ignore) {
				t.Errorf("retained %v", set.Retain)
			}
		})
	}
}

func TestAllFaultsComeTogether(t *testing.T) {
	var source string
	var want []string
	for i, test := range [][2]string{
		{`settle.dev/depend-on: x`, `unknown annotation "settle.dev/depend-on"; did you mean settle.dev/depends-on?`},
		{`settle.dev/wait: "no"`, `annotation settle.dev/wait is "no"`},
		{`settle.dev/timeout: "30"`, `annotation settle.dev/timeout is "30"`},
		{`settle.dev/timeout: "-1s"`, `annotation settle.dev/timeout is "-1s"`},
		{`settle.dev/prune: never`, `annotation settle.dev/prune is "never"`},
		{`settle.dev/replace: "true"`, `annotation settle.dev/replace is "true"`},
		{`settle.dev/depends-on: db`, `annotation settle.dev/depends-on has the entry "db"`},
		{`config.kubernetes.io/depends-on: Secret/db`, `annotation config.kubernetes.io/depends-on has the entry`},
		{`config.kubernetes.io/apply-time-mutation: "- sourcePath: $.a"`, `annotation config.kubernetes.io/apply-time-mutation, entry 1`},
		{`kapp.k14s.io/change-rule: after db`, `kapp.k14s.io/change-rule is "after db"`},
		{`kapp.k14s.io/change-group: "{crd-kind}"`, `kapp.k14s.io/change-group is "{crd-kind}"`},
		{`kapp.k14s.io/versioned: "", kapp.k14s.io/num-versions: "0"`, `annotation kapp.k14s.io/num-versions is "0"`},
		{`argocd.argoproj.io/sync-wave: first`, `annotation argocd.argoproj.io/sync-wave is "first"`},
		{`argocd.argoproj.io/hook: Presync`, `annotation argocd.argoproj.io/hook is "Presync"`},
		{`pulumi.com/waitFor: "jsonpath='{.a}'"`, `annotation pulumi.com/waitFor`},
		{`pulumi.com/waitFor: "jsonpath={.a}="`, `annotation pulumi.com/waitFor`},
		{`pulumi.com/waitFor: "[]"`, `annotation pulumi.com/waitFor`},
	} {
		source += object("ConfigMap", "n/x-ver-1", test[0])
		want = append(want, fmt.Sprintf("in.yaml:%d: ConfigMap n/x-ver-1: %s", i+1, test[1]))
	}
	wantError(t, source, want...)
}

func TestLocalObjects(t *testing.T) {
	set := read(t, `{apiVersion: kapp.k14s.io/v1alpha1, kind: Config}
{apiVersion: v1, kind: ConfigMap, metadata: {name: inventory-1, labels: {cli-utils.sigs.k8s.io/inventory-id: abc}}}
`+object("Pod", "n/test", `helm.sh/hook: test`)+object("Secret", "n/local", `config.kubernetes.io/local-config: "true"`)+
		object("Secret", "n/sent", `config.kubernetes.io/local-config: "false"`), Env{Namespace: "home"})
	if len(set.Items) != 1 || set.Items[0].GetName() != "sent" {
		t.Errorf("got items %v", set.Items)
	}
	if diff := cmp.Diff(&Inventory{Namespace: "home", Name: "inventory-1", ID: "abc"}, set.Inventory); diff != "" {
		t.Error(diff)
	}
}

func TestGeneratedValuesAreMadeOnce(t *testing.T) {
	source := `{apiVersion: batch/v1, kind: Job, metadata: {generateName: ` + strings.Repeat("a", 70) + `, annotations: {kapp.k14s.io/nonce: ""}}}`
	first, second := read(t, source, Env{}).Items[0], read(t, source, Env{}).Items[0]
	if !regexp.MustCompile(`^a{58}[b-z0-9]{5}$`).MatchString(first.GetName()) || first.GetName() == second.GetName() {
		t.Errorf("got the names %s and %s", first.GetName(), second.GetName())
	}
	if nonce := first.GetAnnotations()[kappNonce]; nonce == "" || nonce == second.GetAnnotations()[kappNonce] {
		t.Errorf("the nonce %q is not fresh", nonce)
	}
	again, err := Read([]manifest.Object{first.Object}, Env{})
	if diff := cmp.Diff(first.Fields(), again.Items[0].Fields()); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestRepeatedWarningIsGivenOnce(t *testing.T) {
	set := read(t, strings.Repeat(object("Secret", "n/x", `pulumi.com/patchForce: "true"`), 3), Env{})
	if len(set.Warnings) != 1 || !strings.HasSuffix(set.Warnings[0].Message, "(also on 2 other objects)") {
		t.Errorf("got %v", set.Warnings)
	}
}

func TestOfLiveKeepsWhenInDoubt(t *testing.T) {
	for _, metadata := range []string{
		`annotations: {settle.dev/prune: maybe}`,
		`annotations: {settle.dev/prune: false}`,
		`annotations: {settle.dev/timeout: bad, settle.dev/what: x, helm.sh/resource-policy: " Keep"}`,
		`labels: {kustomize.toolkit.fluxcd.io/prune: disabled}`,
	} {
		got := OfLive(parse(t, `{apiVersion: v1, kind: Secret, metadata: {name: x, `+metadata+`}}`)[0].Unstructured)
		if !got.Keep.OnPrune || !got.Keep.OnDelete || got.Disposable {
			t.Errorf("%s: got %+v", metadata, got)
		}
	}
	if got := OfLive(&unstructured.Unstructured{}); got.Keep != (Keep{}) {
		t.Errorf("an unmarked object is kept: %+v", got)
	}
}

func TestDependsOn(t *testing.T) {
	input := object("Deployment", "n/db", "") + object("Deployment", "other/db", "") + object("Namespace", "n", "") +
		object("Service", "n/db", "") + object("Secret", "other/only", "") + object("Widget", "n/w", "") +
		"{apiVersion: serving.knative.dev/v1, kind: Service, metadata: {namespace: \"n\", name: db}}\n" +
		"{apiVersion: example.org/v1, kind: Widget, metadata: {namespace: \"n\", name: w}}\n"
	from := func(name, entries string) string {
		return object("Job", name, fmt.Sprintf("settle.dev/depends-on: %q", entries)) + input
	}
	for _, test := range [][3]string{
		{"n/x", "deployment/db", "Deployment.apps/n/db"},
		{"n/x", "Deployment/other/db", "Deployment.apps/other/db"},
		{"n/x", " Namespace/n, Deployment.apps/db, Namespace/n,", "Namespace/n Deployment.apps/n/db"},
		{"n/x", "Service/db", "Service/n/db"},
		{"n/x", "Service.serving.knative.dev/db", "Service.serving.knative.dev/n/db"},
		{"n/x", "apps/namespaces/other/Deployment/db,/Namespace/n", "Namespace/n Deployment.apps/other/db"},
		{"x", "Secret/only", "Secret/other/only"},
	} {
		var got []string
		for _, ref := range read(t, from(test[0], test[1]), Env{}).Items[0].DependsOn {
			got = append(got, fullTarget(ref))
		}
		if strings.Join(got, " ") != test[2] {
			t.Errorf("%q: got %v, want %s", test[1], got, test[2])
		}
	}
	wantError(t, from("n/x", "Deploymnet/db"), "in.yaml:1", "not in the input; did you mean Deployment/db?")
	wantError(t, from("n/x", "Secret/only"), "did you mean Secret/other/only?")
	wantError(t, from("n/x", "Ingress/front-door"), "add that object")
	wantError(t, from("n/x", "Widget/w"), "could be Widget.example.com/n/w or Widget.example.org/n/w")
	wantError(t, object("Job", "n/x", "config.kubernetes.io/depends-on: apps/Deployment/db")+input, "did you mean apps/namespaces/n/Deployment/db?")
}

func TestMarkAmongTheLabelsIsRefused(t *testing.T) {
	wantError(t, `{apiVersion: v1, kind: ConfigMap, metadata: {name: a, labels: {settle.dev/prune: "false"}}}`, "settle.dev/prune is a label")
}
