package remote

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/settle/settle/internal/download/downloadtest"
	"github.com/settle/settle/source"
)

func allowing(t *testing.T, patterns ...string) *Fetcher {
	t.Helper()
	hosts, err := ParseHosts(patterns)
	if err != nil {
		t.Fatal(err)
	}
	return &Fetcher{Hosts: hosts}
}

// trusting has only the server's certificate, and login its password too.
func trusting(t *testing.T, s *downloadtest.Server) Credentials {
	t.Helper()
	ca, err := os.ReadFile(s.CAFile)
	if err != nil {
		t.Fatal(err)
	}
	return Credentials{CA: ca}
}

func login(t *testing.T, s *downloadtest.Server) Credentials {
	t.Helper()
	as := trusting(t, s)
	as.Username = downloadtest.Username
	as.Password = downloadtest.Password
	return as
}

func servePlain(t *testing.T, handler http.Handler) *httptest.Server {
	s := httptest.NewServer(handler)
	t.Cleanup(s.Close)
	return s
}

// expectError checks an error's text and its kind, which is nil for one that is neither an outage nor a refused host.
func expectError(t *testing.T, err, kind error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Fatalf("got %v, want %q", err, text)
	}
	for _, other := range []error{source.ErrUnavailable, ErrHostRefused} {
		if errors.Is(err, other) != errors.Is(kind, other) {
			t.Errorf("%v: is %q: %t", err, other, errors.Is(err, other))
		}
	}
	for _, unfit := range []string{downloadtest.Password, "Options", "helm "} {
		if strings.Contains(err.Error(), unfit) {
			t.Errorf("the error holds %q: %v", unfit, err)
		}
	}
}
