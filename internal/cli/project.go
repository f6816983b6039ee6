package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/settle/settle"
	"github.com/settle/settle/internal/fault"
	"github.com/settle/settle/internal/text"
	"github.com/settle/settle/internal/textfile"
	"github.com/settle/settle/internal/ui"
	"github.com/settle/settle/internal/worker"
	"github.com/settle/settle/project"
)

// projectFlags are for a command whose -f may name a project.
type projectFlags struct {
	*invocation
	cmd         *cobra.Command
	sources     *sourceFlags
	environment string
	only        []string
	pruneApps   bool
	// isRequired is true of a command that takes no other kind of source.
	isRequired bool
}

// projectFlags adds the flags of a project. Call it before any other flag gives the command a further form.
func (in *invocation) projectFlags(cmd *cobra.Command, sources *sourceFlags, run projectAction) *projectFlags {
	p := &projectFlags{invocation: in, cmd: cmd, sources: sources}
	if sources == nil {
		p.sources = &sourceFlags{}
		p.isRequired = true
		cmd.Flags().StringArrayVarP(&p.sources.names, "filename", "f", nil, "`FILE` of a project, in place of -a")
	}
	inSection(cmd.Flags(), projectSection, func(flags *pflag.FlagSet) {
		flags.StringVarP(&p.environment, "environment", "e", "", "`NAME` of one of the project's environments")
		flags.StringSliceVar(&p.only, "only", nil, "act only on these `APPS` of the project, with commas")
		if cmd.Name() == "apply" || cmd.Name() == "diff" {
			flags.BoolVar(&p.pruneApps, "prune-apps", false, "after success, delete the apps that have left the project or are disabled")
		}
	})
	refuseEmpty(cmd.Flags(), "environment")
	in.divert(cmd, p.isGiven, p.check, func(ctx context.Context, _ []string) (ui.Ending, error) {
		loaded, common, err := p.load(ctx)
		if err != nil {
			return ui.Ending{}, err
		}
		return run(ctx, p, loaded, common)
	})
	return p
}

// isGiven looks into plain files and standard input. Any other pipe can be read but once, and holds a project if a flag says so.
func (p *projectFlags) isGiven() bool {
	if p.isRequired && len(p.sources.names) > 0 || p.cmd.Flags().Changed("only") || p.environment != "" || p.pruneApps {
		return true
	}
	if slices.Equal(p.sources.names, []string{"-"}) && !isTerminal(p.stdin) {
		return p.isOnStdin()
	}
	return slices.ContainsFunc(p.sources.names, isProjectFile)
}

// isOnStdin puts back what it has read.
func (p *projectFlags) isOnStdin() bool {
	stdin := p.stdin
	start, err := worker.Await(p.cmd.Context(), func() ([]byte, error) { return io.ReadAll(io.LimitReader(stdin, project.MaxFileSize)) })
	if err != nil {
		p.stdin = failedReader{err}
		return false
	}
	p.stdin = io.MultiReader(bytes.NewReader(start), stdin)
	return project.Is(start)
}

type failedReader struct{ err error }

func (r failedReader) Read([]byte) (int, error) { return 0, r.err }

func isProjectFile(name string) bool {
	data, _ := textfile.ReadRegular(name, project.MaxFileSize) // Whoever reads it as manifests reports the error.
	return project.Is(data)
}

