package remote

import (
	"crypto/sha512"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/settle/settle/internal/download"
	"github.com/settle/settle/internal/download/downloadtest"
	"github.com/settle/settle/source"
)

func digestOf(data string) string { return download.ArchiveOf([]byte(data)).Digest }

func TestFetchDownloadsOnlyWhatIsNew(t *testing.T) {
	t.Parallel()
	repo := downloadtest.Repository(t, map[string][]byte{"1.0.0": []byte("one"), "2.0.0": []byte("two")})
	one, two := downloadtest.Chart([]byte("one")), downloadtest.Chart([]byte("two"))
	registry := downloadtest.Registry(t, map[string]downloadtest.Artifact{"1.0.0": one, "2.0.0_b": two})
	large := downloadtest.Files(t, map[string][]byte{"a.tgz": []byte("one"), "index.yaml": fmt.Appendf(nil,
		"entries:\n  other:\n%s  demo:\n  - {version: 1.0.0, urls: [a.tgz], digest: %q}\n", strings.Repeat("  - version: 1.0.0\n", 50_000), digestOf("one"))})
	oci := "oci://" + registry.Host() + "/team"
	downloads := func() int { return repo.Count(".tgz") + registry.Count("/blobs/") + large.Count(".tgz") }
	f := allowing(t, "127.0.0.1")
	for at, want := range map[Location]Artifact{
		{URL: repo.URL + "/charts", Chart: "demo"}:                      {repo.URL + "/charts/demo", "2.0.0", digestOf("two"), []byte("two")},
		{URL: repo.URL + "/charts/?a=b", Chart: "demo", Version: "1.x"}: {repo.URL + "/charts/demo", "1.0.0", digestOf("one"), []byte("one")},
		{URL: large.URL + "/charts", Chart: "demo"}:                     {large.URL + "/charts/demo", "1.0.0", digestOf("one"), []byte("one")},
		{URL: oci, Chart: "demo"}:                                       {oci + "/demo", "2.0.0+b", two.Digest(), []byte("two")},
		{URL: oci + "/demo:1.0.0"}:                                      {oci + "/demo:1.0.0", "1.0.0", one.Digest(), []byte("one")},
		{URL: oci + "/demo@" + one.Digest()}:                            {oci + "/demo@" + one.Digest(), "", one.Digest(), []byte("one")},
	} {
		got, err := f.Fetch(t.Context(), at, login(t, repo), digestOf("older"))
		if diff := cmp.Diff(want, got); diff != "" || err != nil {
			t.Errorf("%v: %v\n%s", at, err, diff)
		}
		before := downloads()
		want.Data = nil
		got, err = f.Fetch(t.Context(), at, login(t, repo), want.Digest)
		if diff := cmp.Diff(want, got); diff != "" || err != nil || downloads() != before {
			t.Errorf("%v, when it is known: %v, after %d downloads\n%s", at, err, downloads()-before, diff)
		}
	}
}

func TestFetchUsesNothingOfThisProcess(t *testing.T) {
	repo := downloadtest.Repository(t, map[string][]byte{"1.0.0": []byte("one")})
	registry := downloadtest.Registry(t, map[string]downloadtest.Artifact{"1.0.0": downloadtest.Chart([]byte("one"))})
	home := downloadtest.NewHome(t)
	home.AddRepository(repo)
	home.Login(home.HelmRegistryFile, registry.Host())
	home.Login(home.DockerFile, registry.Host())
	f := allowing(t, "127.0.0.1")
	inRegistry := Location{URL: "oci://" + registry.Host() + "/team/demo"}
	for _, at := range []Location{{URL: repo.URL + "/charts/index.yaml"}, {URL: repo.URL + "/charts", Chart: "demo"}, inRegistry} {
		_, err := f.Fetch(t.Context(), at, trusting(t, repo), "")
		expectError(t, err, nil, "the credentials")
		if _, err := f.Fetch(t.Context(), at, login(t, repo), ""); err != nil {
			t.Error(err)
		}
	}
	if _, err := os.Stat(os.Getenv(download.EnvCache)); err == nil {
		t.Error("a download was cached")
	}

	as := trusting(t, registry)
	as.DockerConfig, _ = os.ReadFile(home.DockerFile)
	for _, as := range []Credentials{as, {CA: as.CA, Token: "granted"}} {
		if _, err := f.Fetch(t.Context(), inRegistry, as, ""); err != nil {
			t.Error(err)
		}
	}
	as.DockerConfig = []byte(`{"auths": "` + downloadtest.Password)
	_, err := f.Fetch(t.Context(), inRegistry, as, "")
	expectError(t, err, nil, "Docker configuration")
}

func TestCredentialsStayWithTheirHost(t *testing.T) {
	t.Parallel()
	other := downloadtest.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		if given := r.Header.Get("Authorization"); given != "" {
			t.Errorf("%s was sent %s", r.URL.Path, given)
		}
		if strings.HasPrefix(r.URL.Path, "/v2/") {
			w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
			w.WriteHeader(http.StatusUnauthorized)
		}
	})
	own := downloadtest.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get("Authorization") != "Bearer token" && !strings.HasPrefix(r.Header.Get("Authorization"), "Basic "):
			w.WriteHeader(http.StatusUnauthorized)
		case r.URL.Path == "/index.yaml":
			_, _ = fmt.Fprintf(w, "entries: {link: [{version: 1.0.0, urls: [%q]}], oci: [{version: 1.0.0, urls: [%q]}]}", other.URL+"/a.tgz", "oci://"+other.Host()+"/a:1")
		default:
			http.Redirect(w, r, other.URL+"/moved", http.StatusFound)
		}
	})
	f := allowing(t, "127.0.0.1")
	for _, as := range []Credentials{login(t, own), {CA: trusting(t, own).CA, Token: "token"}} {
		for _, at := range []Location{{URL: own.URL + "/a.tgz"}, {URL: own.URL, Chart: "link"}} {
			if _, err := f.Fetch(t.Context(), at, as, ""); err != nil {
				t.Error(err)
			}
		}
		_, err := f.Fetch(t.Context(), Location{URL: own.URL, Chart: "oci"}, as, "")
		expectError(t, err, nil, "refused access")
	}
}

