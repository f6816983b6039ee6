package speed_test

import (
	"net/http"
	"sync/atomic"
	"testing"

	"k8s.io/client-go/rest"

	"github.com/settle/settle/e2e/internal/scenario"
	"github.com/settle/settle/internal/testcluster"
)

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// The server's own priority and fairness gives the user one seat and no queue.
func TestServerThatThrottlesHard(t *testing.T) {
	t.Parallel()
	s := scenario.On(t, testcluster.NewPrivate(t, "--max-requests-inflight=20", "--max-mutating-requests-inflight=10"))
	user := rest.CopyConfig(s.ConfigFor("edit"))
	s.Create(`
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: PriorityLevelConfiguration
metadata: {name: narrow}
spec: {type: Limited, limited: {nominalConcurrencyShares: 1, lendablePercent: 0, borrowingLimitPercent: 0, limitResponse: {type: Reject}}}
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata: {name: narrow}
spec:
  matchingPrecedence: 1000
  priorityLevelConfiguration: {name: narrow}
  rules:
  - subjects: [{kind: Group, group: {name: "system:authenticated"}}]
    resourceRules: [{verbs: ["*"], apiGroups: ["*"], resources: ["*"], namespaces: [` + s.Namespace + `]}]
`)
	s.Eventually(func() bool {
		_, reported := s.Get("FlowSchema/narrow").Object["status"].(map[string]any)["conditions"]
		return reported
	})

	var throttled atomic.Int64
	user.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return roundTripper(func(r *http.Request) (*http.Response, error) {
			response, err := next.RoundTrip(r)
			if err == nil && response.StatusCode == http.StatusTooManyRequests {
				throttled.Add(1)
			}
			return response, err
		})
	})
	documents := configs("config", 300)
	s.As(user).Apply(documents...).Settles()

	// A client that did not slow down would be refused many times for each object.
	if n := int(throttled.Load()); n == 0 || n > 3*len(documents) {
		t.Errorf("%d objects were throttled %d times", len(documents), n)
	}
	t.Logf("throttled %d times", throttled.Load())
}
