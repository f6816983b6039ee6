// Package load turns the arguments of -f into one source, recognising each by its contents.
package load

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/settle/settle/internal/download"
	"github.com/settle/settle/source"
	"github.com/settle/settle/source/helm"
	"github.com/settle/settle/source/kudo"
)

const parallelReads = 8

// Options are given to every source of their format.
type Options struct {
	// Stdin is what "-" reads, as an argument or as a file of Helm values.
	Stdin io.Reader
	Helm  helm.Options
	KUDO  kudo.Options
}

// Sources returns the source that renders all the arguments as one input.
// It does no I/O before Render, and reads standard input, pipes and URLs only once.
func Sources(args []string, o Options) source.Source {
	client := download.Client{PlainHTTP: o.Helm.PlainHTTP, CAFile: o.Helm.CAFile}
	l := &loader{options: o, files: &download.Files{Client: client, Stdin: o.Stdin}}
	// Shared, so that a pipe of values reaches every chart.
	l.options.Helm.ReadFile = l.files.Read
	for _, arg := range args {
		if !slices.Contains(l.args, arg) {
			l.args = append(l.args, arg)
		}
	}
	l.parts = make([]part, len(l.args))
	return l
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
}

// Render implements [source.Source].
func (l *loader) Render(ctx context.Context, target source.Target) (source.Input, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := l.checkStdin(); err != nil {
		return source.Input{}, err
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

	var merged source.Input
	for _, p := range l.parts {
		if ctx.Err() != nil {
			return merged, context.Cause(ctx)
		}
		if p.Source == nil || p.format == kudoPackage && len(packages) > 1 {
			continue
		}
		input, err := p.Render(ctx, target)
		merge(&merged, input)
		errs = append(errs, err)
	}
	return merged, errors.Join(errs...)
}

// recogniseAll overlaps the downloads.
func (l *loader) recogniseAll(ctx context.Context) []error {
	errs := make([]error, len(l.args))
	var downloads errgroup.Group
	downloads.SetLimit(parallelReads)
	for i, arg := range l.args {
		if l.parts[i].Source == nil {
			downloads.Go(func() error {
				l.parts[i], errs[i] = l.recognise(ctx, arg)
				return nil
			})
		}
	}
	_ = downloads.Wait()
	return errs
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

// merge relies on there being at most one KUDO package, the only format with plans and memory.
func merge(into *source.Input, input source.Input) {
	into.Objects = append(into.Objects, input.Objects...)
	into.Warnings = append(into.Warnings, input.Warnings...)
	into.Secrets = append(into.Secrets, input.Secrets...)
	into.Plan = cmp.Or(into.Plan, input.Plan)
	into.Cleanup = cmp.Or(into.Cleanup, input.Cleanup)
	if input.Memory != nil {
		into.Memory = input.Memory
	}
	if into.Notes != "" && input.Notes != "" {
		into.Notes += "\n\n"
	}
	into.Notes += input.Notes
}
