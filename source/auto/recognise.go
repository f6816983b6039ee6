package auto

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/settle/settle/internal/archive"
	"github.com/settle/settle/internal/bundle"
	"github.com/settle/settle/internal/download"
	"github.com/settle/settle/internal/git"
	"github.com/settle/settle/internal/textfile"
	"github.com/settle/settle/report"
	"github.com/settle/settle/source"
	"github.com/settle/settle/source/helm"
	"github.com/settle/settle/source/kudo"
	"github.com/settle/settle/source/kustomize"
)

// formatOf tells what is at the root of fsys. A kustomization comes last: one kept inside a chart is for post-rendering.
func formatOf(fsys fs.FS) format {
	switch {
	case helm.Is(fsys):
		return helmChart
	case kudo.Is(fsys):
		return kudoPackage
	case kustomize.Is(fsys):
		return kustomization
	}
	return plainManifests
}

func (f format) String() string {
	return [...]string{"manifests", "a kustomization", "a Helm chart", "a KUDO package"}[f]
}

func (l *loader) recognise(ctx context.Context, arg string) (part, error) {
	o := l.options.Helm
	switch {
	case arg == "":
		return part{}, errors.New("a source has an empty name")
	case o.Verify && download.IsURL(arg):
		return l.signed(arg), nil
	case download.IsOCI(arg):
		pulled, err := l.files.Client.Artifact(ctx, arg, o.Version)
		if err != nil {
			return part{}, err
		}
		p, err := l.content(download.Redact(arg), pulled.Data)
		p.versioned = true
		p.from = report.Source{Location: p.name, Digest: pulled.Digest}
		return p, err
	case arg == "-" || download.IsURL(arg):
		return l.file(ctx, arg)
	}

	local := l.options.path(arg)
	info, err := os.Stat(local)
	// As in Helm, a folder that happens to have the chart's name does not hide the repository's chart.
	if o.Repo != "" && isChartName(arg) && (err != nil || info.IsDir()) {
		return part{Source: helm.New(arg, o), name: arg, format: helmChart, versioned: true, fromRepo: true}, nil
	}
	o.Repo = ""
	switch {
	case err != nil:
		repo, _, storedErr := download.Stored(arg)
		if repo == "" || textfile.HasManifestName(arg) {
			return part{}, errors.Join(download.PathError(local, err), storedErr)
		}
		return part{Source: helm.New(arg, o), name: arg, format: helmChart, versioned: true}, nil
	case info.IsDir():
		return l.folder(local, formatOf(os.DirFS(local))), nil
	}
	if f := formatMarkedBy(local); f != plainManifests {
		return l.folder(filepath.Dir(local), f), nil
	}
	if o.Verify && strings.EqualFold(filepath.Ext(local), ".tgz") {
		return l.signed(local), nil
	}
	return l.file(ctx, local)
}

// signed takes a download or an archive for a signed chart, whatever it holds.
// Otherwise whoever could replace it would avoid verification by putting plain manifests in its place.
func (l *loader) signed(location string) part {
	o := l.options.Helm
	o.Repo = ""
	if !download.IsOCI(location) {
		o.Version = ""
	}
	return part{Source: helm.New(location, o), name: download.Redact(location), format: helmChart, versioned: download.IsOCI(location)}
}

func isChartName(arg string) bool {
	return !strings.ContainsAny(arg, `/\`) && !strings.HasPrefix(arg, ".") && !textfile.HasManifestName(arg)
}

// formatMarkedBy tells the format of which a file, such as Chart.yaml, is the main one.
func formatMarkedBy(file string) format {
	switch name := filepath.Base(file); {
	case name == "Chart.yaml":
		return helmChart
	case slices.Contains(bundle.KustomizationFiles, name):
		return kustomization
	case name == "operator.yaml" && kudo.Is(os.DirFS(filepath.Dir(file))):
		return kudoPackage
	}
	return plainManifests
}

func (l *loader) folder(dir string, f format) part {
	p := part{name: dir, format: f}
	switch f {
	case helmChart:
		o := l.options.Helm
		o.Repo, o.Version = "", ""
		p.Source = helm.New(dir, o)
	case kudoPackage:
		o := l.options.KUDO
		o.Dir = dir
		p.Source = kudo.New(os.DirFS(dir), dir, o)
	case kustomization:
		p.Source = kustomize.NewWith(dir, l.options.forKustomize())
	case plainManifests:
		p.from = report.Source{Location: dir, Commit: git.Commit(dir)}
		p.Source = source.Func(func(ctx context.Context, target source.Target) (source.Input, error) {
			return l.readFolder(ctx, target, dir)
		})
	}
	return p
}

func (l *loader) file(ctx context.Context, arg string) (part, error) {
	data, err := l.files.Read(ctx, arg)
	if err != nil {
		return part{}, err
	}
	name := download.Redact(arg)
	if arg == "-" {
		name = "stdin"
	}
	if base := path.Base(name); download.IsURL(arg) && base != "operator.yaml" && slices.Contains(bundle.Markers, base) {
		return part{}, fmt.Errorf("%s: this file needs the rest of its folder; give a checkout or a .tgz of it", name)
	}
	p, err := l.content(name, data)
	p.from.Location = name
	// A local file of manifests gets no digest, which would let a Secret's value be guessed.
	if download.IsURL(arg) || archive.Is(data) {
		p.from.Digest = download.ArchiveOf(data).Digest
	}
	if arg != "-" && !download.IsURL(arg) {
		p.from.Commit = git.Commit(arg)
	}
	return p, err
}

func (l *loader) content(name string, data []byte) (part, error) {
	if archive.Is(data) {
		return l.archive(name, data)
	}
	return fileOfManifests(name, data)
}

func fileOfManifests(name string, data []byte) (part, error) {
	if isWebPage(data) {
		return part{}, fmt.Errorf("%s: a web page, not manifests; use the address of the raw file, or helm.Options.Repo for a chart repository", name)
	}
	// Each render parses afresh, since its caller may change the objects.
	return part{name: name, Source: source.Func(func(ctx context.Context, target source.Target) (source.Input, error) {
		objects, err := parseManifests(ctx, target, name, data)
		return source.Input{Objects: objects}, err
	})}, nil
}

func isWebPage(data []byte) bool {
	start := bytes.ToLower(bytes.TrimSpace(data[:min(len(data), 64)]))
	return bytes.HasPrefix(start, []byte("<!doctype html")) || bytes.HasPrefix(start, []byte("<html"))
}
