package kustomize

import (
	"context"
	"path/filepath"
	"slices"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/settle/settle/internal/sops"
	"github.com/settle/settle/source"
)

// decryptFunc is [source.Target.Decrypt], with the context that kustomize does not pass to a read.
type decryptFunc func(name string, data []byte) ([]byte, error)

func decrypting(ctx context.Context, target source.Target) decryptFunc {
	return func(name string, data []byte) ([]byte, error) { return target.Decrypt(ctx, name, data) }
}

// plaintext opens an encrypted file, unless it is in a remote base.
func (f *files) plaintext(path string, data []byte) ([]byte, error) {
	if !f.isLocal(path) {
		if err := sops.CheckPackaged(data); err != nil {
			return nil, f.fail(path, err.Error())
		}
		return data, nil
	}
	data, err := f.decrypt(f.shown(path), data)
	if err != nil {
		f.faults = append(f.faults, err)
	}
	return data, err
}

// isLocal goes by the nearest folder above the file that is known to be the user's or a clone.
// kustomize lets a kustomization read only the files beneath it, and a clone only bases within that clone.
func (f *files) isLocal(path string) bool {
	for dir := filepath.Dir(path); ; dir = filepath.Dir(dir) {
		if local, known := f.local[dir]; known || dir == filepath.Dir(dir) {
			return local
		}
	}
}

// noteKustomization takes a folder for a clone if no local kustomization has named it by a path.
func (f *files) noteKustomization(dir string) {
	if _, named := f.local[dir]; !named {
		f.local[dir] = false
	}
}

// learnBases notes the folders that a local kustomization names. The address of a remote base gives a path that is never read.
func (f *files) learnBases(dir string, k types.Kustomization) {
	if !f.local[dir] {
		return
	}
	for _, base := range slices.Concat(k.Resources, k.Components, k.Generators, k.Transformers, k.Validators) {
		f.local[f.realPath(filepath.Join(dir, base))] = true
	}
}
