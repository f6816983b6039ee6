package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/settle/settle"
	"github.com/settle/settle/internal/ui"
)

func (in *invocation) deleteCommand() *cobra.Command {
	options := settle.DeleteOptions{OnEvent: in.onEvent}
	cmd := &cobra.Command{
		Use:   "delete (-a APP | -f PROJECT) [--all]",
		Short: "Delete an app in reverse order, and wait until it is gone",
		Long: `Delete an app's objects in reverse order, wait until they are gone, then remove its record.

Namespaces, CRDs, PersistentVolumeClaims and PersistentVolumes are kept and listed, unless
--all is given. Objects that are marked to be kept stay even then.`,
		Example: `  # Delete an app, but keep its data
  settle delete -a shop

  # Delete its volumes, CRDs and Namespaces too, after a look at the list
  settle delete -a shop --all --confirm`,
		SuggestFor: []string{"destroy", "remove"},
		Args:       noArguments,
		RunE: in.runsWithClient(func(ctx context.Context, client *settle.Client) (ui.Ending, error) {
			result, err := client.Delete(ctx, options)
			return ui.Ending{Run: result}, err
		}),
	}
	in.requiredAppFlag(cmd, &options.App)
	cmd.Flags().Lookup("app").Usage = "name of the `APP`"
	cmd.Flags().BoolVar(&options.All, "all", false, "delete Namespaces, CRDs, PersistentVolumeClaims and PersistentVolumes too")
	cmd.Flags().BoolVar(&options.NoHooks, "no-hooks", false, "skip the delete hooks and the cleanup plan, for when they cannot succeed")
	onByDefault(cmd.Flags(), &options.NoWait, "wait", "wait until the objects are gone")
	patienceFlags(cmd.Flags(), &options.Patience)
	lockTimeoutFlag(cmd.Flags(), &options.LockTimeout)
	in.rulesFlag(cmd.Flags())
	projects := in.projectFlags(cmd, nil, deleteProject(&options))
	in.confirmFlag(cmd, deleteRunOptions(&options), projects.preparingDelete(&options)).dryRunFlag()
	return cmd
}
