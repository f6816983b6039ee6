// Package helm renders Helm charts with Helm's own template engine. It needs no helm binary.
//
// Helm writes some warnings to the standard logger. They name keys and files, and show values as ***.
package helm

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sync/semaphore"

	"github.com/settle/settle/internal/bundle"
	"github.com/settle/settle/internal/download"
	"github.com/settle/settle/internal/git"
	"github.com/settle/settle/report"
	"github.com/settle/settle/source"
)

const chartFile = "Chart.yaml"

// Is reports whether a chart is at the root of fsys.
func Is(fsys fs.FS) bool {
	info, err := fs.Stat(fsys, chartFile)
	return err == nil && !info.IsDir()
}

// New returns the chart at a location: a folder, a .tgz or its https URL, an oci URL, the name of a
// chart in [Options.Repo], or REPO/CHART for a repository that helm repo add stored.
//
// Dependencies that its charts folder lacks are fetched as by helm dependency build, but not written there.
// The chart and its values files are read by the first Render, and kept for later ones. A read that fails is tried again.
func New(location string, o Options) source.Source {
	s := newSource(o)
	s.open = func(ctx context.Context) (*chartFiles, error) { return s.locate(ctx, location) }
	return s
}

// NewFS returns the chart at the root of fsys, such as one embedded in a program. The name stands for
// that root in messages. The chart counts as packaged: .helmignore and the options that find a chart do not apply.
// It cannot be verified.
func NewFS(fsys fs.FS, name string, o Options) source.Source {
	s := newSource(o)
	folder, isBundle := fsys.(bundle.Folder)
	s.open = func(context.Context) (*chartFiles, error) {
		if o.Verify {
			return nil, unverifiable(download.Redact(name))
		}
		if isBundle {
			return readBundled(folder)
		}
		return readChart(fsys, name, report.Source{Location: download.Redact(name)}, nil)
	}
	return s
}

type chartSource struct {
	options Options
	client  download.Client
	open    func(context.Context) (*chartFiles, error)

	// opening guards files. Unlike a mutex, it lets a caller give up while another downloads.
	opening *semaphore.Weighted
	files   *chartFiles
}

func newSource(o Options) *chartSource {
	if o.Cache == nil {
		o.Cache = &Cache{}
	}
	client := download.Client{
		PlainHTTP:      o.PlainHTTP,
		CAFile:         o.CAFile,
		Cache:          download.CacheIn(o.Cache.Dir),
		Indexes:        &o.Cache.indexes,
		WithProvenance: o.Verify,
	}
	if o.ReadFile == nil {
		o.ReadFile = (&download.Files{Client: client}).ReadValues
	}
	return &chartSource{options: o, client: client, opening: semaphore.NewWeighted(1)}
}

// Load implements [source.Loader].
func (s *chartSource) Load(ctx context.Context, target source.Target) error {
	_, _, err := s.read(ctx, target)
	return err
}

func (s *chartSource) read(ctx context.Context, target source.Target) (*chartFiles, map[string]any, error) {
	files, chartErr := s.chartFiles(ctx)
	values, valuesErr := s.options.decrypting(target).values(ctx, target.AllowEmpty)
	return files, values, errors.Join(chartErr, valuesErr)
}

// Render implements [source.Source].
func (s *chartSource) Render(ctx context.Context, target source.Target) (source.Input, error) {
	files, values, err := s.read(ctx, target)
	if err != nil {
		return source.Input{}, err
	}
	values, err = s.options.withEarlierValues(ctx, target, files, values)
	if err != nil {
		return source.Input{}, err
	}
	// Encoded now, since rendering changes the values.
	stored, err := encodeValues(values)
	if err != nil {
		return source.Input{}, err
	}
	input, err := s.render(ctx, files, values, target)
	input.Values = stored
	return input, err
}

func (s *chartSource) chartFiles(ctx context.Context) (*chartFiles, error) {
	if err := s.opening.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer s.opening.Release(1)
	if s.files != nil {
		return s.files, nil
	}
	if s.options.Keyring != "" && !s.options.Verify {
		return nil, errors.New("helm.Options.Keyring alone checks nothing; set helm.Options.Verify too")
	}
	files, err := s.open(ctx)
	if err != nil {
		return nil, err
	}
	if err := s.addDependencies(ctx, files, nil); err != nil {
		return nil, err
	}
	s.files = files
	return files, nil
}

func (s *chartSource) locate(ctx context.Context, location string) (*chartFiles, error) {
	name, repo, version := download.Redact(location), s.options.Repo, s.options.Version
	// from is for the history.
	from := report.Source{Location: name}
	unpack := func(fetched download.Archive, err error) (*chartFiles, error) {
		if err != nil {
			return nil, err
		}
		return s.options.readVerified(name, from, fetched)
	}

	isURL := download.IsURL(location)
	switch {
	case repo != "" && isURL:
		return nil, fmt.Errorf("%s: helm.Options.Repo goes with a chart's name, not with a URL", name)
	case repo != "":
		from.Location = download.Redact(repo)
		return unpack(s.client.Chart(ctx, repo, location, version))
	case download.IsOCI(location):
		return unpack(s.client.Artifact(ctx, location, version))
	}
	info, statErr := os.Stat(location)
	if statErr != nil && !isURL {
		repo, chart, err := download.Stored(location)
		if repo == "" {
			return nil, errors.Join(download.PathError(location, statErr), err)
		}
		from.Location = download.Redact(repo)
		return unpack(s.client.Chart(ctx, repo, chart, version))
	}
	switch {
	case version != "":
		return nil, fmt.Errorf("%s: helm.Options.Version chooses a chart in a repository or registry, and this is in neither", name)
	case s.options.Verify && !isURL && (info.IsDir() || filepath.Base(location) == chartFile):
		return nil, unverifiable(name)
	case !isURL && info.IsDir():
		return readFolder(location)
	case !isURL && filepath.Base(location) == chartFile:
		return readFolder(filepath.Dir(location))
	}
	if !isURL {
		from.Commit = git.Commit(location)
	}
	return unpack((&download.Files{Client: s.client}).Archive(ctx, location))
}
