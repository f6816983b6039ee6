package normalize_test

import (
	"os"
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/restmapper"

	"github.com/settle/settle/internal/normalize"
	"github.com/settle/settle/internal/testcluster"
)

func TestMain(m *testing.M) { testcluster.Main(m) }

func TestServerTakesConvertedObjects(t *testing.T) {
	cluster := testcluster.New(t)
	groups, err := restmapper.GetAPIGroupResources(cluster.Client.Discovery())
	if err != nil {
		t.Fatal(err)
	}
	mapper := restmapper.NewDiscoveryRESTMapper(groups)
	scope := func(kind schema.GroupVersionKind) (namespaced, served bool) {
		mapping, err := mapper.RESTMapping(kind.GroupKind(), kind.Version)
		return err == nil && mapping.Scope == meta.RESTScopeNamespace, err == nil
	}
	text, err := os.ReadFile("testdata/removed.yaml")
	if err != nil {
		t.Fatal(err)
	}
	input := parse(t, string(text))
	out, warnings, err := normalize.Objects(input, normalize.Options{Namespace: cluster.Namespace, UpgradeAPIs: true, Scope: scope})
	if err != nil || len(warnings) != len(input) {
		t.Errorf("converted %d of %d: %v", len(warnings), len(input), err)
	}
	for _, object := range out {
		kind := object.GroupVersionKind()
		mapping, err := mapper.RESTMapping(kind.GroupKind(), kind.Version)
		if err == nil {
			_, err = cluster.Dynamic.Resource(mapping.Resource).Namespace(object.GetNamespace()).Apply(t.Context(), object.GetName(),
				object.Unstructured, metav1.ApplyOptions{FieldManager: "test", DryRun: []string{metav1.DryRunAll}})
		}
		if err != nil {
			t.Errorf("%s: %v", object.Origin, err)
		}
	}
}
