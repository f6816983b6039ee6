// Package recovery_test checks, with seeded inputs, that no sequence of runs, deaths and outside edits loses or orphans an object.
package recovery_test

import (
	"flag"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/e2e/internal/scenario"
)

var seed = flag.Uint64("seed", 1, "chooses the inputs and the sequences of steps")

func TestMain(m *testing.M) { scenario.Main(m) }

// values maps "Kind/name" to the value that the object holds.
type values map[string]string

var refs = []string{"ConfigMap/a", "ConfigMap/b", "ConfigMap/frozen", "Secret/c", "Service/d", "ServiceAccount/e"}

func document(ref, value string) string {
	kind, name, _ := strings.Cut(ref, "/")
	object := "{apiVersion: v1, kind: " + kind + ", metadata: {name: " + name + ", annotations: {value: " + value + "}}}"
	switch {
	case kind == "Service":
		return scenario.Merged(object, "spec: {clusterIP: None}")
	case name == "frozen":
		return scenario.Merged(object, "{metadata: {annotations: {settle.dev/replace: on-immutable}}, immutable: true, data: {value: "+value+"}}")
	}
	return object
}

func (v values) documents() []string {
	var documents []string
	for _, ref := range slices.Sorted(maps.Keys(v)) {
		documents = append(documents, document(ref, v[ref]))
	}
	return documents
}

// draw gives the value to count objects.
func draw(random *rand.Rand, count int, value string) values {
	v := values{}
	for _, i := range random.Perm(len(refs))[:count] {
		v[refs[i]] = value
	}
	return v
}

// look returns the test's objects, and the names of settle's own Secrets.
func look(s *scenario.Scenario) (objects map[string]unstructured.Unstructured, own []string) {
	objects = map[string]unstructured.Unstructured{}
	for _, kind := range []string{"ConfigMap", "Secret", "Service", "ServiceAccount"} {
		for _, object := range s.List(kind) {
			if ref := kind + "/" + object.GetName(); slices.Contains(refs, ref) {
				objects[ref] = object
			} else if strings.HasPrefix(object.GetName(), "settle.") {
				own = append(own, object.GetName())
			}
		}
	}
	return objects, own
}

func valuesOf(objects map[string]unstructured.Unstructured) values {
	v := values{}
	for ref, object := range objects {
		v[ref] = object.GetAnnotations()["value"]
	}
	return v
}
