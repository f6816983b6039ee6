// Package helm renders Helm charts with Helm's own template engine. It needs no helm binary.
//
// Helm writes warnings to the standard logger of package log, and those about merging values can quote
// the values. A program whose values may be secret should discard that log, as the settle command does:
//
//	log.SetOutput(io.Discard)
package helm

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/settle/settle/internal/archive"
	"github.com/settle/settle/internal/download"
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
// The chart and its values files are read by the first Render, and kept for later ones.
func New(location string, o Options) source.Source {
	s := newSource(o)
	s.open = func(ctx context.Context) (*chartFiles, error) { return s.locate(ctx, location) }
	return s
}

// NewFS returns the chart at the root of fsys, such as one embedded in a program. The name stands for
// that root in messages. The chart counts as packaged: .helmignore and the options that find a chart do not apply.
func NewFS(fsys fs.FS, name string, o Options) source.Source {
	s := newSource(o)
	s.open = func(context.Context) (*chartFiles, error) { return readChart(fsys, name, nil) }
	return s
}

type chartSource struct {
	options Options
	client  download.Client
	schemas *download.Files
	open    func(context.Context) (*chartFiles, error)

	mu    sync.Mutex
	files *chartFiles
}

func newSource(o Options) *chartSource {
	client := download.Client{PlainHTTP: o.PlainHTTP, CAFile: o.CAFile}
	if o.ReadFile == nil {
		o.ReadFile = (&download.Files{Client: client}).Read
	}
	return &chartSource{options: o, client: client, schemas: &download.Files{Client: client}}
}

// Render implements [source.Source].
func (s *chartSource) Render(ctx context.Context, target source.Target) (source.Input, error) {
	files, chartErr := s.chartFiles(ctx)
	values, valuesErr := s.options.values(ctx)
	if err := errors.Join(chartErr, valuesErr); err != nil {
		return source.Input{}, err
	}
	return s.render(ctx, files, values, target)
}

func (s *chartSource) chartFiles(ctx context.Context) (files *chartFiles, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.files == nil {
		s.files, err = s.open(ctx)
	}
	return s.files, err
}

func (s *chartSource) locate(ctx context.Context, location string) (*chartFiles, error) {
	name, repo, version := download.Redact(location), s.options.Repo, s.options.Version
	unpack := func(data []byte, err error) (*chartFiles, error) {
		if err != nil {
			return nil, err
		}
		fsys, err := archive.Open(data)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		return readChart(fsys, name, nil)
	}

	isURL := download.IsURL(location)
	switch {
	case repo != "" && isURL:
		return nil, fmt.Errorf("%s: --repo goes with a chart's name, not with a URL", name)
	case repo != "":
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
		return unpack(s.client.Chart(ctx, repo, chart, version))
	}
	switch {
	case version != "":
		return nil, fmt.Errorf("%s: --version chooses a chart in a repository or registry, and this is in neither", name)
	case !isURL && info.IsDir():
		return readFolder(location)
	case !isURL && filepath.Base(location) == chartFile:
		return readFolder(filepath.Dir(location))
	}
	return unpack((&download.Files{Client: s.client}).Read(ctx, location))
}
