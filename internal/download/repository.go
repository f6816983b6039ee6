package download

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
)

// Chart returns the archive of a chart in a repository. The version may be a range, or empty for the highest stable one.
func (c Client) Chart(ctx context.Context, repo, name, version string) (Archive, error) {
	base, err := parseURL(repo)
	if err != nil {
		return Archive{}, err
	}
	if IsOCI(repo) {
		return c.Artifact(ctx, base.JoinPath(name).String(), version)
	}
	stored, err := c.repositories()
	if err != nil {
		return Archive{}, err
	}
	from := stored.holding(base)
	if base.User != nil {
		from.URL, from.Username = repo, base.User.Username()
		from.Password, _ = base.User.Password()
		from.token = ""
		base.User = nil
	}

	indexURL := base.JoinPath("index.yaml")
	listed, err := c.index(ctx, indexURL, from, name)
	if err != nil {
		return Archive{}, err
	}
	chosen, err := listed.find(name, version)
	if err != nil {
		return Archive{}, failure(repo, err)
	}
	link, err := url.Parse(chosen.URLs[0])
	if err != nil {
		return Archive{}, failure(repo, fmt.Errorf("the index has an invalid URL for %s %s", name, chosen.Version))
	}
	if link.Scheme == "oci" {
		return c.Artifact(ctx, link.String(), "")
	}
	if c.Known != "" && c.Known == "sha256:"+plainDigest(chosen.Digest) {
		return Archive{Digest: c.Known, Version: chosen.Version}, nil
	}
	if link.Host == "" && link.RawQuery == "" {
		// The query of a repository's URL is its access token.
		link.RawQuery = base.RawQuery
	}
	link = indexURL.ResolveReference(link)
	data, err := c.getRelease(ctx, link, from, chosen.Digest)
	fetched := ArchiveOf(data)
	fetched.Version = chosen.Version
	if err == nil && c.WithProvenance {
		fetched.Provenance, err = provenanceBeside(link, func(link *url.URL) ([]byte, error) { return c.get(ctx, link, from, false) })
	}
	return fetched, err
}

// getRelease returns an archive with the digest that the index gives. If it gives none, the cache cannot be used.
func (c Client) getRelease(ctx context.Context, link *url.URL, from repository, digest string) ([]byte, error) {
	want := plainDigest(digest)
	return c.Cache.through("sha256:"+want, func() ([]byte, error) {
		data, err := c.get(ctx, link, from, false)
		if err != nil {
			return nil, err
		}
		if sum := strings.TrimPrefix(ArchiveOf(data).Digest, "sha256:"); want != "" && sum != want {
			return nil, failure(link.String(), fmt.Errorf("its SHA-256 digest is %s, but the repository's index says %q", sum, want))
		}
		return data, nil
	})
}

func plainDigest(digest string) string { return strings.ToLower(strings.TrimPrefix(digest, "sha256:")) }

// NoMatchError says that no published version is in the wanted range.
type NoMatchError struct{ Wanted, Highest string }

func (e *NoMatchError) Error() string {
	return fmt.Sprintf("no version matches %q; the highest is %s, so choose one with helm.Options.Version", e.Wanted, e.Highest)
}

// chooseVersion returns the version spelled exactly as wanted, or else the highest in the wanted range.
func chooseVersion(versions []string, wanted string) (string, error) {
	wanted = cmp.Or(wanted, "*")
	if slices.Contains(versions, wanted) {
		return wanted, nil
	}
	constraint, err := semver.NewConstraint(wanted)
	if err != nil {
		return "", fmt.Errorf("helm.Options.Version %q is neither a version nor a range", wanted)
	}
	var parsed []*semver.Version
	for _, version := range versions {
		if v, err := semver.NewVersion(version); err == nil {
			parsed = append(parsed, v)
		}
	}
	if len(parsed) == 0 {
		return "", errors.New("no versions are published")
	}
	slices.SortStableFunc(parsed, func(a, b *semver.Version) int { return b.Compare(a) })
	if i := slices.IndexFunc(parsed, constraint.Check); i >= 0 {
		return parsed[i].Original(), nil
	}
	return "", &NoMatchError{Wanted: wanted, Highest: parsed[0].Original()}
}
