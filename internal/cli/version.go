package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/settle/settle/internal/ui"
	"github.com/settle/settle/internal/version"
)

func (in *invocation) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print settle's version",
		Long:  "Print settle's version.",
		Example: `  # For a person, and for a script
  settle version
  settle version -o json`,
		Args:              noArguments,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: in.runs(func(context.Context, []string) (ui.Ending, error) {
			return ui.Ending{Document: "settle " + version.String() + "\n", Facts: ui.Facts{Release: version.String()}}, nil
		}),
	}
}
