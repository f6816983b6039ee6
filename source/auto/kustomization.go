package auto

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/settle/settle/internal/bundle"
	"github.com/settle/settle/internal/fault"
	"github.com/settle/settle/internal/inputs"
	"github.com/settle/settle/internal/sops"
	"github.com/settle/settle/internal/textfile"
	"github.com/settle/settle/manifest"
	"github.com/settle/settle/source"
	"github.com/settle/settle/source/kustomize"
)

// forKustomize returns the options with which a kustomization fetches its helmCharts.
func (o Options) forKustomize() kustomize.Options {
	return kustomize.Options{PlainHTTP: o.Helm.PlainHTTP, CAFile: o.Helm.CAFile, Cache: o.Helm.Cache, Verify: o.Helm.Verify, Keyring: o.Helm.Keyring}
}

// patched applies [Options.Patches] to all the sources together, so that a patch has to match in only one.
func (l *loader) patched() source.Source {
	if len(l.options.Patches) == 0 {
		return l
	}
	o := kustomize.PatchOptions{ReadFile: l.files.ReadValues}
	for _, file := range l.options.Patches {
		o.Files = append(o.Files, l.options.path(file))
	}
	return kustomize.Patch(l, o)
}

// packedKustomization is built in a temporary folder, where kustomize can also clone remote bases.
type packedKustomization struct {
	fsys    fs.FS
	name    string
	options kustomize.Options
}

// Render implements [source.Source].
func (k packedKustomization) Render(ctx context.Context, target source.Target) (source.Input, error) {
	if err := fs.WalkDir(k.fsys, ".", k.checkBases); err != nil {
		return source.Input{}, err
	}
	dir, err := os.MkdirTemp("", "settle-")
	if err != nil {
		return source.Input{}, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	if err := os.CopyFS(dir, k.fsys); err != nil {
		return source.Input{}, fmt.Errorf("%s: %w", k.name, err)
	}
	target.Decrypter = sops.Packaged{}
	input, err := kustomize.NewWith(dir, k.options).Render(ctx, target)
	shown := strings.NewReplacer(dir, k.name).Replace
	input = inputs.Each(input, func(object manifest.Object) manifest.Object {
		object.Origin.File = shown(object.Origin.File)
		return object
	})
	for i := range input.Sources {
		input.Sources[i].Location = shown(input.Sources[i].Location)
	}
	for i, warning := range input.Warnings {
		input.Warnings[i] = shown(warning)
	}
	return input, fault.Reword(err, shown)
}

// checkBases keeps a kustomization's folders within the archive. kustomize itself keeps files within their folder.
func (k packedKustomization) checkBases(file string, entry fs.DirEntry, err error) error {
	// Some file systems ignore case.
	isNamed := func(name string) bool { return strings.EqualFold(name, path.Base(file)) }
	if err != nil || entry.IsDir() || !slices.ContainsFunc(bundle.KustomizationFiles, isNamed) {
		return err
	}
	refusal := &manifest.Error{Origin: manifest.Origin{File: k.name + "/" + file}}
	data, err := fs.ReadFile(k.fsys, file)
	if err == nil {
		data, err = textfile.ToUTF8(data)
	}
	var fields struct{ Resources, Bases, Components, Generators, Transformers, Validators []string }
	if err != nil || yaml.Unmarshal(data, &fields) != nil {
		refusal.Message = "not a valid kustomization; unpack the archive and give its folder as the source to see why"
		return refusal
	}
	for _, base := range slices.Concat(fields.Resources, fields.Bases, fields.Components, fields.Generators, fields.Transformers, fields.Validators) {
		isLocalRepository := strings.HasPrefix(strings.TrimPrefix(strings.ToLower(base), "git::"), "file://")
		if isLocalRepository || path.IsAbs(base) || filepath.IsAbs(base) || !filepath.IsLocal(filepath.Join(path.Dir(file), base)) {
			refusal.Message = fmt.Sprintf("%q is outside the archive; pack it too", base)
			return refusal
		}
	}
	return nil
}
