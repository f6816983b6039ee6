package speed_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/settle/settle/e2e/internal/scenario"
	"github.com/settle/settle/internal/testcluster"
)

// Only a few large objects are written at once. Here none can be written until every one has been tried.
func TestLargeWritesThatMustBeRetriedDoNotHoldUpTheRest(t *testing.T) {
	const count = 12
	s := scenario.New(t)
	var documents []string
	for i := range count {
		documents = append(documents, scenario.ConfigMap(fmt.Sprint("large", i), strings.Repeat("a", 200<<10)))
	}
	var mu sync.Mutex
	tried := map[string]bool{}
	proxy := s.Proxy()
	proxy.Intercept(func(r testcluster.Request) testcluster.Fault {
		if !r.IsWrite() || !strings.Contains(r.Path, "/configmaps/") {
			return nil
		}
		mu.Lock()
		defer mu.Unlock()
		tried[r.Path] = true
		if len(tried) < count {
			return testcluster.Status(http.StatusServiceUnavailable)
		}
		return nil
	})
	s.As(proxy.Config).Apply(documents...).Settles()
}
