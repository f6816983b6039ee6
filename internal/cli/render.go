package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/settle/settle"
	"github.com/settle/settle/internal/ui"
)

func (in *invocation) renderCommand() *cobra.Command {
	var (
		options = settle.RenderOptions{OnEvent: in.onEvent}
		sources sourceFlags
	)
	cmd := &cobra.Command{
		Use:   "render [-a APP] -f SOURCE...",
		Short: "Print the objects of the input, with no cluster",
		Long: `Print the objects of the input as YAML, or with -o json one to a line. No cluster or
kubeconfig is used. -n is only the namespace that templates see, and defaults to "default".
Secrets are printed with their values.

` + sourceHelp,
		Example: `  # See what a chart makes
  settle render -a shop -f ./chart --values prod.yaml

  # Convert old manifests
  settle render -f old/ --upgrade-apis`,
		SuggestFor: []string{"build"},
		Args:       noArguments,
		PreRunE:    sources.require,
		RunE: in.runs(func(ctx context.Context, _ []string) (ui.Ending, error) {
			options.Namespace = in.cluster.overrides.Context.Namespace
			objects, err := settle.Render(ctx, in.source(sources), options)
			if err != nil {
				return ui.Ending{}, err
			}
			return ui.Ending{Rendered: ui.Rendered{Objects: objects, Format: in.format}}, nil
		}),
	}
	cmd.Flags().StringVarP(&options.App, "app", "a", "", "name of the `APP`, which templates see as the release or instance")
	refuseEmpty(cmd.Flags(), "app")
	sources.bind(cmd.Flags())
	allowEmptyPipeFlag(cmd.Flags(), &options.AllowEmpty)
	upgradeAPIsFlag(cmd.Flags(), &options.UpgradeAPIs)
	in.projectFlags(cmd, &sources, renderProject(&options))
	return cmd
}
