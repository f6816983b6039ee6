package auto

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/settle/settle/internal/archive"
	"github.com/settle/settle/internal/bundle"
	"github.com/settle/settle/internal/fault"
	"github.com/settle/settle/internal/sops"
	"github.com/settle/settle/internal/textfile"
	"github.com/settle/settle/report"
	"github.com/settle/settle/source"
	"github.com/settle/settle/source/helm"
	"github.com/settle/settle/source/kudo"
	"github.com/settle/settle/source/kustomize"
)

// Bundle is a source of files that are held in memory, from someone who is not trusted with this machine.
// It is recognised as [New] would recognise it, and can reach nothing but its own files, and the cluster through
// [source.Cluster]. So it refuses remote bases, URLs, dependencies that it lacks, and files encrypted with SOPS.
//
// It cannot bound the time and memory of every render. For that, render it in a process of its own.
type Bundle struct {
	// Name stands for the bundle in messages.
	Name string
	// Files are keyed by their paths, with slashes. If there is only one, it is read as Data would be.
	Files map[string][]byte
	// Data is a .tgz or one file of manifests, in place of Files.
	Data []byte
	// Path leads from the root to the folder, file or .tgz to render. Without it, an archive's only folder is its root.
	Path string
	// Values are a chart's values or a KUDO package's parameters. Later ones win, and none are kept from earlier runs.
	// Other formats refuse them.
	Values []Values
}

// Values are one layer of a [Bundle]'s values.
type Values struct {
	// Name stands for them in messages.
	Name string
	// Data is a map in YAML or JSON.
	Data []byte
	// Secret has each value masked as if it had been encrypted: by the run, and by later ones that show its revision.
	Secret bool
}

// Render implements [source.Source].
func (b Bundle) Render(ctx context.Context, target source.Target) (source.Input, error) {
	target.Decrypter = sops.Packaged{}
	b.Name = cmp.Or(b.Name, "the source")
	values, valuesErr := readLayers(b.Values)
	p, err := b.open(values)
	if err == nil && p.format != helmChart && p.format != kudoPackage {
		err = values.checkUnused(p)
	}
	var input source.Input
	if err = errors.Join(err, valuesErr); err == nil {
		input, err = p.Render(ctx, target)
		if len(input.Objects) == 0 && input.Plan == nil {
			input.EmptySources = []string{p.name}
		}
		p.from = report.Source{Location: p.name}
		input.Sources = p.describe(input.Sources)
	}
	input.Decrypted = values.secrets
	for i, warning := range input.Warnings {
		input.Warnings[i] = forOwner(warning)
	}
	return input, fault.Reword(err, forOwner)
}

func (b Bundle) open(values layers) (part, error) {
	within := path.Clean(b.Path)
	if !fs.ValidPath(within) {
		return part{}, fmt.Errorf("%s: the path %q leaves it; give a relative path from its root", b.Name, b.Path)
	}
	if b.Data != nil {
		if len(b.Files) > 0 {
			return part{}, errors.New("a bundle has both Files and Data; give only one")
		}
		return openFile(b.Name, b.Data, within, values)
	}
	names := slices.Collect(maps.Keys(b.Files))
	if len(names) == 1 && !strings.Contains(names[0], "/") && !slices.Contains(bundle.Markers, names[0]) && within != names[0] {
		return openFile(b.Name+"/"+names[0], b.Files[names[0]], within, values)
	}
	if _, isChart := b.Files["Chart.yaml"]; isChart && !slices.ContainsFunc(names, func(name string) bool { return strings.Contains(name, "/") }) {
		return part{}, fmt.Errorf("%s has a Chart.yaml and no templates folder; pack the chart with helm package, and give the .tgz as the only file", b.Name)
	}
	all, err := archive.Of(b.Files)
	if err != nil {
		return part{}, fmt.Errorf("%s: %w", b.Name, err)
	}
	return openPath(bundle.Folder{All: all, Name: b.Name, Dir: "."}, within, values)
}

// openFile opens an archive at a path within it, or a file of manifests.
func openFile(name string, data []byte, within string, values layers) (part, error) {
	switch {
	case archive.Is(data) && within == ".":
		all, err := archive.Open(data)
		if err != nil {
			return part{}, fmt.Errorf("%s: %w", name, err)
		}
		return openFolder(bundle.Folder{All: all, Name: name, Dir: ".", IsPackaged: true}, values), nil
	case archive.Is(data):
		all, err := archive.OpenWhole(data)
		if err != nil {
			return part{}, fmt.Errorf("%s: %w", name, err)
		}
		return openPath(bundle.Folder{All: all, Name: name, Dir: "."}, within, values)
	case within != ".":
		return part{}, fmt.Errorf("%s is one file, so it has no %q; leave the path out", name, within)
	}
	return fileOfManifests(name, data)
}

func openPath(root bundle.Folder, within string, values layers) (part, error) {
	at, _ := root.At(within) // The path has been checked.
	info, err := fs.Stat(root, within)
	if err != nil {
		return part{}, missingPath(root, within)
	}
	if info.IsDir() {
		return openFolder(at, values), nil
	}
	folder, _ := root.At(path.Dir(within))
	if name := path.Base(within); slices.Contains(bundle.Markers, name) && (name != "operator.yaml" || kudo.Is(folder)) {
		return openFolder(folder, values), nil
	}
	data, err := fs.ReadFile(root, within)
	if err != nil {
		return part{}, fmt.Errorf("%s: %w", at, textfile.WithoutPath(err))
	}
	return openFile(at.String(), data, ".", values)
}

// missingPath does not fall back on a path beneath the only folder: a folder that was removed would be replaced by its namesake there.
func missingPath(root bundle.Folder, within string) error {
	if entries, _ := fs.ReadDir(root, "."); len(entries) == 1 {
		beneath := path.Join(entries[0].Name(), within)
		if _, err := fs.Stat(root, beneath); err == nil {
			return fmt.Errorf("%s has no %q; the path starts at its root, so did you mean %q?", root, within, beneath)
		}
	}
	return fmt.Errorf("%s has no %q; correct the path", root, within)
}

func openFolder(folder bundle.Folder, values layers) part {
	p := part{name: folder.String(), format: formatOf(folder)}
	switch p.format {
	case helmChart:
		p.Source = helm.NewFS(folder, p.name, helm.Options{Values: values.names, ReadFile: values.read})
	case kudoPackage:
		// With Values that are not nil, a parameter that is no longer given returns to its default.
		p.Source = kudo.New(folder, p.name, kudo.Options{Values: map[string]string{}, ParameterFiles: values.names, ReadFile: values.read})
	case kustomization:
		p.Source = kustomize.NewFS(folder, p.name)
	case plainManifests:
		p.Source = source.Func(func(ctx context.Context, _ source.Target) (source.Input, error) {
			objects, err := readArchive(ctx, folder, p.name, "to deploy that, add its folder to the path")
			return source.Input{Objects: objects}, err
		})
	}
	return p
}
