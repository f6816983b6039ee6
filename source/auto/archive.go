package auto

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/settle/settle/internal/archive"
	"github.com/settle/settle/internal/sops"
	"github.com/settle/settle/internal/textfile"
	"github.com/settle/settle/manifest"
	"github.com/settle/settle/source"
	"github.com/settle/settle/source/helm"
	"github.com/settle/settle/source/kudo"
)

func (l *loader) archive(name string, data []byte) (part, error) {
	fsys, err := archive.Open(data)
	if err != nil {
		return part{}, fmt.Errorf("%s: %w", name, err)
	}
	p := part{name: name, format: formatOf(fsys)}
	switch p.format {
	case helmChart:
		p.Source = helm.NewFS(fsys, name, l.options.Helm)
	case kudoPackage:
		p.Source = kudo.New(fsys, name, l.options.KUDO)
	case kustomization:
		p.Source = packedKustomization{fsys, name, l.options.forKustomize()}
	case plainManifests:
		p.Source = source.Func(func(ctx context.Context, _ source.Target) (source.Input, error) {
			objects, err := readArchive(ctx, fsys, name, "unpack it, and give that folder as the source")
			return source.Input{Objects: objects}, err
		})
	}
	return p, nil
}

// readArchive reads plain manifests by the rules for a folder. The remedy is for another format that lies among them.
func readArchive(ctx context.Context, fsys fs.FS, name, remedy string) ([]manifest.Object, error) {
	var errs []error
	files := textfile.ManifestsInArchive(fsys, func(dir string, _ []fs.DirEntry) bool {
		folder, _ := fs.Sub(fsys, dir) // The walk gives only valid paths.
		f := formatOf(folder)
		if f != plainManifests {
			errs = append(errs, fmt.Errorf("%s holds %s at %q, below its top; %s", name, f, dir, remedy))
		}
		return f != plainManifests
	})
	var objects []manifest.Object
	for _, file := range files {
		data, err := fs.ReadFile(fsys, file)
		if err != nil {
			return objects, errors.Join(append(errs, err)...)
		}
		parsed, err := parseManifests(ctx, source.Target{Decrypter: sops.Packaged{}}, name+"/"+file, data)
		objects = append(objects, parsed...)
		errs = append(errs, err)
	}
	return objects, errors.Join(errs...)
}
