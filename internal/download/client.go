// Package download fetches input from web servers, chart repositories and OCI registries.
// Its errors never hold a URL's credentials or query. Those of an outage match [source.ErrUnavailable].
package download

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"strings"

	"oras.land/oras-go/v2/registry/remote/retry"

	"github.com/settle/settle/internal/textfile"
)

// MaxSize bounds one download, and anything else that [Files] reads.
const MaxSize = 128 << 20

const (
	userAgent    = "settle"
	maxRedirects = 10
)

const errTooLarge = textfile.TooLargeError(MaxSize)

// Client downloads. The zero value is ready to use.
type Client struct {
	// PlainHTTP lets repositories use http beyond loopback, and makes registries use it.
	PlainHTTP bool
	// CAFile holds PEM certificates to trust besides the system's.
	CAFile string
	// Cache keeps the archives of charts from repositories and registries.
	Cache Cache
	// Indexes, if set, keeps the indexes of repositories.
	Indexes *Indexes
	// WithProvenance has each archive fetched with its provenance.
	WithProvenance bool
	// Guest, if set, is someone else for whom the client fetches.
	Guest *Guest
	// Known is the digest of an archive that the caller has. If a registry or an index gives it again, nothing is downloaded.
	Known string
}

// Get returns the content of an https URL, or of an http URL on loopback.
// Only a guest's PlainHTTP lets it use http elsewhere. A URL under one of Helm's stored repositories is sent that repository's credentials.
func (c Client) Get(ctx context.Context, address string) ([]byte, error) {
	target, err := parseURL(address)
	if err != nil {
		return nil, err
	}
	// A file from anywhere else must not depend on the state of Helm's configuration.
	stored, _ := c.repositories()
	c.PlainHTTP = c.PlainHTTP && c.Guest != nil
	return c.get(ctx, target, stored.holding(target), false)
}

// get sends the repository's credentials only if it is on the target's host.
func (c Client) get(ctx context.Context, target *url.URL, from repository, compress bool) (data []byte, err error) {
	defer func() { err = failure(target.String(), err) }()
	if err := c.checkScheme(target); err != nil {
		return nil, err
	}
	if !from.serves(target) {
		from = repository{CAFile: from.CAFile}
	}
	client, transport, err := c.httpClient(from)
	if err != nil {
		return nil, err
	}
	defer transport.CloseIdleConnections()
	// Some servers label a .tgz as gzip-encoded, and it would arrive unzipped.
	transport.DisableCompression = !compress

	request, err := http.NewRequestWithContext(ctx, http.MethodGet, target.String(), nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("User-Agent", userAgent)
	switch {
	case target.User != nil:
	case from.token != "":
		request.Header.Set("Authorization", "Bearer "+from.token)
	case from.Username != "" || from.Password != "":
		request.SetBasicAuth(from.Username, from.Password)
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	switch status := response.StatusCode; {
	case isDenial(status):
		return nil, fmt.Errorf("%w; check the credentials, in the URL or from helm repo add", statusError(status))
	case status != http.StatusOK:
		return nil, statusError(status)
	case response.ContentLength > int64(c.maxSize()):
		return nil, textfile.TooLargeError(c.maxSize())
	}
	return textfile.ReadAll(response.Body, c.maxSize())
}

func (c Client) checkScheme(target *url.URL) error {
	switch {
	case target.Scheme == "https", target.Scheme == "http" && (c.PlainHTTP || isLoopback(target.Hostname())):
		return nil
	case target.Scheme == "http":
		return errors.New("plain http is accepted only on loopback; use https, or helm.Options.PlainHTTP for a chart repository")
	}
	return fmt.Errorf("cannot download from %s:// URLs; use https:// or oci://", target.Scheme)
}

func isLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && address.IsLoopback()
}

func (c Client) httpClient(from repository) (*http.Client, *http.Transport, error) {
	if c.Guest != nil {
		return c.guestClient()
	}
	config := &tls.Config{InsecureSkipVerify: from.InsecureSkipTLSVerify}
	for _, file := range []string{c.CAFile, from.CAFile} {
		if file == "" {
			continue
		}
		if err := trust(config, file); err != nil {
			return nil, nil, err
		}
	}
	if from.CertFile != "" {
		certificate, err := tls.LoadX509KeyPair(from.CertFile, from.KeyFile)
		if err != nil {
			return nil, nil, fmt.Errorf("client certificate %s: %w", from.CertFile, err)
		}
		config.Certificates = []tls.Certificate{certificate}
	}
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: config, ForceAttemptHTTP2: true}
	return &http.Client{Transport: retry.NewTransport(transport), CheckRedirect: c.checkRedirect}, transport, nil
}

func trust(config *tls.Config, file string) error {
	certificates, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	return addRoots(config, file, certificates)
}

func addRoots(config *tls.Config, name string, certificates []byte) (err error) {
	if config.RootCAs == nil {
		if config.RootCAs, err = x509.SystemCertPool(); err != nil {
			config.RootCAs = x509.NewCertPool()
		}
	}
	if !config.RootCAs.AppendCertsFromPEM(certificates) {
		return fmt.Errorf("%s holds no PEM certificate", name)
	}
	return nil
}

func (c Client) checkRedirect(next *http.Request, via []*http.Request) error {
	if len(via) >= maxRedirects {
		return fmt.Errorf("more than %d redirects", maxRedirects)
	}
	if via[len(via)-1].URL.Scheme == "https" && next.URL.Scheme != "https" {
		return errors.New("refused a redirect from https to plain http")
	}
	// net/http would pass on the query in Referer, and credentials to other ports and to subdomains.
	next.Header.Del("Referer")
	if !sameOrigin(via[0].URL, next.URL) {
		next.Header.Del("Authorization")
	}
	return c.checkScheme(next.URL)
}
