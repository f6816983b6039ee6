// Package speed_test holds settle to its budgets of requests. Times are the benchmark's business.
package speed_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/settle/settle/e2e/internal/scenario"
	"github.com/settle/settle/internal/testcluster"
)

const (
	// overhead is what a first deploy may spend beyond one request for each object.
	overhead        = 40
	unchangedBudget = 25
)

func TestMain(m *testing.M) { scenario.Main(m) }

func configs(prefix string, count int) []string {
	documents := make([]string, count)
	for i := range documents {
		if documents[i] = scenario.ConfigMap(fmt.Sprint(prefix, i), "plain"); i%5 == 0 {
			documents[i] = scenario.Secret(fmt.Sprint(prefix, i), "hidden")
		}
	}
	return documents
}

func services(count int) []string {
	var documents []string
	for i := range count {
		name := fmt.Sprint("web", i)
		documents = append(documents, scenario.ConfigMap(name, "plain"), scenario.Service(name), scenario.Deployment(name, "1"))
	}
	return documents
}

// counted leaves out the renewals and progress reports that come by the clock, of which a slow machine makes more.
func counted(proxy *testcluster.Proxy) testcluster.Requests {
	seen := map[string]bool{}
	return proxy.Requests().Where(func(r testcluster.Request) bool {
		repeated := r.Method == http.MethodPut && strings.Contains(r.Path, "/settle.app.") && seen[r.Path]
		seen[r.Path] = seen[r.Path] || r.Method == http.MethodPut
		return !repeated
	})
}

func TestRequestBudgets(t *testing.T) {
	for name, documents := range map[string][]string{"500 configs": configs("config", 500), "20 services": services(20)} {
		t.Run(name, func(t *testing.T) {
			s := scenario.New(t)
			proxy := s.Proxy()
			s = s.As(proxy.Config)

			s.Apply(documents...).Settles()
			if first := counted(proxy); len(first) < len(documents) || len(first) > len(documents)+overhead {
				t.Errorf("a first deploy of %d objects made %d requests:\n%s", len(documents), len(first), first)
			}

			proxy.Reset()
			s.Apply(documents...).Settles()
			if again := proxy.Requests(); len(again) > unchangedBudget || len(again.Writes()) > 0 {
				t.Errorf("an unchanged deploy made %d requests, and %d writes:\n%s", len(again), len(again.Writes()), again)
			}
		})
	}
}

func TestOneChangeAmongManyWritesOneObject(t *testing.T) {
	s := scenario.New(t)
	documents := configs("config", 100)
	s.Apply(documents...).Settles()

	proxy := s.Proxy()
	documents[1] = scenario.ConfigMap("config1", "changed")
	s.As(proxy.Config).Apply(documents...).Settles()
	if applies := proxy.Requests().Where(func(r testcluster.Request) bool { return r.Method == http.MethodPatch }); len(applies) != 1 {
		t.Errorf("want one apply, got:\n%s", applies)
	}
}

func TestSmallAppNeverListsAWholeNamespace(t *testing.T) {
	s := scenario.New(t)
	proxy := s.Proxy()
	slow := scenario.Deployment("slow", "slow")
	s.As(proxy.Config).Apply(append(services(3), slow)...).Settles()

	reads := proxy.Requests().Where(func(r testcluster.Request) bool {
		return r.Method == http.MethodGet && strings.HasSuffix(r.Path, "s") && !r.IsDiscovery()
	})
	broad := reads.Where(func(r testcluster.Request) bool {
		return !r.Query.Has("labelSelector") && !r.Query.Has("fieldSelector")
	})
	if len(reads) == 0 || len(broad) > 0 {
		t.Errorf("of %d lists and watches, these take in strangers:\n%s", len(reads), broad)
	}
}

func TestManyNamespacesShareOneList(t *testing.T) {
	s := scenario.New(t)
	var documents []string
	for i := range 30 {
		namespace := fmt.Sprint(s.Namespace, "-", i)
		documents = append(documents, scenario.Namespace(namespace), scenario.Merged(scenario.ConfigMap("config", "plain"), "metadata: {namespace: "+namespace+"}"))
	}
	s.Apply(documents...).Settles()

	proxy := s.Proxy()
	s.As(proxy.Config).Apply(documents...).Settles()
	if again := proxy.Requests(); len(again) > 10 {
		t.Errorf("an unchanged deploy to 30 namespaces made %d requests:\n%s", len(again), again)
	}
}
