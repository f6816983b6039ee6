package remote

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/settle/settle/internal/download/downloadtest"
	"github.com/settle/settle/source"
)

func TestNoRequestReachesARefusedHost(t *testing.T) {
	t.Parallel()
	refused := downloadtest.Serve(t, func(http.ResponseWriter, *http.Request) {})
	allowed := downloadtest.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/index.yaml":
			_, _ = fmt.Fprintf(w, "entries: {link: [{version: 1.0.0, urls: [%q]}], oci: [{version: 1.0.0, urls: [%q]}]}", refused.URL+"/a.tgz", "oci://"+refused.Host()+"/a:1")
		case strings.HasPrefix(r.URL.Path, "/v2/realm/"):
			w.Header().Set("WWW-Authenticate", `Bearer realm="`+refused.URL+`/token"`)
			w.WriteHeader(http.StatusUnauthorized)
		default:
			http.Redirect(w, r, refused.URL, http.StatusFound)
		}
	})
	port := strings.TrimPrefix(refused.Host(), "127.0.0.1")
	direct := []Location{
		{URL: refused.URL},
		{URL: refused.URL, Chart: "demo"},
		{URL: "oci://" + refused.Host() + "/a:1"},
		{URL: "https://localhost" + port},
		{URL: "https://[::ffff:127.0.0.1]" + port},
	}
	for _, f := range []*Fetcher{{}, allowing(t, "0.0.0.0/0")} {
		for _, at := range direct {
			_, err := f.Fetch(t.Context(), at, login(t, allowed), "")
			expectError(t, err, ErrHostRefused, port+" is a loopback")
		}
	}
	for _, at := range []Location{
		{URL: allowed.URL + "/moved"},
		{URL: allowed.URL, Chart: "link"},
		{URL: allowed.URL, Chart: "oci"},
		{URL: "oci://" + allowed.Host() + "/moved:1"},
		{URL: "oci://" + allowed.Host() + "/realm:1"},
	} {
		_, err := allowing(t, allowed.Host()).Fetch(t.Context(), at, login(t, allowed), "")
		expectError(t, err, ErrHostRefused, refused.Host())
	}
	if count := refused.Requests.Load(); count > 0 {
		t.Errorf("the refused host got %d requests", count)
	}
}

func TestProxyIsOnlyForHostsThatAPatternNames(t *testing.T) {
	t.Parallel()
	var asked atomic.Value
	proxy := servePlain(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked.Store(r.Method + " " + r.Host)
		w.WriteHeader(http.StatusBadGateway)
	}))
	s := downloadtest.Serve(t, func(http.ResponseWriter, *http.Request) {})
	through := func(f *Fetcher, address string) error {
		f.environment = func(*http.Request) (*url.URL, error) { return url.Parse(proxy.URL) }
		_, err := f.Fetch(t.Context(), Location{URL: address}, trusting(t, s), "")
		return err
	}
	expectError(t, through(&Fetcher{}, s.URL), ErrHostRefused, "loopback")
	expectError(t, through(allowing(t, "named.invalid"), "https://other.invalid"), ErrHostRefused, "not among")
	expectError(t, through(allowing(t, "named.invalid"), proxy.URL), ErrHostRefused, "not among")
	if err := through(allowing(t, s.Host()), s.URL); err != nil || asked.Load() != nil {
		t.Errorf("got %v, and the proxy was asked to %v", err, asked.Load())
	}
	err := through(allowing(t, "named.invalid"), "https://named.invalid")
	if asked.Load() != "CONNECT named.invalid:443" {
		t.Errorf("the proxy was asked to %v", asked.Load())
	}
	expectError(t, err, source.ErrUnavailable, "502 Bad Gateway")
}