func TestFetchTellsOutagesFromFaults(t *testing.T) {
	t.Parallel()
	repo := downloadtest.Repository(t, map[string][]byte{"1.0.0": []byte("one")})
	s := downloadtest.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/large":
			_, _ = w.Write(make([]byte, download.MaxGuestSize+1))
		case strings.Contains(r.URL.Path, "echo"):
			w.WriteHeader(http.StatusBadRequest)
			_, _ = fmt.Fprintf(w, `{"errors": [{"code": "BAD", "message": "not %s"}]}`, downloadtest.Password)
		default:
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	})
	for _, c := range []struct {
		at   Location
		kind error
		want string
	}{
		{Location{URL: s.URL + "/a?token=" + downloadtest.Password}, source.ErrUnavailable, "503"},
		{Location{URL: "oci://" + s.Host() + "/a:1"}, source.ErrUnavailable, "503"},
		{Location{URL: "oci://" + s.Host() + "/echo:1"}, nil, "not ***"},
		{Location{URL: s.URL + "/large"}, nil, "32 MiB"},
		{Location{URL: repo.URL + "/charts/absent"}, nil, "404"},
		{Location{URL: repo.URL + "/charts", Chart: "demo", Version: "2.x"}, nil, "the highest is 1.0.0"},
		{Location{URL: repo.URL + "/charts", Chart: "demo", Version: "newest"}, nil, `the version "newest" is neither`},
		{Location{URL: repo.URL + "/charts", Version: "1.0.0"}, nil, "name the chart"},
		{Location{URL: "me:" + downloadtest.Password + "@" + s.Host()}, nil, "must start with"},
		{Location{URL: "file://localhost" + s.CAFile}, nil, "cannot download from file://"},
		{Location{URL: s.CAFile}, nil, "must start with"},
	} {
		_, err := allowing(t, "127.0.0.1").Fetch(t.Context(), c.at, login(t, s), "")
		expectError(t, err, c.kind, c.want)
	}
	_, err := allowing(t, "127.0.0.1").Fetch(t.Context(), Location{URL: s.URL}, Credentials{}, "")
	expectError(t, err, nil, "certificate")
	_, err = allowing(t, "127.0.0.1").Fetch(t.Context(), Location{URL: s.URL}, Credentials{CA: []byte("none")}, "")
	expectError(t, err, nil, "the CA in the credentials holds no PEM certificate")
}

func TestPlainHTTPServesOnAllowedLoopback(t *testing.T) {
	t.Parallel()
	registry := downloadtest.Registry(t, map[string]downloadtest.Artifact{"1.0.0": downloadtest.Chart([]byte("one"))})
	host := servePlain(t, registry.Config.Handler).Listener.Addr().String()
	for _, url := range []string{"oci://" + host + "/team/demo", "http://" + host + "/v2/team/demo/blobs/" + digestOf("one")} {
		got, err := allowing(t, host).Fetch(t.Context(), Location{URL: url}, Credentials{Token: "granted"}, "")
		if string(got.Data) != "one" {
			t.Errorf("%s: got %q, %v", url, got.Data, err)
		}
	}
	// No name is looked up for a host that the patterns cannot allow.
	_, err := allowing(t, "allowed.invalid").Fetch(t.Context(), Location{URL: "http://other.invalid/a"}, Credentials{}, "")
	expectError(t, err, nil, "plain http is accepted only on loopback")
}

func TestFetchDigest(t *testing.T) {
	t.Parallel()
	mux := http.NewServeMux()
	mux.HandleFunc("/a.tar.gz", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("one")) })
	url := servePlain(t, mux).URL + "/a.tar.gz"
	f := allowing(t, "127.0.0.1")
	for _, digest := range []string{digestOf("one"), fmt.Sprintf("sha512:%x", sha512.Sum512([]byte("one")))} {
		got, err := f.FetchDigest(t.Context(), url, digest)
		if diff := cmp.Diff(Artifact{Name: url, Digest: digest, Data: []byte("one")}, got); diff != "" {
			t.Errorf("%v\n%s", err, diff)
		}
	}
	for digest, want := range map[string]string{digestOf("two"): "does not have the digest", "": "cannot be checked", "sha256:": "cannot be checked", "md5:00": "cannot be checked"} {
		_, err := f.FetchDigest(t.Context(), url, digest)
		expectError(t, err, nil, want)
	}
	_, err := f.FetchDigest(t.Context(), url+".gone", digestOf("one"))
	expectError(t, err, source.ErrUnavailable, "404")
	_, err = new(Fetcher).FetchDigest(t.Context(), url, digestOf("one"))
	expectError(t, err, ErrHostRefused, "loopback")
	// Plain http gets as far as the check of the host.
	_, err = allowing(t, "allowed.invalid").FetchDigest(t.Context(), "http://other.invalid./a", digestOf("one"))
	expectError(t, err, ErrHostRefused, "other.invalid.:80 is not among")
}
