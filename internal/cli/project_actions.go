package cli

import (
	"context"

	"github.com/settle/settle"
	"github.com/settle/settle/internal/ui"
	"github.com/settle/settle/manifest"
	"github.com/settle/settle/project"
)

// projectAction is the body of a command whose -f names a project.
type projectAction func(context.Context, *projectFlags, *project.Project, project.Options) (ui.Ending, error)

func applyProject(each *settle.ApplyOptions) projectAction {
	return func(ctx context.Context, flags *projectFlags, p *project.Project, common project.Options) (ui.Ending, error) {
		result, err := p.Apply(ctx, flags.applyOptions(common, *each))
		return ui.Ending{ProjectRun: result}, err
	}
}

func diffProject(each *settle.ApplyOptions) projectAction {
	return func(ctx context.Context, flags *projectFlags, p *project.Project, common project.Options) (ui.Ending, error) {
		diffs, err := p.Diff(ctx, flags.applyOptions(common, *each))
		if err != nil {
			return ui.Ending{}, err
		}
		return ui.EndingOfDiffs(diffs), nil
	}
}

func deleteProject(each *settle.DeleteOptions) projectAction {
	return func(ctx context.Context, _ *projectFlags, p *project.Project, common project.Options) (ui.Ending, error) {
		result, err := p.Delete(ctx, project.DeleteOptions{Options: common, Each: *each})
		return ui.Ending{ProjectRun: result}, err
	}
}

func statusOfProject(each *settle.StatusOptions) projectAction {
	return func(ctx context.Context, _ *projectFlags, p *project.Project, common project.Options) (ui.Ending, error) {
		statuses, err := p.Status(ctx, project.StatusOptions{Options: common, Each: *each})
		return ui.Ending{AppStatuses: statuses}, err
	}
}

func renderProject(each *settle.RenderOptions) projectAction {
	return func(ctx context.Context, flags *projectFlags, p *project.Project, common project.Options) (ui.Ending, error) {
		each.Namespace = flags.cluster.overrides.Context.Namespace
		apps, err := p.Render(ctx, project.RenderOptions{Options: common, Each: *each})
		if err != nil {
			return ui.Ending{}, err
		}
		var objects []manifest.Object
		for _, app := range apps {
			objects = append(objects, app.Objects...)
		}
		return ui.Ending{Rendered: ui.Rendered{Objects: objects, Format: flags.format}}, nil
	}
}

// orApp returns a preparer that prepares the project's change if -f names one, and otherwise leaves it to the app's.
func (p *projectFlags) orApp(app preparer, prepare func(context.Context, *project.Project, project.Options) (*project.Change, error)) preparer {
	return func(ctx context.Context) (reviewed, error) {
		if !p.isGiven() {
			return app(ctx)
		}
		loaded, common, err := p.load(ctx)
		if err != nil {
			return nil, err
		}
		change, err := prepare(ctx, loaded, common)
		return projectChange{change}, err
	}
}

func (p *projectFlags) preparingApply(options *settle.ApplyOptions) preparer {
	app := p.preparingApp(func(ctx context.Context, client *settle.Client) (*settle.Change, error) {
		return client.PrepareApply(ctx, p.source(*p.sources), *options)
	})
	return p.orApp(app, func(ctx context.Context, loaded *project.Project, common project.Options) (*project.Change, error) {
		return loaded.PrepareApply(ctx, p.applyOptions(common, *options))
	})
}

func (p *projectFlags) preparingDelete(options *settle.DeleteOptions) preparer {
	app := p.preparingApp(func(ctx context.Context, client *settle.Client) (*settle.Change, error) {
		return client.PrepareDelete(ctx, *options)
	})
	return p.orApp(app, func(ctx context.Context, loaded *project.Project, common project.Options) (*project.Change, error) {
		return loaded.PrepareDelete(ctx, project.DeleteOptions{Options: common, Each: *options})
	})
}
