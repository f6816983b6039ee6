// Package auto recognises sources by their contents and combines them into one, as the command's -f does.
// It links Helm, kustomize and KUDO. A program that needs only one format can import that format's package instead.
package auto

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/settle/settle/internal/download"
	"github.com/settle/settle/internal/worker"
	"github.com/settle/settle/report"
	"github.com/settle/settle/source"
	"github.com/settle/settle/source/helm"
)

const parallelReads = 8

// New returns a source that renders all the names as one input, in order. A name that is repeated counts once.
//
// A name is a file, a folder, an https or oci URL, a chart in a repository, or "-" for [Options.Stdin].
// A folder or .tgz is a Helm chart, a KUDO package or a kustomization if it has that format's main file,
// and otherwise holds plain manifests. Render refuses an option that no source takes, and a second KUDO package.
//
// New does no I/O. The source reads each file, pipe and URL only once, so make a new one to see later changes.
// It is a [source.Loader], and may be rendered for several clusters at once.
func New(names []string, o Options) source.Source {
	o.Helm.CAFile = o.path(o.Helm.CAFile)
	o.Helm.Keyring = o.path(o.Helm.Keyring)
	o.KUDO.Dir = ""
	o.KUDO.Packages = o.path(o.KUDO.Packages)
	o.KUDO.ParameterFiles = slices.Clone(o.KUDO.ParameterFiles)
	for i, file := range o.KUDO.ParameterFiles {
		o.KUDO.ParameterFiles[i] = o.path(file)
	}
	if o.Helm.Cache == nil {
		o.Helm.Cache = &helm.Cache{}
	}
	client := download.Client{PlainHTTP: o.Helm.PlainHTTP, CAFile: o.Helm.CAFile, Cache: download.CacheIn(o.Helm.Cache.Dir)}
	l := &loader{options: o, files: &download.Files{Client: client, Stdin: o.Stdin}}
	if o.Helm.ReadFile == nil {
		// The charts share one reader, so that a pipe of values reaches them all.
		l.options.Helm.ReadFile = func(ctx context.Context, name string) ([]byte, error) {
			return l.files.ReadValues(ctx, o.path(name))
		}
	}
	for _, arg := range names {
		if !slices.Contains(l.args, arg) {
			l.args = append(l.args, arg)
		}
	}
	l.parts = make([]part, len(l.args))
	return l.patched()
}

type loader struct {
	args    []string
	options Options
	files   *download.Files

	mu sync.Mutex
	// parts has one entry for each argument, which is zero until it has been recognised.
	parts []part
}

type format int

const (
	plainManifests format = iota
	kustomization
	helmChart
	kudoPackage
)

// part is a recognised argument.
type part struct {
	source.Source
	name   string
	format format
	// versioned is true of what comes from a repository or registry.
	versioned bool
	fromRepo  bool
	// from is where settle got the part, if its Source was handed the content and cannot know.
	from report.Source
}

// describe completes the sources that the part has given.
func (p part) describe(sources []report.Source) []report.Source {
	if p.format == plainManifests {
		sources = []report.Source{{Kind: report.ManifestsSource}}
	}
	if p.from.Location != "" && len(sources) > 0 {
		sources[0].Location = p.from.Location
		sources[0].Digest = p.from.Digest
		sources[0].Commit = p.from.Commit
	}
	return sources
}

// usableParts recognises the arguments, and returns those that can be rendered with the faults of the others.
// The lock is held only for that, so that a slow cluster does not hold up the render for another.
func (l *loader) usableParts(ctx context.Context) ([]part, []error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := l.checkStdin(); err != nil {
		return nil, []error{err}
	}
	errs := l.recogniseAll(ctx)
	if errors.Join(errs...) == nil {
		// An argument that could not be read may be the one that an option is for.
		errs = append(errs, l.checkOptions())
	}
	packages := l.names(kudoPackage)
	if len(packages) > 1 {
		errs = append(errs, errors.New(strings.Join(packages, " and ")+" are KUDO packages, and an app can have only one; deploy each as its own app"))
	}
	return slices.DeleteFunc(slices.Clone(l.parts), func(p part) bool { return p.Source == nil || p.format == kudoPackage && len(packages) > 1 }), errs
}

// Load implements [source.Loader].
func (l *loader) Load(ctx context.Context, target source.Target) error {
	parts, errs := l.usableParts(ctx)
	for _, p := range parts {
		if ctx.Err() != nil {
			break
		}
		if loader, loads := p.Source.(source.Loader); loads {
			errs = append(errs, loader.Load(ctx, target))
			continue
		}
		// Manifests and kustomizations do not depend on the cluster, so rendering them finds all their faults.
		_, err := p.Render(ctx, target)
		errs = append(errs, err)
	}
	return cmp.Or(context.Cause(ctx), errors.Join(errs...))
}

// Render implements [source.Source].
func (l *loader) Render(ctx context.Context, target source.Target) (source.Input, error) {
	parts, errs := l.usableParts(ctx)
	var merged source.Input
	for _, p := range parts {
		if ctx.Err() != nil {
			return merged, context.Cause(ctx)
		}
		input, err := p.Render(ctx, target)
		if len(input.Objects) == 0 && input.Plan == nil {
			merged.EmptySources = append(merged.EmptySources, p.name)
		}
		input.Sources = p.describe(input.Sources)
		merge(&merged, input)
		errs = append(errs, withValuesHint(p, parts, input, err))
	}
	return merged, errors.Join(errs...)
}

// recogniseAll overlaps the downloads.
func (l *loader) recogniseAll(ctx context.Context) []error {
	errs := make([]error, len(l.args))
	err := worker.Each(ctx, parallelReads, l.args, func(_ context.Context, arg string) error {
		i := slices.Index(l.args, arg)
		if l.parts[i].Source == nil {
			l.parts[i], errs[i] = l.recognise(ctx, arg)
		}
		return nil
	})
	return append(errs, err)
}

func (l *loader) names(f format) []string {
	var names []string
	for _, p := range l.parts {
		if p.Source != nil && p.format == f {
			names = append(names, p.name)
		}
	}
	return names
}

// merge relies on there being at most one KUDO package, the only format with plans, parameters and memory,
// and on every chart being given the same values.
func merge(into *source.Input, input source.Input) {
	into.Objects = append(into.Objects, input.Objects...)
	into.Tests = append(into.Tests, input.Tests...)
	into.Packages = append(into.Packages, input.Packages...)
	into.Sources = append(into.Sources, input.Sources...)
	into.Warnings = append(into.Warnings, input.Warnings...)
	into.Secrets = append(into.Secrets, input.Secrets...)
	into.Plan = cmp.Or(into.Plan, input.Plan)
	into.Cleanup = cmp.Or(into.Cleanup, input.Cleanup)
	if input.Memory != nil {
		into.Memory = input.Memory
	}
	if input.Parameters != nil {
		into.Parameters = input.Parameters
	}
	if input.Values != nil {
		into.Values = input.Values
	}
	if into.Notes != "" && input.Notes != "" {
		into.Notes += "\n\n"
	}
	into.Notes += input.Notes
}
