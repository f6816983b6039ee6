// Package remote fetches sources for someone else, such as a tenant of a controller. It uses nothing of this process's own:
// no credentials that Helm or Docker stored, no credential helpers, no cache and no local files.
//
// A download may be up to 32 MiB, and take up to five minutes. The error of an outage wraps [source.ErrUnavailable].
package remote

import (
	"context"
	"crypto"
	_ "crypto/sha256" // These two register the hashes of [algorithms].
	_ "crypto/sha512"
	"encoding/hex"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/settle/settle/internal/download"
	"github.com/settle/settle/source"
)

const fetchTimeout = 5 * time.Minute

// Location says what to fetch.
type Location struct {
	// URL is an https:// or oci:// URL. Plain http is accepted only on loopback.
	URL string
	// Chart, if set, names a chart in the repository, or under the OCI prefix, at URL.
	Chart string
	// Version is a version or a range, for a chart or for an oci:// URL with no tag. The default is the highest stable one.
	Version string
}

// Credentials are those of whoever asks for the source.
type Credentials struct {
	// Username and Password, or else the bearer Token, are sent only to the host and port of the location's URL,
	// and to the token service that a registry there names.
	Username, Password, Token string
	// CA holds PEM certificates to trust besides the system's.
	CA []byte
	// DockerConfig is a config.json with "auths", for registries. Its credential helpers are ignored.
	DockerConfig []byte
}

// Artifact is what was fetched.
type Artifact struct {
	// Name is the location, without credentials or a query.
	Name string
	// Version is the chart's version or the tag, if there is one.
	Version string
	// Digest reads "ALGORITHM:HEX". It is that of an OCI artifact's manifest, or else of the data.
	Digest string
	// Data is an archive or a file. It may be nil if the caller knew the digest.
	Data []byte
}

// Fetcher fetches from the hosts that it allows. It is safe for concurrent use, and its zero value is ready.
//
// The check is on each address that is dialled, so it also covers redirects, token services and the links of an index.
// The proxy in HTTPS_PROXY is used only for hosts that a pattern allows by name. All others are dialled directly.
type Fetcher struct {
	Hosts Hosts

	// environment stands in for [http.ProxyFromEnvironment] in tests, as that reads the environment only once.
	environment func(*http.Request) (*url.URL, error)
}

// Fetch downloads what is at a location now. If that has the known digest, and a registry or an index says so, it downloads no data.
func (f *Fetcher) Fetch(ctx context.Context, at Location, as Credentials, known string) (Artifact, error) {
	if !download.IsURL(at.URL) {
		// It is not quoted, as a URL that lacks its scheme may hold credentials.
		return Artifact{}, errors.New("the URL must start with https:// or oci://")
	}
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	client := download.Client{Guest: f.guest(at.URL, as), Known: known}
	name := download.Redact(at.URL)
	var fetched download.Archive
	var err error
	switch {
	case at.Chart != "":
		name = strings.TrimSuffix(name, "/") + "/" + at.Chart
		fetched, err = client.Chart(ctx, at.URL, at.Chart, at.Version)
	case download.IsOCI(at.URL):
		fetched, err = client.Artifact(ctx, at.URL, at.Version)
	case at.Version != "":
		err = fmt.Errorf("%s: a version chooses a chart in a repository, or a tag in a registry; name the chart, or leave the version out", name)
	default:
		var data []byte
		data, err = client.Get(ctx, at.URL)
		fetched = download.ArchiveOf(data)
	}
	if err != nil {
		return Artifact{}, explain(err, as)
	}
	return Artifact{Name: name, Version: fetched.Version, Digest: fetched.Digest, Data: fetched.Data}, nil
}

// algorithms are those of Flux's digests that Go's standard library has.
var algorithms = map[string]crypto.Hash{"sha256": crypto.SHA256, "sha384": crypto.SHA384, "sha512": crypto.SHA512}

// FetchDigest downloads a file that must have a digest, "ALGORITHM:HEX", as Flux publishes its artifacts. It accepts plain http
// to any allowed host. A file that is missing counts as an outage, as Flux makes its artifacts again after a restart.
func (f *Fetcher) FetchDigest(ctx context.Context, url, digest string) (Artifact, error) {
	name := download.Redact(url)
	algorithm, want, _ := strings.Cut(digest, ":")
	hash, isKnown := algorithms[algorithm]
	if !isKnown || len(want) != hex.EncodedLen(hash.Size()) {
		return Artifact{}, fmt.Errorf("%s: its digest %.80q cannot be checked; it must be sha256:HEX, sha384:HEX or sha512:HEX", name, digest)
	}
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	data, err := download.Client{Guest: f.guest(url, Credentials{}), PlainHTTP: true}.Get(ctx, url)
	if download.IsMissing(err) {
		return Artifact{}, fmt.Errorf("%w: %w", source.ErrUnavailable, err)
	}
	if err != nil {
		return Artifact{}, explain(err, Credentials{})
	}
	sum := hash.New()
	sum.Write(data)
	if !strings.EqualFold(hex.EncodeToString(sum.Sum(nil)), want) {
		// The digest that was found is not given, as it would tell of a file that the caller could not otherwise read.
		return Artifact{}, fmt.Errorf("%s: the download does not have the digest %s", name, digest)
	}
	return Artifact{Name: name, Digest: digest, Data: data}, nil
}

func (f *Fetcher) guest(origin string, as Credentials) *download.Guest {
	return &download.Guest{
		Origin:       origin,
		Username:     as.Username,
		Password:     as.Password,
		Token:        as.Token,
		DockerConfig: as.DockerConfig,
		CA:           as.CA,
		Proxy:        f.proxy,
		Dial:         f.Hosts.dial,
	}
}
