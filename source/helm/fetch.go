package helm

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/settle/settle/internal/download"
	"github.com/settle/settle/internal/text"
	"github.com/settle/settle/internal/textfile"
	"github.com/settle/settle/report"
)

// maxNesting bounds a chain of file:// dependencies.
const maxNesting = 16

var errTooNested = fmt.Errorf("file:// dependencies nest deeper than the limit of %d", maxNesting)

// fetch reads one missing dependency of a chart, and checks that it is the one that was asked for.
func (s *chartSource) fetch(ctx context.Context, c *chartFiles, r requirement, parents []string) (*chartFiles, subchart, error) {
	fetched, err := s.readDependency(ctx, c, r, parents)
	if err != nil {
		return nil, subchart{}, err
	}
	declared, err := fetched.declaration("")
	if err != nil {
		return nil, subchart{}, download.PathError(fetched.name, err)
	}
	sub := subchart{name: declared.Name(), version: declared.Metadata.Version}
	if !sub.fits(r) {
		return nil, subchart{}, fmt.Errorf("%s is %s %s, and the chart asks for %s; %s",
			fetched.name, sub.name, sub.version, text.Line(r.Name+" "+r.wanted), c.versionRemedy(r))
	}
	return fetched, sub, nil
}

func (s *chartSource) readDependency(ctx context.Context, c *chartFiles, r requirement, parents []string) (*chartFiles, error) {
	if s.options.Verify {
		return nil, fmt.Errorf("the charts folder lacks it, so the signature does not cover it; %s", c.remedy("build"))
	}
	if r.Repository == "" {
		return nil, errors.New("the charts folder lacks it, and it names no repository; put it there, or name one")
	}
	if _, err := semver.NewConstraint(r.wanted); err != nil || r.wanted == "" {
		return nil, fmt.Errorf("its version %q is neither a version nor a range; write one such as 1.2.3 or 1.x", r.wanted)
	}
	if c.bundled != nil {
		return s.readBundledDependency(ctx, c, r, parents)
	}
	if folder, isLocal := strings.CutPrefix(r.Repository, "file://"); isLocal {
		return s.readLocal(ctx, c, folder, parents)
	}
	if name, isName := repositoryName(r.Repository); isName {
		_, err := download.StoredURL(name)
		return nil, errors.Join(err, fmt.Errorf("no repository is named %q; write its URL instead, or run %s URL", name, text.Command("helm", "repo", "add", name)))
	}
	if !download.IsURL(r.Repository) {
		// It is not quoted, as a URL that lacks its scheme may hold credentials.
		return nil, errors.New("its repository must be an https://, oci:// or file:// URL, or @NAME for one that helm repo add stored")
	}

	repo := strings.TrimSuffix(download.Redact(r.Repository), "/")
	fetched, err := s.client.Chart(ctx, r.Repository, r.Name, r.wanted)
	if none, isNone := errors.AsType[*download.NoMatchError](err); isNone {
		return nil, fmt.Errorf("%s has no version that matches %q, and its highest is %s; %s", repo, none.Wanted, none.Highest, c.versionRemedy(r))
	}
	if err != nil {
		return nil, err
	}
	// As in Helm, a packaged dependency is taken to have its own inside it.
	return readArchive(repo+"/"+text.Line(r.Name), report.Source{}, fetched)
}

// readLocal reads the folder of a file:// dependency, with the dependencies that it lacks in turn.
func (s *chartSource) readLocal(ctx context.Context, c *chartFiles, folder string, parents []string) (*chartFiles, error) {
	if !c.isFolder {
		// Otherwise a downloaded chart could copy the user's files into the cluster.
		return nil, fmt.Errorf("the charts folder lacks it, and file:// is followed only from a chart's folder; %s", c.remedy("build"))
	}
	folder = textfile.PathFrom(c.name, folder)
	info, err := os.Stat(folder)
	if err != nil {
		return nil, download.PathError(text.Line(folder), err)
	}
	parents = append(slices.Clone(parents), c.name)
	isCycle := slices.ContainsFunc(parents, func(parent string) bool {
		other, err := os.Stat(parent)
		return err == nil && os.SameFile(info, other)
	})
	switch {
	case !info.IsDir():
		return nil, fmt.Errorf("%s is not a folder; name the chart's folder, or put its archive in %s", folder, c.path("charts"))
	case isCycle:
		return nil, fmt.Errorf("%s depends on itself; remove one of these dependencies", folder)
	case len(parents) > maxNesting:
		return nil, errTooNested
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	}
	fetched, err := readFolder(folder)
	if err != nil {
		return nil, err
	}
	return fetched, s.addDependencies(ctx, fetched, parents)
}

func (c *chartFiles) versionRemedy(r requirement) string {
	if r.wanted != r.Version || !c.isFolder {
		return c.remedy("update")
	}
	return "correct the dependency in the chart"
}
