package download

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"strings"

	"helm.sh/helm/v4/pkg/helmpath"
	"oras.land/oras-go/v2/registry/remote/credentials"
	"sigs.k8s.io/yaml"

	"github.com/settle/settle/internal/textfile"
)

// repository is an entry of Helm's repositories.yaml.
type repository struct {
	Name                  string `json:"name"`
	URL                   string `json:"url"`
	Username              string `json:"username"`
	Password              string `json:"password"`
	CAFile                string `json:"caFile"`
	CertFile              string `json:"certFile"`
	KeyFile               string `json:"keyFile"`
	InsecureSkipTLSVerify bool   `json:"insecure_skip_tls_verify"`
	// token is a guest's bearer token.
	token string
}

func (r repository) serves(target *url.URL) bool {
	own, err := url.Parse(r.URL)
	return err == nil && sameOrigin(own, target)
}

type repositories []repository

func storedRepositories() (repositories, error) {
	file := cmp.Or(os.Getenv("HELM_REPOSITORY_CONFIG"), helmpath.ConfigPath("repositories.yaml"))
	data, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	var config struct {
		Repositories repositories `json:"repositories"`
	}
	if data, err = textfile.ToUTF8(data); err != nil || yaml.Unmarshal(data, &config) != nil {
		// The parser's message could quote a password.
		return nil, fmt.Errorf("%s: not a valid list of Helm repositories", file)
	}
	return config.Repositories, nil
}

// holding returns the repository with the longest URL that the target lies under, or the zero value.
func (rs repositories) holding(target *url.URL) repository {
	var best repository
	longest := -1
	for _, r := range rs {
		own, err := url.Parse(r.URL)
		if err != nil || !sameOrigin(own, target) {
			continue
		}
		folder := strings.TrimSuffix(own.Path, "/") + "/"
		if strings.HasPrefix(target.Path+"/", folder) && len(folder) > longest {
			best, longest = r, len(folder)
		}
	}
	return best
}

// Stored splits a name such as "jetstack/cert-manager" into the URL of a repository that
// helm repo add stored, and a chart's name. The URL is empty if there is no such repository.
func Stored(name string) (repo, chart string, err error) {
	alias, chart, found := strings.Cut(name, "/")
	if !found || chart == "" || strings.Contains(chart, "/") {
		return "", "", nil
	}
	repo, err = StoredURL(alias)
	return repo, chart, err
}

// StoredURL returns the URL that helm repo add stored under a name, or "".
func StoredURL(name string) (string, error) {
	stored, err := storedRepositories()
	for _, r := range stored {
		if r.Name == name {
			return r.URL, nil
		}
	}
	return "", err
}

// registryCredentials reads what helm registry login stored, and then what docker login stored.
func registryCredentials() (credentials.Store, error) {
	options := credentials.StoreOptions{DetectDefaultNativeStore: true}
	file := cmp.Or(os.Getenv("HELM_REGISTRY_CONFIG"), helmpath.ConfigPath("registry", "config.json"))
	store, err := credentials.NewStore(file, options)
	if err != nil {
		return nil, err
	}
	if docker, err := credentials.NewStoreFromDocker(options); err == nil {
		return credentials.NewStoreWithFallbacks(store, docker), nil
	}
	return store, nil
}
