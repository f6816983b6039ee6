package testcluster

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/cri-streaming/pkg/streaming/remotecommand"
	utilexec "k8s.io/utils/exec"
)

// Exec is a command that a client asked to run in a container.
type Exec struct {
	Namespace, Pod, Container string
	Command                   []string
	// Stdin is nil unless the client sends input.
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// ServeExec has handler answer pods/exec, in a cluster from NewPrivate. Nothing runs on this machine.
// The cluster's pods then have no logs, as the handler's server takes the place of kwok's.
//
// kwok could run commands itself, but for anyone who can reach its port. This server admits only the API server.
func (c *Cluster) ServeExec(handler func(Exec) (exitCode int)) {
	c.t.Helper()
	if c.private == nil {
		c.t.Fatal("only a cluster from NewPrivate can serve exec")
	}
	mux := http.NewServeMux()
	mux.Handle("/exec/{namespace}/{pod}/{container}", execHandler(handler))
	apiServer := x509.NewCertPool()
	apiServer.AppendCertsFromPEM(c.Config.CAData)
	kubelet := httptest.NewUnstartedServer(mux)
	kubelet.TLS = &tls.Config{ClientAuth: tls.RequireAndVerifyClientCert, ClientCAs: apiServer}
	kubelet.StartTLS()
	c.t.Cleanup(kubelet.Close)

	for _, node := range c.List("Node") {
		c.SetStatus("Node/"+node.GetName(),
			fmt.Sprintf("daemonEndpoints: {kubeletEndpoint: {Port: %d}}", kubelet.Listener.Addr().(*net.TCPAddr).Port))
	}
}

type execHandler func(Exec) int

func (h execHandler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	streams, err := remotecommand.NewOptions(r)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	// The library has no parameter for the namespace, so that travels as the UID, which it only passes on.
	remotecommand.ServeExec(w, r, h, r.PathValue("pod"), r.PathValue("namespace"), r.PathValue("container"),
		r.URL.Query()[corev1.ExecCommandParam], streams, patience, patience, remotecommand.SupportedStreamingProtocols)
}

func (h execHandler) ExecInContainer(_ context.Context, pod, namespace, container string, command []string,
	stdin io.Reader, stdout, stderr io.WriteCloser, _ bool, _ <-chan remotecommand.TerminalSize, _ time.Duration,
) error {
	exec := Exec{Namespace: namespace, Pod: pod, Container: container, Command: command, Stdin: stdin, Stdout: io.Discard, Stderr: io.Discard}
	if stdout != nil {
		exec.Stdout = stdout
	}
	if stderr != nil {
		exec.Stderr = stderr
	}
	if code := h(exec); code != 0 {
		return utilexec.CodeExitError{Err: fmt.Errorf("exit code %d", code), Code: code}
	}
	return nil
}
