// Package apps_test checks what an app's record promises: that a run changes what it should, and nothing else.
package apps_test

import (
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle"
	"github.com/settle/settle/e2e/internal/scenario"
	"github.com/settle/settle/internal/testcluster"
	"github.com/settle/settle/report"
)

func TestMain(m *testing.M) { scenario.Main(m) }

const (
	head  = "Secret/settle.app." + scenario.App
	lease = "Lease/settle.app." + scenario.App
)

var (
	a = scenario.ConfigMap("a", "1")
	b = scenario.ConfigMap("b", "1")
	// stuck keeps a run in progress.
	stuck = scenario.Deployment("stuck", "unready")
)

func disposable(document string) string {
	return scenario.Annotated(document, "settle.dev/prune", "true")
}
func precious(document string) string {
	return scenario.Annotated(document, "settle.dev/prune", "false")
}

func replaceable(document string) string {
	return scenario.Annotated(document, "settle.dev/replace", "on-immutable")
}

func in(namespace, document string) string {
	return scenario.Merged(document, "metadata: {namespace: "+namespace+"}")
}

func named(s *scenario.Scenario, app string) *scenario.Scenario {
	return s.With(func(o *settle.ApplyOptions) { o.App = app })
}

func proxied(s *scenario.Scenario) (*scenario.Scenario, *testcluster.Proxy) {
	proxy := s.Proxy()
	return s.As(proxy.Config), proxy
}

type getter interface {
	Get(ref string) *unstructured.Unstructured
}

func present(t *testing.T, c getter, refs ...string) {
	t.Helper()
	for _, ref := range refs {
		if object := c.Get(ref); object == nil || object.GetDeletionTimestamp() != nil {
			t.Fatalf("%s was deleted", ref)
		}
	}
}

func absent(t *testing.T, c getter, refs ...string) {
	t.Helper()
	for _, ref := range refs {
		if c.Get(ref) != nil {
			t.Fatalf("%s exists", ref)
		}
	}
}

// has compares the printed value at a dotted path. A missing one prints as <nil>.
func has(t *testing.T, c getter, ref, path, want string) {
	t.Helper()
	present(t, c, ref)
	value, _, _ := unstructured.NestedFieldNoCopy(c.Get(ref).Object, strings.Split(path, ".")...)
	equal(t, ref+" "+path, fmt.Sprint(value), want)
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s is %v, want %v", what, got, want)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wroteNothing(t *testing.T, proxy *testcluster.Proxy) {
	t.Helper()
	if writes := proxy.Requests().Writes(); len(writes) > 0 {
		t.Fatalf("wrote:\n%s", writes)
	}
}

// history reads "1 settled install, 2 failed upgrade".
func history(t *testing.T, s *scenario.Scenario) string {
	t.Helper()
	revisions, err := s.Settle.History(t.Context(), settle.HistoryOptions{App: s.Options.App})
	must(t, err)
	var lines []string
	for _, r := range revisions {
		lines = append(lines, fmt.Sprintf("%d %s %s", r.Number, r.Outcome, r.Description))
	}
	return strings.Join(lines, ", ")
}

func statusOf(t *testing.T, s *scenario.Scenario) *report.Status {
	t.Helper()
	found, err := s.Settle.Status(t.Context(), settle.StatusOptions{App: s.Options.App})
	must(t, err)
	return found
}

// stored counts settle's own Secrets.
func stored(s *scenario.Scenario) (count int) {
	for _, secret := range s.List("Secret") {
		if strings.HasPrefix(secret.GetName(), "settle.") {
			count++
		}
	}
	return count
}

func applied(e settle.Event) bool { return e.Type == report.ApplyEvent }
