package downloadtest

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const manifestType = "application/vnd.oci.image.manifest.v1+json"

// Artifact is what a tag points at.
type Artifact struct {
	ConfigType, LayerType string
	Layer                 []byte
}

// Chart returns what helm push makes of an archive.
func Chart(archive []byte) Artifact {
	return Artifact{"application/vnd.cncf.helm.config.v1+json", "application/vnd.cncf.helm.chart.content.v1.tar+gzip", archive}
}

// Digest returns the digest of the artifact's manifest.
func (a Artifact) Digest() string { return digest(a.manifest()) }

func (a Artifact) manifest() []byte {
	return fmt.Appendf(nil, `{"schemaVersion":2,"config":{"mediaType":%q,"digest":%q,"size":2},"layers":[{"mediaType":%q,"digest":%q,"size":%d}]}`,
		a.ConfigType, digest([]byte("{}")), a.LayerType, digest(a.Layer), len(a.Layer))
}

func digest(data []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(data)) }

// Registry serves tags of team/demo to holders of a token, which it gives in exchange for the credentials.
func Registry(t testing.TB, tags map[string]Artifact) *Server {
	list, err := json.Marshal(map[string][]string{"tags": slices.Sorted(maps.Keys(tags))})
	if err != nil {
		t.Fatal(err)
	}
	files := map[string][]byte{"tags/list": list}
	for tag, artifact := range tags {
		files["manifests/"+tag] = artifact.manifest()
		files["manifests/"+artifact.Digest()] = artifact.manifest()
		files["blobs/"+digest(artifact.Layer)] = artifact.Layer
	}
	return Serve(t, func(w http.ResponseWriter, r *http.Request) {
		data, found := files[strings.TrimPrefix(r.URL.Path, "/v2/team/demo/")]
		switch {
		case r.URL.Path == "/token" && hasCredentials(r):
			_, _ = w.Write([]byte(`{"token":"granted"}`))
		case r.Header.Get("Authorization") != "Bearer granted":
			w.Header().Set("WWW-Authenticate", `Bearer realm="https://`+r.Host+`/token",service="test"`)
			w.WriteHeader(http.StatusUnauthorized)
		case !found:
			w.WriteHeader(http.StatusNotFound)
		default:
			w.Header().Set("Content-Type", manifestType)
			w.Header().Set("Content-Length", strconv.Itoa(len(data)))
			w.Header().Set("Docker-Content-Digest", digest(data))
			_, _ = w.Write(data)
		}
	})
}
