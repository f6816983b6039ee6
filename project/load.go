package project

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/settle/settle"
	"github.com/settle/settle/internal/download"
	"github.com/settle/settle/internal/projectfile"
	"github.com/settle/settle/internal/textfile"
	"github.com/settle/settle/internal/worker"
	"github.com/settle/settle/manifest"
	"github.com/settle/settle/report"
	"github.com/settle/settle/source/helm"
)

// MaxFileSize is in bytes. It limits a project's file, what its aliases stand for, and what its variables stand for.
const MaxFileSize = projectfile.MaxSize

// LoadOptions say how to read a project's file. The zero value is ready for a file with no environments.
type LoadOptions struct {
	// Environment is required if the file has any.
	Environment string
	// Getenv gives ${env.NAME}, and defaults to [os.Getenv]. An empty value counts as unset.
	Getenv func(name string) string
	// Only, if set, names the apps that will be rendered, as [Options.Only] does. The project still has all its apps,
	// but a variable that is unset in another's source or values is an error only if that app is rendered after all.
	Only []string
	// NoRender does the same for every app. It is for Status and Delete.
	NoRender bool
	// Rules are the files of readiness rules that the client has. An app's own are added to them.
	Rules []string
	// PlainHTTP allows repositories and registries without TLS for every app.
	PlainHTTP bool
	// CAFile is for the apps that name none. Like Rules, it starts from the working directory.
	CAFile string
	// Cache is shared by all the apps. The default is a new one.
	Cache *helm.Cache
}

// Is reports whether a file's content is meant as a project, even if [Parse] would refuse it.
func Is(data []byte) bool { return projectfile.Is(data) }

// Load reads a project's file, and its files of rules. It fetches nothing: the apps' sources are read when they are used.
//
// Its error is a [settle.Error]. If the file is refused, that joins all the faults, each a [manifest.Error].
func Load(ctx context.Context, path string, o LoadOptions) (*Project, error) {
	if download.IsURL(path) {
		return nil, refuseFile(download.Redact(path), errors.New("a project needs the files beside it; give its path in a checkout"))
	}
	data, err := worker.Await(ctx, func() ([]byte, error) { return textfile.Read(path, MaxFileSize) })
	switch {
	case ctx.Err() != nil:
		return nil, &settle.Error{Outcome: report.Interrupted, Cause: context.Cause(ctx)}
	case err != nil:
		return nil, refuseFile(path, err)
	}
	return Parse(path, data, o)
}

// Parse is [Load] for a file that has been read. Paths start from the folder in name,
// or from the working directory if name has none, as with "stdin", or is a pipe.
func Parse(name string, data []byte, o LoadOptions) (*Project, error) {
	l, err := newLoader(name, o)
	if err != nil {
		return nil, refuseFile(name, err)
	}
	file, err := projectfile.Read(name, data, projectfile.Options{Environment: o.Environment, Getenv: l.Getenv, IsRendered: o.isRendered})
	errs := []error{err}
	p := &Project{Name: file.Name, Environment: o.Environment}
	for _, settings := range file.Apps {
		app, err := l.app(settings)
		p.Apps = append(p.Apps, app)
		errs = append(errs, err)
	}
	for _, clusters := range file.Waves {
		var wave []Cluster
		for _, cluster := range clusters {
			wave = append(wave, Cluster{Context: cluster.Context, ID: cluster.ID})
		}
		p.Waves = append(p.Waves, wave)
	}
	if err := errors.Join(errs...); err != nil {
		return nil, &settle.Error{Outcome: report.Refused, Cause: err}
	}
	return p, nil
}

func refuseFile(name string, err error) error {
	return &settle.Error{Outcome: report.Refused, Cause: &manifest.Error{Origin: manifest.Origin{File: name}, Message: err.Error()}}
}

func (o LoadOptions) isRendered(app string) bool {
	return !o.NoRender && (len(o.Only) == 0 || slices.Contains(o.Only, app))
}

// loader makes apps of a file's settings. Its options have their defaults filled in.
type loader struct {
	LoadOptions
	dir string
	// ruleSets saves compiling rules again for apps that name the same files.
	ruleSets map[string]*ruleSet
}

func newLoader(name string, o LoadOptions) (*loader, error) {
	l := &loader{LoadOptions: o, dir: filepath.Dir(name), ruleSets: map[string]*ruleSet{}}
	if textfile.IsPipe(name) || l.dir == "/dev" || l.dir == "/dev/fd" {
		l.dir = "."
	}
	if l.Getenv == nil {
		l.Getenv = os.Getenv
	}
	l.Cache = cmp.Or(l.Cache, &helm.Cache{})
	var err error
	if l.CAFile != "" {
		l.CAFile, err = filepath.Abs(l.CAFile)
	}
	return l, err
}

func (l *loader) app(s projectfile.Settings) (App, error) {
	s.Options.Dir = l.dir
	s.Options.Helm.Cache = l.Cache
	s.Options.Helm.PlainHTTP = s.Options.Helm.PlainHTTP || l.PlainHTTP
	s.Options.Helm.CAFile = cmp.Or(s.Options.Helm.CAFile, l.CAFile)
	env := newEnvValues(s.EnvNames, l.Getenv)
	app := App{
		Name:            s.Name,
		Namespace:       s.Namespace,
		CreateNamespace: s.CreateNamespace,
		Source:          newFileSource(s, env),
		Needs:           s.Needs,
		Disabled:        s.Disabled,
		Timeout:         s.Timeout,
		Origin:          s.Origin,
	}
	if len(s.Rules) == 0 || s.Disabled {
		return app, nil
	}
	var err error
	app.loadedRules, err = l.rules(s.Rules)
	if err != nil {
		return app, &manifest.Error{Origin: s.Origin, Message: fmt.Sprintf("the rules of %q: %s", s.Name, env.hide(err.Error()))}
	}
	app.Rules = app.loadedRules.registry
	return app, nil
}

func (l *loader) rules(own []string) (*ruleSet, error) {
	files := slices.Clone(l.Rules)
	for _, file := range own {
		files = append(files, textfile.PathFrom(l.dir, file))
	}
	key := strings.Join(files, "\x00")
	if rules := l.ruleSets[key]; rules != nil {
		return rules, nil
	}
	rules, err := readRules(files)
	if err != nil {
		return nil, err
	}
	l.ruleSets[key] = rules
	return rules, nil
}
