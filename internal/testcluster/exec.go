package testcluster

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"

	"github.com/settle/settle/internal/sandbox/kubelet"
)

// Exec is a command that a client asked to run in a container.
type Exec = kubelet.Exec

// ServeExec has handler answer pods/exec, in a cluster from NewPrivate. Nothing runs on this machine.
// The cluster's pods then have no logs, as the handler's server takes the place of the sandbox's.
func (c *Cluster) ServeExec(handler func(Exec) (exitCode int)) {
	c.t.Helper()
	if c.private == nil {
		c.t.Fatal("only a cluster from NewPrivate can serve exec")
	}
	mux := http.NewServeMux()
	mux.Handle(kubelet.ExecPattern, kubelet.ExecHandler(handler))
	apiServer := x509.NewCertPool()
	apiServer.AppendCertsFromPEM(c.Config.CAData)
	server := httptest.NewUnstartedServer(mux)
	server.TLS = &tls.Config{ClientAuth: tls.RequireAndVerifyClientCert, ClientCAs: apiServer}
	server.StartTLS()
	c.t.Cleanup(server.Close)

	for _, node := range c.List("Node") {
		c.SetStatus("Node/"+node.GetName(),
			fmt.Sprintf("daemonEndpoints: {kubeletEndpoint: {Port: %d}}", server.Listener.Addr().(*net.TCPAddr).Port))
	}
}
