package kustomize

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/settle/settle/internal/helmformat"
	"github.com/settle/settle/internal/sops"
	"github.com/settle/settle/internal/textfile"
	"github.com/settle/settle/manifest"
	"github.com/settle/settle/source"
	"github.com/settle/settle/source/helm"
)

// chart is an item of helmCharts, with its defaults filled in.
type chart struct {
	types.HelmChart
	// file is the real path of the kustomization, and folder that of the chart if it is not to be fetched.
	file, folder string
}

func newChart(file string, k types.Kustomization, declared types.HelmChart, namespace string) chart {
	home := types.HelmDefaultHome
	if k.HelmGlobals != nil {
		home = cmp.Or(k.HelmGlobals.ChartHome, home)
	}
	home = textfile.PathFrom(filepath.Dir(file), home)
	if declared.Version != "" && declared.Repo != "" {
		home = filepath.Join(home, declared.Name+"-"+declared.Version)
	}
	if declared.Devel && declared.Version == "" {
		declared.Version = ">0.0.0-0"
	}
	declared.Namespace = cmp.Or(declared.Namespace, namespace)
	declared.ValuesMerge = cmp.Or(declared.ValuesMerge, "override")
	return chart{HelmChart: declared, file: file, folder: filepath.Join(home, declared.Name)}
}

func (c chart) check() error {
	switch {
	case c.Name == "":
		return errors.New("a chart has no name")
	case !slices.Contains([]string{"override", "merge", "replace"}, c.ValuesMerge):
		return fmt.Errorf("chart %q: valuesMerge must be override, merge or replace", c.Name)
	case strings.Contains(c.NameTemplate, "{{"), c.NameTemplate != "" && c.ReleaseName != "":
		return fmt.Errorf("chart %q: nameTemplate can only be a plain name, in place of releaseName; use releaseName alone", c.Name)
	}
	return nil
}

// skips follows helm template's --no-hooks and --skip-tests.
func (c chart) skips(object manifest.Object) bool {
	events := helmformat.HookEvents(object)
	isHook := events != nil
	isTest := slices.ContainsFunc(events, helmformat.IsTestEvent)
	return !object.InCRDsFolder && (c.SkipHooks && isHook || c.SkipTests && isTest)
}

// render gives the chart no cluster, as kustomize runs helm template.
func (in *inflater) render(c chart) (source.Input, error) {
	if err := c.check(); err != nil {
		return source.Input{}, err
	}
	values, err := in.readValues(c)
	if err != nil {
		return source.Input{}, err
	}
	from, err := in.open(c, helm.Options{
		Values:      values.names,
		ReadFile:    func(_ context.Context, name string) ([]byte, error) { return values.contents[name], nil },
		SkipCRDs:    !c.IncludeCRDs,
		KubeVersion: c.KubeVersion,
		APIVersions: c.ApiVersions,
		PlainHTTP:   in.options.PlainHTTP,
		CAFile:      in.options.CAFile,
		Cache:       in.options.Cache,
		Verify:      in.options.Verify,
		Keyring:     in.options.Keyring,
	})
	if err != nil {
		return source.Input{}, err
	}
	if err := values.complete(in.ctx, c, from); err != nil {
		return source.Input{}, err
	}
	return from.Render(in.ctx, source.Target{App: cmp.Or(c.ReleaseName, c.NameTemplate), Namespace: cmp.Or(c.Namespace, in.target.Namespace)})
}

// open prefers a folder under chartHome to the repository, as kustomize does.
func (in *inflater) open(c chart, o helm.Options) (source.Source, error) {
	if in.held != nil {
		return in.openHeld(c, o)
	}
	folder := in.shown(c.folder)
	if info, err := os.Stat(c.folder); err != nil || !info.IsDir() {
		if c.Repo == "" {
			return nil, fmt.Errorf("chart %q names no repo, and is not at %q; give it a repo, or correct helmGlobals.chartHome", c.Name, folder)
		}
		o.Repo = c.Repo
		o.Version = c.Version
		return helm.New(c.Name, o), nil
	}
	boundary := in.root
	// Package auto gives this decrypter to a kustomization that it has unpacked.
	_, isArchive := in.target.Decrypter.(sops.Packaged)
	switch {
	case !in.isLocal(c.file):
		boundary = filepath.Dir(c.file)
	case !isArchive:
		return helm.New(folder, o), nil
	}
	// Someone else's kustomization must not copy the user's files into the cluster, by a path, a link or a file:// dependency.
	if !in.isWithin(boundary, c.folder) || in.leadsOut(boundary) {
		return nil, fmt.Errorf("chart %q reaches outside the archive or remote base that names it; copy that into the project", c.Name)
	}
	return helm.NewFS(os.DirFS(c.folder), folder, o), nil
}

// openHeld finds a chart in the bundle, which is the only place to look.
func (in *inflater) openHeld(c chart, o helm.Options) (source.Source, error) {
	folder, isInside := in.held.at(c.folder)
	if !isInside {
		return nil, fmt.Errorf("chart %q is outside the source; add it to the source, and correct helmGlobals.chartHome", c.Name)
	}
	if !helm.Is(folder) {
		return nil, fmt.Errorf("chart %q is not at %q, and charts are not fetched; copy it there", c.Name, folder)
	}
	return helm.NewFS(folder, folder.String(), o), nil
}

// leadsOut reports whether a link within the boundary leads out of it.
func (l location) leadsOut(boundary string) bool {
	return filepath.WalkDir(boundary, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type() == fs.ModeSymlink && !l.isWithin(boundary, path) {
			return fs.ErrPermission
		}
		return err
	}) != nil
}
