package load

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/settle/settle/internal/archive"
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
		p.Source = packedKustomization{fsys, name}
	case plainManifests:
		p.Source = source.Func(func(context.Context, source.Target) (source.Input, error) {
			objects, err := readArchive(fsys, name)
			return source.Input{Objects: objects}, err
		})
	}
	return p, nil
}

// readArchive reads plain manifests by the rules for a folder.
func readArchive(fsys fs.FS, name string) ([]manifest.Object, error) {
	var objects []manifest.Object
	var errs []error
	err := fs.WalkDir(fsys, ".", func(file string, entry fs.DirEntry, err error) error {
		if err != nil || file == "." {
			return err
		}
		hidden := strings.HasPrefix(entry.Name(), ".")
		switch {
		case entry.IsDir() && hidden:
			return fs.SkipDir
		case entry.IsDir():
			folder, err := fs.Sub(fsys, file)
			if err != nil {
				return err
			}
			if f := formatOf(folder); f != plainManifests {
				errs = append(errs, fmt.Errorf("%s holds %s at %q, below its top; unpack it, and give that folder to -f", name, f, file))
				return fs.SkipDir
			}
		case !hidden && textfile.HasManifestName(file):
			data, err := fs.ReadFile(fsys, file)
			if err != nil {
				return err
			}
			parsed, err := manifest.Parse(name+"/"+file, data)
			objects, errs = append(objects, parsed...), append(errs, err)
		}
		return nil
	})
	return objects, errors.Join(append(errs, err)...)
}
