package switching_test

import (
	"bytes"
	"compress/gzip"
	"crypto/md5"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/e2e/internal/scenario"
)

const inventoryTemplate = "{apiVersion: v1, kind: ConfigMap, metadata: {name: inventory, labels: {cli-utils.sigs.k8s.io/inventory-id: shop}}}"

// tool leaves the cluster as another deploy tool would: the same marks, field manager and record.
type tool struct {
	name, manager string
	serverSide    bool
	// owner is how settle names it.
	owner string
	// template is what its users have among their manifests.
	template string
	mark     func(*unstructured.Unstructured)
	// record is nil for a tool that keeps none. What it returns is called recordRef.
	record    func(namespace string, objects []*unstructured.Unstructured) string
	recordRef string
}

var tools = []tool{
	{name: "kubectl", manager: "kubectl-client-side-apply", owner: "kubectl", mark: markLastApplied},
	{name: "kubectl server-side", manager: "kubectl", serverSide: true, owner: "kubectl", mark: func(*unstructured.Unstructured) {}},
	helmTool,
	{name: "helm client-side", manager: "helm", owner: helmTool.owner, mark: markHelm, record: helmRecord, recordRef: helmTool.recordRef},
	kappTool,
	{name: "kapply", manager: "kubectl-client-side-apply", owner: kapplyTool.owner, template: inventoryTemplate, record: inventoryRecord, recordRef: kapplyTool.recordRef,
		mark: func(o *unstructured.Unstructured) { markInventory(o); markLastApplied(o) }},
	kapplyTool,
}

var (
	helmTool = tool{name: "helm", manager: "helm", serverSide: true, owner: `Helm release "app"`, mark: markHelm,
		record: helmRecord, recordRef: "Secret/sh.helm.release.v1.app.v1"}
	kappTool   = tool{name: "kapp", manager: "kapp", owner: `kapp app "app"`, mark: markKapp, record: kappRecord, recordRef: "ConfigMap/app"}
	kapplyTool = tool{name: "kapply server-side", manager: "kubectl", serverSide: true, owner: "cli-utils inventory", template: inventoryTemplate,
		mark: markInventory, record: inventoryRecord, recordRef: "ConfigMap/inventory"}
)

func (old tool) install(t *testing.T, s *scenario.Scenario, documents ...string) {
	t.Helper()
	if objects := old.write(t, s, documents...); old.record != nil {
		s.Create(old.record(s.Namespace, objects))
	}
}

// write applies without force or, for a client-side tool, creates. It returns the objects as they were before its marks.
func (old tool) write(t *testing.T, s *scenario.Scenario, documents ...string) (plain []*unstructured.Unstructured) {
	t.Helper()
	for _, parsed := range s.Parse(documents...) {
		object := parsed.Unstructured
		object.SetNamespace(s.Namespace)
		plain = append(plain, object.DeepCopy())
		old.mark(object)
		resource, _ := meta.UnsafeGuessKindToResource(object.GroupVersionKind())
		client := s.Dynamic.Resource(resource).Namespace(s.Namespace)
		var err error
		if old.serverSide {
			_, err = client.Apply(t.Context(), object.GetName(), object, metav1.ApplyOptions{FieldManager: old.manager})
		} else {
			_, err = client.Create(t.Context(), object, metav1.CreateOptions{FieldManager: old.manager})
		}
		if err != nil {
			t.Fatalf("%s cannot write %s: %v", old.name, parsed.Ref(), err)
		}
	}
	return plain
}

func toJSON(value any) string {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(data)
}

func set(object map[string]any, value string, path ...string) {
	if err := unstructured.SetNestedField(object, value, path...); err != nil {
		panic(err)
	}
}

func annotate(o *unstructured.Unstructured, name, value string) {
	set(o.Object, value, "metadata", "annotations", name)
}

func markLastApplied(o *unstructured.Unstructured) {
	annotate(o, "kubectl.kubernetes.io/last-applied-configuration", toJSON(o))
}

func markInventory(o *unstructured.Unstructured) {
	annotate(o, "config.k8s.io/owning-inventory", "shop")
}