// check is a PreRunE.
func (p *projectFlags) check(cmd *cobra.Command, _ []string) error {
	switch {
	case len(p.sources.names) == 0:
		return errors.New("-e, --only and --prune-apps are for a project: name its file with -f")
	case len(p.sources.names) > 1:
		return errors.New("a project is the whole input: give -f once, and list other sources in its file")
	case p.isRequired && p.sources.names[0] != "-" && !textfile.IsPipe(p.sources.names[0]) && !isProjectFile(p.sources.names[0]):
		return fmt.Errorf("%s is no project's file, which is all that -f takes here: name the app with -a", text.Line(p.sources.names[0]))
	case cmd.Flags().Changed("only") && (len(p.only) == 0 || slices.Contains(p.only, "")):
		return errors.New("--only has an empty name: name the apps, or leave it out")
	case len(p.only) > 0 && p.pruneApps:
		return errors.New("--only never deletes an app: leave out --prune-apps")
	}
	var forOneApp []string
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		section := strings.Join(flag.Annotations[sectionKey], "")
		isOfFormat := (section == helmSection || section == kudoSection) && flag.Name != "plain-http" && flag.Name != "ca-file"
		if isOfFormat || slices.Contains([]string{"app", "patch", "all-namespaces"}, flag.Name) {
			forOneApp = append(forOneApp, "--"+flag.Name)
		}
	})
	if len(forOneApp) > 0 {
		return fmt.Errorf("a project does not take %s: choose its apps with --only, and set their sources and values in its file", strings.Join(forOneApp, " or "))
	}
	return nil
}

// load reads the project, and returns it with the options that every operation shares.
func (p *projectFlags) load(ctx context.Context) (*project.Project, project.Options, error) {
	// They are read again for each app that adds rules of its own, and a pipe would then be empty.
	if i := slices.IndexFunc(p.ruleFiles, textfile.IsPipe); i >= 0 {
		return nil, project.Options{}, fault.Refusef("--rules %q is a pipe, which a project cannot read twice: save the rules in a file", p.ruleFiles[i])
	}
	loaded, err := p.read(ctx, project.LoadOptions{
		Environment: p.environment,
		Only:        p.only,
		NoRender:    p.isRequired,
		Rules:       p.ruleFiles,
		PlainHTTP:   p.sources.options.Helm.PlainHTTP,
		CAFile:      p.sources.options.Helm.CAFile,
	})
	if err == nil && p.cmd.Name() != "render" {
		loaded.Waves, err = p.cluster.narrow(loaded.Waves)
	}
	if err != nil {
		return nil, project.Options{}, err
	}
	p.display.Load().ShowProject(loaded, p.only)
	return loaded, project.Options{Connect: p.connectTo, Only: p.only, OnEvent: p.onProjectEvent}, nil
}

func (p *projectFlags) read(ctx context.Context, options project.LoadOptions) (*project.Project, error) {
	name := p.sources.names[0]
	if name != "-" {
		return project.Load(ctx, name, options)
	}
	data, err := worker.Await(ctx, func() ([]byte, error) { return textfile.ReadAll(p.stdin, project.MaxFileSize) })
	if err != nil {
		return nil, cmp.Or(ctx.Err(), fault.Refusef("stdin: %w", err))
	}
	return project.Parse("stdin", data, options)
}

func (in *invocation) onProjectEvent(e project.Event) { in.display.Load().ProjectEvent(e) }

// narrow applies the flags that choose a cluster to a project's own choice.
func (c *clusterFlags) narrow(waves [][]project.Cluster) ([][]project.Cluster, error) {
	if c.sandbox {
		return nil, nil
	}
	clusters := slices.Concat(waves...)
	chosen := c.overrides.CurrentContext
	if chosen == "" || !slices.ContainsFunc(clusters, func(cluster project.Cluster) bool { return cluster.Context != "" }) {
		return waves, nil
	}
	var names []string
	for _, cluster := range clusters {
		if cluster.Context == chosen {
			return [][]project.Cluster{{cluster}}, nil
		}
		names = append(names, cluster.Context)
	}
	return nil, fault.Refusef("--context %q is not among the environment's contexts, which are %s: choose one of those, or leave it out", chosen, text.Some(names))
}

func (p *projectFlags) applyOptions(common project.Options, each settle.ApplyOptions) project.ApplyOptions {
	return project.ApplyOptions{Options: common, Each: each, PruneApps: p.pruneApps}
}
