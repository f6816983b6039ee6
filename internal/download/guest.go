package download

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/credentials"
)

// MaxGuestSize is less than [MaxSize], as many guests share the memory of one process.
const MaxGuestSize = 32 << 20

const (
	handshakeTimeout = 15 * time.Second
	answerTimeout    = 30 * time.Second
)

// Guest is someone else for whom a client fetches. None of the user's stored repositories, credentials and helpers are used.
type Guest struct {
	// Origin is the URL to whose host and port the name and password, or the token, are sent.
	Origin                    string
	Username, Password, Token string
	// DockerConfig has credentials for registries, by host.
	DockerConfig []byte
	// CA holds PEM certificates to trust besides the system's.
	CA []byte
	// Proxy returns the proxy for a request, or nil if its host is to be dialled.
	Proxy func(*http.Request) (*url.URL, error)
	// Dial makes every connection but those to a proxy.
	Dial func(ctx context.Context, network, address string) (net.Conn, error)
}

func (c Client) maxSize() int {
	if c.Guest != nil {
		return MaxGuestSize
	}
	return MaxSize
}

// repositories returns those whose credentials the client may use.
func (c Client) repositories() (repositories, error) {
	g := c.Guest
	if g == nil {
		return storedRepositories()
	}
	origin, err := parseURL(g.Origin)
	if err != nil {
		return nil, err
	}
	return repositories{{URL: origin.Scheme + "://" + origin.Host, Username: g.Username, Password: g.Password, token: g.Token}}, nil
}

func (g *Guest) credentialFor(target *url.URL) (auth.CredentialFunc, error) {
	own := auth.Credential{Username: g.Username, Password: g.Password, AccessToken: g.Token}
	// The index of a repository may lead to a registry on any host.
	origin, err := parseURL(g.Origin)
	if err == nil && strings.EqualFold(origin.Host, target.Host) && own != auth.EmptyCredential {
		return auth.StaticCredential(target.Host, own), nil
	}
	if len(g.DockerConfig) == 0 {
		return auth.StaticCredential(target.Host, auth.EmptyCredential), nil
	}
	// This store runs no credential helpers.
	store, err := credentials.NewMemoryStoreFromDockerConfig(g.DockerConfig)
	if err != nil {
		// The parser's message could quote a password.
		return nil, errors.New(`the Docker configuration in the credentials is not valid; it must be JSON with "auths"`)
	}
	return func(ctx context.Context, host string) (auth.Credential, error) {
		names := []string{host}
		if host == "registry-1.docker.io" {
			names = append(names, "index.docker.io", "docker.io")
		}
		for _, name := range names {
			if found, err := store.Get(ctx, name); err != nil || found != auth.EmptyCredential {
				return found, err
			}
		}
		return auth.EmptyCredential, nil
	}, nil
}

// guestClient does not try again, as its caller does that, and should hear of an outage at once.
func (c Client) guestClient() (*http.Client, *http.Transport, error) {
	config := &tls.Config{}
	if len(c.Guest.CA) > 0 {
		if err := addRoots(config, "the CA in the credentials", c.Guest.CA); err != nil {
			return nil, nil, err
		}
	}
	direct := &http.Transport{
		DialContext:           c.Guest.Dial,
		TLSClientConfig:       config,
		ForceAttemptHTTP2:     true,
		TLSHandshakeTimeout:   handshakeTimeout,
		ResponseHeaderTimeout: answerTimeout,
		// A response's headers could otherwise take 10 MiB.
		MaxResponseHeaderBytes: 1 << 20,
	}
	return &http.Client{Transport: router{client: c, direct: direct}, CheckRedirect: c.checkRedirect}, direct, nil
}

// router sees each of a guest's requests, also those for a redirect or a registry's token.
type router struct {
	client Client
	direct *http.Transport
}

// RoundTrip implements [http.RoundTripper].
func (r router) RoundTrip(request *http.Request) (*http.Response, error) {
	if err := r.client.checkScheme(request.URL); err != nil {
		return nil, err
	}
	proxy, err := r.client.Guest.Proxy(request)
	if err != nil {
		return nil, err
	}
	if proxy == nil {
		return r.direct.RoundTrip(request)
	}
	// The proxy is the operator's own, so its address is not checked. No connection to it is kept for a later request.
	proxied := r.direct.Clone()
	proxied.Proxy = http.ProxyURL(proxy)
	proxied.DialContext = nil
	proxied.DisableKeepAlives = true
	proxied.OnProxyConnectResponse = func(_ context.Context, _ *url.URL, _ *http.Request, answer *http.Response) error {
		if answer.StatusCode != http.StatusOK {
			return fmt.Errorf("through the proxy: %w", statusError(answer.StatusCode))
		}
		return nil
	}
	return proxied.RoundTrip(request)
}
