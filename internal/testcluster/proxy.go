package testcluster

import (
	"crypto/rand"
	"encoding/pem"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"slices"
	"sync"
	"sync/atomic"

	"k8s.io/client-go/rest"
)

// Proxy stands in front of the API server, records requests and injects faults. It is safe for concurrent use.
type Proxy struct {
	// Config reaches the cluster through the proxy, as the user of [Cluster.Config].
	Config *rest.Config

	token   string
	forward http.Handler
	server  *httptest.Server
	down    atomic.Bool

	mu       sync.Mutex
	requests Requests
	hook     func(Request) Fault
}

// Proxy starts a proxy that serves HTTP/2 over TLS, as the API server does, until the test ends.
func (c *Cluster) Proxy() *Proxy {
	c.t.Helper()
	target, _, err := rest.DefaultServerUrlFor(c.Config)
	check(c.t, err)
	transport, err := rest.TransportFor(c.Config)
	check(c.t, err)
	quiet := log.New(io.Discard, "", 0)
	// A client certificate cannot be passed on, so the proxy holds the credentials and hands out a token for them.
	p := &Proxy{token: rand.Text()}
	p.forward = &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(target)
			r.Out.Header.Del("Authorization")
		},
		Transport:     transport,
		FlushInterval: -1,
		ErrorLog:      quiet,
		ErrorHandler:  func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) },
	}
	p.server = httptest.NewUnstartedServer(http.HandlerFunc(p.serve))
	// An outage turns connections away but keeps the port, which another process could otherwise take.
	p.server.Config.ConnState = func(conn net.Conn, state http.ConnState) {
		if state == http.StateNew && p.down.Load() {
			_ = conn.Close()
		}
	}
	p.server.EnableHTTP2 = true
	p.server.Config.ErrorLog = quiet
	p.server.StartTLS()
	c.t.Cleanup(func() {
		p.SetDown(true)
		p.server.Close()
	})
	ca := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: p.server.Certificate().Raw})
	p.Config = &rest.Config{Host: p.server.URL, BearerToken: p.token, TLSClientConfig: rest.TLSClientConfig{CAData: ca}, QPS: c.Config.QPS}
	return p
}

// Intercept has hook choose a Fault for each later request; a nil Fault forwards it, and a nil hook forwards all.
// Calls of hook are concurrent. It may block to hold a request back.
func (p *Proxy) Intercept(hook func(Request) Fault) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.hook = hook
}

// Requests returns the requests since the last Reset, in order of arrival, intercepted ones too.
func (p *Proxy) Requests() Requests {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.requests)
}

// Reset forgets the requests so far.
func (p *Proxy) Reset() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.requests = nil
}

// SetDown starts or ends an outage, in which open connections are cut and new ones are closed at once.
func (p *Proxy) SetDown(down bool) {
	p.down.Store(down)
	if down {
		p.server.CloseClientConnections()
	}
}

func (p *Proxy) serve(w http.ResponseWriter, r *http.Request) {
	request := Request{Method: r.Method, Path: r.URL.Path, Query: r.URL.Query(), As: r.Header.Get("Impersonate-User")}
	p.mu.Lock()
	hook := p.hook
	p.requests = append(p.requests, request)
	p.mu.Unlock()

	var fault Fault
	switch {
	case p.down.Load():
		fault = DropBefore
	case r.Header.Get("Authorization") != "Bearer "+p.token:
		fault = Status(http.StatusUnauthorized)
	case hook != nil:
		fault = hook(request)
	}
	if fault == nil {
		p.forward.ServeHTTP(w, r)
		return
	}
	fault(w, r, p.forward)
}
