// Package kubelet answers the API server's requests to the sandbox's nodes.
//
// kwok could answer pods/exec too, but by running the command on this machine, for anyone who can reach its port.
// This server runs nothing and opens no file that a request names.
package kubelet

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net/http"
	"net/http/httputil"
	"net/url"
)

// Serve listens at address until it fails. It admits only clients that have its own certificate, as the API server does.
// It simulates pods/exec, and passes other requests on to kwok.
func Serve(address, kwokAddress, certFile, keyFile string) error {
	cert, err := tls.LoadX509KeyPair(certFile, keyFile)
	if err != nil {
		return err
	}
	apiServer := x509.NewCertPool()
	apiServer.AddCert(cert.Leaf)

	mux := http.NewServeMux()
	mux.Handle(ExecPattern, ExecHandler(simulate))
	mux.Handle("/", httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: kwokAddress}))
	server := &http.Server{
		Addr: address, Handler: mux, ReadHeaderTimeout: streamTimeout,
		TLSConfig: &tls.Config{Certificates: []tls.Certificate{cert}, ClientAuth: tls.RequireAndVerifyClientCert, ClientCAs: apiServer},
	}
	return server.ListenAndServeTLS("", "")
}

// simulate is a container in which every file is empty, which is enough for a plan's Pipe to go through.
func simulate(e Exec) (exitCode int) {
	if len(e.Command) > 0 && e.Command[0] == "cat" {
		return 0
	}
	const commandNotFound = 127
	_, _ = fmt.Fprintln(e.Stderr, "this container is simulated: its only command is cat, and every file is empty")
	return commandNotFound
}
