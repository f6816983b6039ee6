// Package faults_test proves that a run holds when the cluster, the network or its permissions let it down.
package faults_test

import (
	"testing"

	"github.com/settle/settle"
	"github.com/settle/settle/e2e/internal/scenario"
	"github.com/settle/settle/internal/testcluster"
	"github.com/settle/settle/status"
)

func TestMain(m *testing.M) { scenario.Main(m) }

// gate keeps a run open until openGate.
const gate = `{apiVersion: v1, kind: Service, metadata: {name: gate, annotations: {sandbox.settle.dev/address: none}}, spec: {type: LoadBalancer, ports: [{port: 80}]}}`

func openGate(s *scenario.Scenario) {
	s.SetStatus("Service/gate", "loadBalancer: {ingress: [{hostname: gate.invalid}]}")
}

func isWaiting(e settle.Event) bool { return e.State == status.Progressing }

func proxied(t *testing.T) (*scenario.Scenario, *testcluster.Proxy) {
	t.Helper()
	s := scenario.New(t)
	proxy := s.Proxy()
	return s.As(proxy.Config), proxy
}
