// Package kustomize builds a kustomization in-process, with the result of `kustomize build`.
package kustomize

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/settle/settle/manifest"
	"github.com/settle/settle/source"
)

// Is reports whether the folder holds a kustomization.
func Is(dir string) bool {
	return slices.ContainsFunc(konfig.RecognizedKustomizationFileNames(), func(name string) bool {
		info, err := os.Stat(filepath.Join(dir, name))
		return err == nil && !info.IsDir()
	})
}

// New returns the source that builds the kustomization in a folder.
func New(dir string) source.Source {
	return source.Func(func(context.Context, source.Target) (source.Input, error) {
		options := krusty.MakeDefaultOptions()
		options.Reorder = krusty.ReorderOptionUnspecified
		built, err := krusty.MakeKustomizer(options).Run(filesys.MakeFsOnDisk(), dir)
		if err != nil {
			return source.Input{}, err
		}
		data, err := built.AsYaml()
		if err != nil {
			return source.Input{}, err
		}
		objects, err := manifest.Parse(dir, data)
		return source.Input{Objects: objects}, err
	})
}
