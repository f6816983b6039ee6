package load

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/settle/settle/internal/archive"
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
	read := readArchive
	switch p.format {
	case helmChart:
		p.Source = helm.NewFS(fsys, name, l.options.Helm)
		return p, nil
	case kudoPackage:
		p.Source = kudo.New(fsys, name, l.options.KUDO)
		return p, nil
	case kustomization:
		read = buildArchive
	case plainManifests:
	}
	p.Source = source.Func(func(context.Context, source.Target) (source.Input, error) {
		objects, err := read(fsys, name)
		return source.Input{Objects: objects}, err
	})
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
		case !hidden && hasManifestName(file):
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

// buildArchive builds a kustomization in memory, where no path can reach this machine's files.
func buildArchive(fsys fs.FS, name string) ([]manifest.Object, error) {
	const root = "/archive"
	memory := filesys.MakeFsInMemory()
	err := fs.WalkDir(fsys, ".", func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(fsys, file)
		if err != nil {
			return err
		}
		return memory.WriteFile(root+"/"+file, data)
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	options := krusty.MakeDefaultOptions()
	options.Reorder = krusty.ReorderOptionUnspecified
	built, err := krusty.MakeKustomizer(options).Run(memory, root)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	data, err := built.AsYaml()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return manifest.Parse(name, data)
}
