// Package kudo runs KUDO operator packages with no controller. It works out which plan a run needs,
// and renders it as a [plan.Plan]. The app is KUDO's instance.
package kudo

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"sync"

	"github.com/settle/settle/internal/git"
	"github.com/settle/settle/internal/yamlsyntax"
	"github.com/settle/settle/report"
	"github.com/settle/settle/source"
)

// Options say how to run a package.
type Options struct {
	// Parameters are NAME=VALUE pairs. They win over ParameterFiles.
	Parameters []string
	// ParameterFiles are paths of YAML maps from name to value. A later file wins.
	ParameterFiles []string
	// Values, unless it is nil, is the complete set of the parameters that are given, as in an Instance's spec.
	// One that it lacks returns to its default, unless it is immutable. A value may be empty.
	// ParameterFiles and Parameters add to the set, and win over it.
	Values map[string]string
	// Plan names the plan to run. When it is empty, what has changed decides.
	Plan string
	// Packages is a folder that holds child packages, as folders or .tgz files.
	Packages string
	// Children are packages that tasks may ask for by name, beside those in Packages. A key stands for its package in messages.
	Children map[string]fs.FS
	// PipeImage is the image of the container that Pipe tasks copy from. It needs sh, sleep and cat.
	// The default is busybox.
	PipeImage string
	// Dir is the package's folder on disk, if it has one. Without it, paths to children cannot leave the package.
	Dir string
	// ReadFile, if set, reads the files that ParameterFiles names.
	ReadFile func(ctx context.Context, name string) ([]byte, error)
}

// Is reports whether fsys holds a package. A manifest that happens to be called operator.yaml does not make one.
func Is(fsys fs.FS) bool {
	data, err := readText(fsys, operatorFile)
	if errors.Is(err, fs.ErrNotExist) {
		return false
	}
	root, faults := parseYAML(operatorFile, data)
	if err != nil || faults != nil {
		// A damaged package is better reported as one.
		_, err := fs.Stat(fsys, paramsFile)
		return err == nil
	}
	has := func(key string) bool { return !yamlsyntax.Field(root, key).IsZero() }
	return has("operatorVersion") || has("plans") && has("tasks")
}

// New returns a source for the package in fsys. The name stands for the package in origins and messages.
// A sound package, and each parameter file that could be read, is kept for later calls of Render.
func New(fsys fs.FS, name string, o Options) source.Source {
	return &packageSource{root: location{fsys: fsys, name: name, dir: o.Dir}, options: o, parameterFiles: map[string][]byte{}}
}

type packageSource struct {
	root    location
	options Options

	mu       sync.Mutex
	operator *operator
	// findings are those of the package's own files.
	findings findings
	// parameterFiles are kept because a pipe gives nothing the second time.
	parameterFiles map[string][]byte
}

func (s *packageSource) read(ctx context.Context, target source.Target) inputs {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.operator == nil {
		s.findings = findings{}
		l := library{folder: s.options.Packages, offered: s.options.Children, findings: &s.findings, loaded: map[string]*operator{}}
		s.operator = l.load(s.root)
	}
	in := inputs{operator: s.operator, faults: s.findings.clone()}
	in.given = s.readGiven(ctx, target, &in.faults)
	return in
}

// inputs is all that comes from files and options.
type inputs struct {
	// operator is nil if the package is unsound.
	operator *operator
	given    map[string]setting
	faults   findings
}

// Load implements [source.Loader].
func (s *packageSource) Load(ctx context.Context, target source.Target) error {
	in := s.read(ctx, target)
	return cmp.Or(ctx.Err(), in.faults.err())
}

// Render implements [source.Source].
func (s *packageSource) Render(ctx context.Context, target source.Target) (source.Input, error) {
	in := s.read(ctx, target)
	r := &run{
		findings:     in.faults,
		cluster:      target.Cluster,
		namespace:    cmp.Or(target.Namespace, "default"),
		pipeImage:    cmp.Or(s.options.PipeImage, "busybox"),
		parents:      map[string]string{},
		passwords:    map[string]bool{},
		hasAllValues: s.options.Values != nil,
	}
	var out source.Input
	if in.operator != nil {
		var err error
		out, err = r.input(ctx, in, s.options.Plan, target.App)
		if err != nil {
			r.add(err)
		}
	}
	if err := cmp.Or(ctx.Err(), r.err()); err != nil {
		return source.Input{Warnings: r.warnings, Secrets: r.secrets}, err
	}
	out.Warnings, out.Secrets = r.warnings, r.secrets
	out.Packages = []string{in.operator.Name.text}
	out.Sources = []report.Source{s.describe(in.operator)}
	return out, nil
}

func (s *packageSource) describe(o *operator) report.Source {
	described := report.Source{
		Kind:       report.PackageSource,
		Name:       o.Name.text,
		Version:    o.OperatorVersion.text,
		AppVersion: o.AppVersion.text,
		Location:   s.root.name,
	}
	if s.options.Dir != "" {
		described.Commit = git.Commit(s.options.Dir)
	}
	return described
}
