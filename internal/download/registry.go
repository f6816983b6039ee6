package download

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/url"
	"path"
	"strings"

	"github.com/Masterminds/semver/v3"
	"oras.land/oras-go/v2/content"
	"oras.land/oras-go/v2/registry/remote"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/credentials"

	"github.com/settle/settle/internal/textfile"
)

const maxTags = 100_000

// Archive is what was fetched from a repository or registry.
type Archive struct {
	Data []byte
	// Digest reads "sha256:...". For a registry it is that of the manifest, with which a URL can be pinned.
	Digest string
	// Version is the chart's version or the tag, if there is one.
	Version string
	// Provenance is filled in for a client that is WithProvenance.
	Provenance Provenance
}

// ArchiveOf returns the data with its own digest.
func ArchiveOf(data []byte) Archive {
	return Archive{Data: data, Digest: fmt.Sprintf("sha256:%x", sha256.Sum256(data))}
}

// Artifact returns the content at oci://HOST/PATH[:TAG][@DIGEST]: a chart's archive, or the only layer
// of another artifact. With neither tag nor digest, the version chooses a tag as in [Client.Chart].
func (c Client) Artifact(ctx context.Context, address, version string) (Archive, error) {
	target, err := parseURL(address)
	if err != nil {
		return Archive{}, err
	}
	pulled, err := c.pull(ctx, target, version)
	if c.Guest != nil && isLoopback(target.Hostname()) && isNotTLS(err) {
		// A guest has no way to ask for plain http.
		c.PlainHTTP = true
		pulled, err = c.pull(ctx, target, version)
	}
	if errors.Is(err, auth.ErrBasicCredentialNotFound) || isDenial(statusOf(err)) {
		err = fmt.Errorf("the registry refused access; check the name, or run helm registry login %s", target.Host)
	}
	return pulled, failure(address, err)
}

func (c Client) pull(ctx context.Context, target *url.URL, version string) (Archive, error) {
	name, digest, _ := strings.Cut(strings.Trim(target.Path, "/"), "@")
	name, tag, _ := strings.Cut(name, ":")
	if tag != "" && version != "" && toTag(tag) != toTag(version) {
		return Archive{}, fmt.Errorf("the URL's tag and helm.Options.Version %s disagree; give only one", version)
	}
	repo, err := remote.NewRepository(target.Host + "/" + name)
	if err != nil {
		return Archive{}, err
	}
	client, transport, err := c.httpClient(repository{})
	if err != nil {
		return Archive{}, err
	}
	defer transport.CloseIdleConnections()
	authorized := &auth.Client{Client: client, Cache: auth.NewCache()}
	authorized.SetUserAgent(userAgent)
	if authorized.Credential, err = c.credentialFor(target); err != nil {
		return Archive{}, err
	}
	repo.Client, repo.PlainHTTP = authorized, c.PlainHTTP

	reference := toTag(tag)
	switch {
	case digest != "" && tag == "" && version != "":
		return Archive{}, errors.New("the URL's digest leaves nothing for helm.Options.Version to choose; give only one")
	case digest != "":
		reference = digest
	case tag == "":
		if reference, err = chooseTag(ctx, repo, version); err != nil {
			return Archive{}, err
		}
		tag = reference
	}
	if c.Known != "" {
		// Registries that ration pulls do not count this request. Any fault shows again in the next.
		if tagged, err := repo.Resolve(ctx, reference); err == nil && tagged.Digest.String() == c.Known {
			return Archive{Digest: c.Known, Version: fromTag(tag)}, nil
		}
	}
	tagged, data, err := c.fetchManifest(ctx, repo, reference)
	if err != nil {
		return Archive{}, err
	}
	found, err := c.findContent(ctx, repo, path.Base(name), data)
	if err != nil {
		return Archive{}, err
	}
	if found.layer.Size > int64(c.maxSize()) {
		return Archive{}, textfile.TooLargeError(c.maxSize())
	}
	if !found.isChart {
		// Plain manifests may hold Secrets, which do not belong on the disk.
		c.Cache = Cache{}
	}
	data, err = c.Cache.through(found.layer.Digest.String(), func() ([]byte, error) { return content.FetchAll(ctx, repo, found.layer) })
	pulled := Archive{Data: data, Digest: tagged.Digest.String(), Version: fromTag(tag)}
	if err == nil && c.WithProvenance {
		pulled.Provenance, err = pullProvenance(ctx, repo, found.layers, reference)
	}
	return pulled, err
}

func (c Client) credentialFor(target *url.URL) (auth.CredentialFunc, error) {
	if target.User != nil {
		password, _ := target.User.Password()
		return auth.StaticCredential(target.Host, auth.Credential{Username: target.User.Username(), Password: password}), nil
	}
	if c.Guest != nil {
		return c.Guest.credentialFor(target)
	}
	store, err := registryCredentials()
	if err != nil {
		return nil, err
	}
	return credentials.Credential(store), nil
}

// toTag follows Helm: a tag cannot hold the plus sign of a version.
func toTag(version string) string { return strings.ReplaceAll(version, "+", "_") }

func fromTag(tag string) string { return strings.ReplaceAll(tag, "_", "+") }

func chooseTag(ctx context.Context, repo *remote.Repository, version string) (string, error) {
	if _, err := semver.StrictNewVersion(strings.TrimPrefix(version, "v")); err == nil {
		return toTag(version), nil
	}
	var versions []string
	seen := 0
	err := repo.Tags(ctx, "", func(tags []string) error {
		seen += len(tags)
		if seen > maxTags {
			return fmt.Errorf("more than %d tags; give an exact version", maxTags)
		}
		for _, tag := range tags {
			tag = fromTag(tag)
			// A loose reading would take a tag such as 20260101 for the highest version.
			if _, err := semver.StrictNewVersion(strings.TrimPrefix(tag, "v")); err == nil || tag == version {
				versions = append(versions, tag)
			}
		}
		return nil
	})
	if err != nil {
		return "", err
	}
	if len(versions) == 0 {
		return "", errors.New("no tag is a version; add :TAG to the URL")
	}
	version, err = chooseVersion(versions, version)
	return toTag(version), err
}
