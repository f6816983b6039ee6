package helmfile

import (
	"cmp"
	"slices"
	"strings"

	"github.com/settle/settle/internal/download"
	"github.com/settle/settle/internal/textfile"
)

// anyVersion is the range that Helm's --devel stands for.
const anyVersion = ">0.0.0-0"

func (im *importer) setSource(a *app, s *state) {
	r := a.release
	chart := cmp.Or(s.Chart, r.Chart, r.Directory)
	version := r.Version
	if version == "" && isOn(r.Devel, s.Defaults.Devel) {
		version = anyVersion
	}
	repoName, chartName, hasRepo := strings.Cut(chart, "/")
	repo, from := im.repository(s, repoName)
	isPath := strings.HasPrefix(chart, ".") || strings.Count(chart, "/") != 1 || repoName == "" || exists(textfile.PathFrom(s.dir, chart))
	switch {
	case download.IsOCI(chart):
		a.Source = im.url(r, "chart", chart)
		a.Version = version
	case isRemote(chart):
		a.Source = im.url(r, "chart", chart)
	case hasRepo && from != nil && !exists(textfile.PathFrom(s.dir, chart)):
		a.Version = version
		a.PlainHTTP = a.PlainHTTP || repo.PlainHTTP || strings.HasPrefix(repo.URL, "http://")
		a.CAFile = im.path(from, repo.CAFile)
		a.Verify = a.Verify || r.Verify == nil && repo.Verify
		a.Keyring = cmp.Or(a.Keyring, im.path(from, repo.Keyring))
		if repo.OCI {
			registry := strings.TrimSuffix(strings.TrimPrefix(repo.URL, "oci://"), "/")
			a.Source = im.url(r, "repository", "oci://"+registry+"/"+chartName)
		} else {
			a.Source = chartName
			a.Repo = im.url(r, "repository", repo.URL)
		}
	case isPath:
		a.Source = im.path(s, chart)
	default:
		a.Source = chart
		a.Version = version
		im.note(r.Name, "chart", `the helmfile has no repository %q, so the app relies on "helm repo add"; give it a repo instead`, repoName)
	}
	if !a.Verify {
		a.Keyring = ""
	}
}

// repository also looks in the other helmfiles, as helmfile adds them all to Helm's one list. The state is nil if there is none.
func (im *importer) repository(own *state, name string) (repository, *state) {
	for _, s := range slices.Concat([]*state{own}, im.states) {
		if i := slices.IndexFunc(s.Repositories, func(repo repository) bool { return repo.Name == name }); i >= 0 {
			return s.Repositories[i], s
		}
	}
	return repository{}, nil
}

// isRemote includes the addresses of go-getter, such as git::https://host/repo.
func isRemote(name string) bool { return strings.Contains(name, "://") || strings.Contains(name, "::") }

// url returns an address without its credentials. One that settle cannot fetch is kept, so that a run stops at it.
func (im *importer) url(r release, key, address string) string {
	scheme, _, _ := strings.Cut(address, "://")
	if !slices.Contains([]string{"https", "http", "oci"}, scheme) {
		im.note(r.Name, key, "settle fetches only from https and oci addresses; check it out or publish it, and name that instead")
	}
	prefix, rest, isForced := strings.Cut(address, "::")
	if !isForced || strings.Contains(prefix, "/") {
		prefix, rest = "", address
	} else {
		prefix += "::"
	}
	redacted := prefix + download.Redact(rest)
	if redacted != address {
		im.note(r.Name, key, "the credentials and the query of its address are left out; add them back as ${env.NAME}")
	}
	return redacted
}
