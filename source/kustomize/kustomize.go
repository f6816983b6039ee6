// Package kustomize builds a kustomization in-process, with the result of `kustomize build --enable-helm`,
// and applies kustomize's patches to any source. It needs neither the kustomize nor the helm program.
//
// As there, plugins are turned off, and a base in a Git repository is fetched with the git program.
// A deprecated field gives a warning. kustomize's library also writes that to [os.Stderr], and its other warnings to the standard logger.
package kustomize

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/settle/settle/internal/bundle"
	"github.com/settle/settle/internal/git"
	"github.com/settle/settle/internal/sops"
	"github.com/settle/settle/internal/worker"
	"github.com/settle/settle/manifest"
	"github.com/settle/settle/report"
	"github.com/settle/settle/source"
	"github.com/settle/settle/source/helm"
)

// Is reports whether a kustomization is at the root of fsys.
func Is(fsys fs.FS) bool { return kustomizationName(fsys) != "" }

func kustomizationName(fsys fs.FS) string {
	for _, name := range konfig.RecognizedKustomizationFileNames() {
		if info, err := fs.Stat(fsys, name); err == nil && !info.IsDir() {
			return name
		}
	}
	return ""
}

func isKustomization(path string) bool {
	return slices.Contains(konfig.RecognizedKustomizationFileNames(), filepath.Base(path))
}

// Options say how the charts of helmCharts are fetched. Each field is as in [helm.Options].
type Options struct {
	PlainHTTP bool
	CAFile    string
	Cache     *helm.Cache
	Verify    bool
	Keyring   string
}

// New returns the source that builds the kustomization in a folder.
// Each object's origin is the file that first defined it, or its chart's template.
func New(dir string) source.Source { return NewWith(dir, Options{}) }

// NewWith is [New] with options.
func NewWith(dir string, o Options) source.Source {
	if o.Cache == nil {
		o.Cache = &helm.Cache{}
	}
	return source.Func(func(ctx context.Context, target source.Target) (source.Input, error) {
		return render(ctx, onDisk(dir), report.Source{Location: dir, Commit: git.Commit(dir)}, target, o)
	})
}

// NewFS returns the source that builds the kustomization at the root of fsys. The name stands for that root in messages.
// The build reads nothing but fsys: it refuses remote bases, URLs, charts from repositories, and encrypted files.
func NewFS(fsys fs.FS, name string) source.Source {
	folder, isBundle := fsys.(bundle.Folder)
	if !isBundle {
		folder = bundle.Folder{All: fsys, Name: name, Dir: "."}
	}
	return source.Func(func(ctx context.Context, target source.Target) (source.Input, error) {
		target.Decrypter = sops.Packaged{}
		return render(ctx, inBundle(folder), report.Source{Location: name}, target, Options{})
	})
}

func render(ctx context.Context, at location, from report.Source, target source.Target, o Options) (source.Input, error) {
	if err := ctx.Err(); err != nil {
		return source.Input{}, err
	}
	// A build that is no longer wanted stops at the next file that it reads.
	input, err := worker.Await(ctx, func() (source.Input, error) { return build(ctx, at, target, o) })
	from.Kind = report.KustomizationSource
	input.Sources = slices.Insert(input.Sources, 0, from)
	return input, err
}

func build(ctx context.Context, at location, target source.Target, o Options) (source.Input, error) {
	if !Is(at.folder()) {
		return source.Input{}, &manifest.Error{Origin: manifest.Origin{File: at.dir}, Message: "no kustomization.yaml is in this folder"}
	}
	newDisk := func(trackOrigins bool) *inflater {
		return &inflater{files: newFiles(at, decrypting(ctx, target), trackOrigins), ctx: ctx, target: target, options: o}
	}
	disk := newDisk(true)
	input, err := disk.build(ctx)
	if len(disk.faults) > 0 || errors.Is(err, source.ErrUnavailable) {
		return source.Input{}, err
	}
	// kustomize tracks origins in an annotation, which a replacement can copy and a patch can trip over.
	if disk.addedTracking && (err != nil || slices.ContainsFunc(slices.Concat(input.Objects, input.Tests), mentionsOrigin)) {
		return newDisk(false).build(ctx)
	}
	return input, err
}

func (in *inflater) build(ctx context.Context) (source.Input, error) {
	var disk filesys.FileSystem = in
	if in.held != nil {
		disk = &confined{inflater: in, plugins: map[string]bool{}}
	}
	built, err := in.run(ctx, disk)
	if len(in.faults) > 0 {
		return source.Input{}, errors.Join(in.faults...)
	}
	if err != nil {
		return source.Input{}, in.explain(err)
	}
	input := in.reported
	var faults []error
	for _, resource := range built.Resources() {
		made, isGenerated := in.generatedOf(resource)
		origin := made.object.Origin
		if !isGenerated {
			origin = in.originOf(resource)
		}
		data, err := resource.MarshalJSON()
		if err != nil {
			faults = append(faults, in.explain(fmt.Errorf("%s %s: %w", resource.GetKind(), resource.GetName(), err)))
			continue
		}
		parsed, err := manifest.Parse(origin.File, data)
		if err != nil {
			faults = append(faults, err)
		}
		for _, object := range parsed {
			if in.addedTracking {
				removeOrigin(object)
			}
			object.Origin = origin
			if !isGenerated {
				faults = append(faults, in.checkFetched(object))
			}
			made.addTo(&input, object, in.target.Namespace)
		}
	}
	return input, errors.Join(faults...)
}