func inventoryRecord(namespace string, objects []*unstructured.Unstructured) string {
	entries := map[string]string{}
	for _, o := range objects {
		entries[strings.Join([]string{namespace, strings.ReplaceAll(o.GetName(), ":", "__"), o.GroupVersionKind().Group, o.GetKind()}, "_")] = ""
	}
	return scenario.Merged(inventoryTemplate, "data: "+toJSON(entries))
}

func markHelm(o *unstructured.Unstructured) {
	set(o.Object, "Helm", "metadata", "labels", "app.kubernetes.io/managed-by")
	annotate(o, "meta.helm.sh/release-name", scenario.App)
	annotate(o, "meta.helm.sh/release-namespace", o.GetNamespace())
}

func helmRecord(namespace string, objects []*unstructured.Unstructured) string {
	var manifests string
	for _, o := range objects {
		o.SetNamespace("")
		manifests += "---\n# Source: app/templates/all.yaml\n" + scenario.Merged(toJSON(o), "{}")
	}
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	if err := errors.Join(json.NewEncoder(w).Encode(map[string]any{"name": scenario.App, "namespace": namespace, "version": 1, "manifest": manifests}), w.Close()); err != nil {
		panic(err)
	}
	return fmt.Sprintf(`{apiVersion: v1, kind: Secret, type: helm.sh/release.v1, stringData: {release: %q},
  metadata: {name: sh.helm.release.v1.app.v1, labels: {owner: helm, name: app, status: deployed, version: "1"}}}`, base64.StdEncoding.EncodeToString(zipped.Bytes()))
}

// kappID differs between tests, as kapp finds members by it in every namespace.
func kappID(namespace string) string { return fmt.Sprint(crc32.ChecksumIEEE([]byte(namespace))) }

func markKapp(o *unstructured.Unstructured) {
	key := strings.Join([]string{o.GetNamespace(), o.GroupVersionKind().Group, o.GetKind(), o.GetName()}, "/")
	label := func(object map[string]any, path ...string) {
		set(object, kappID(o.GetNamespace()), append(path, "metadata", "labels", kapp+"app")...)
		set(object, fmt.Sprintf("v1.%x", md5.Sum([]byte(key))), append(path, "metadata", "labels", kapp+"association")...)
	}
	label(o.Object)
	switch o.GetKind() {
	case "Deployment", "StatefulSet":
		label(o.Object, "spec", "template")
		set(o.Object, kappID(o.GetNamespace()), "spec", "selector", "matchLabels", kapp+"app")
		claims, _, _ := unstructured.NestedFieldNoCopy(o.Object, "spec", "volumeClaimTemplates")
		list, _ := claims.([]any)
		for _, claim := range list {
			label(claim.(map[string]any))
		}
	case "Job":
		label(o.Object, "spec", "template")
	case "CronJob":
		label(o.Object, "spec", "jobTemplate", "spec", "template")
	case "Service":
		set(o.Object, kappID(o.GetNamespace()), "spec", "selector", kapp+"app")
	}
	original := toJSON(o)
	annotate(o, kapp+"original", original)
	annotate(o, kapp+"original-diff-md5", fmt.Sprintf("%x", md5.Sum([]byte(original))))
	annotate(o, kapp+"identity", "v1;"+key+";"+o.GetAPIVersion())
}

func kappRecord(namespace string, objects []*unstructured.Unstructured) string {
	var kinds []map[string]string
	for _, o := range objects {
		kinds = append(kinds, map[string]string{"Group": o.GroupVersionKind().Group, "Kind": o.GetKind()})
	}
	// These inherit the app's label, and are not its members.
	kinds = append(kinds, map[string]string{"Kind": "Pod"}, map[string]string{"Kind": "PersistentVolumeClaim"}, map[string]string{"Group": "apps", "Kind": "ReplicaSet"})
	spec := fmt.Sprintf(`{"labelKey":"kapp.k14s.io/app","labelValue":%q,"lastChange":{"successful":true,"namespaces":[%q]},"usedGKs":%s}`, kappID(namespace), namespace, toJSON(kinds))
	return fmt.Sprintf(`{apiVersion: v1, kind: ConfigMap, metadata: {name: app, labels: {kapp.k14s.io/is-app: ""}}, data: {spec: %q}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: app-change-x7k2p, labels: {kapp.k14s.io/is-app-change: "", kapp.k14s.io/app-change-app-label: %q}}}`, spec, kappID(namespace))
}
