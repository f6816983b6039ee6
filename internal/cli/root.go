package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/settle/settle/internal/ui"
	"github.com/settle/settle/internal/version"
)

func (in *invocation) rootCommand() *cobra.Command {
	cobra.EnableCommandSorting = false
	root := in.parentCommand(&cobra.Command{
		Use:   "settle",
		Short: "Deploy to Kubernetes, and know whether it worked",
		Long: `settle deploys to Kubernetes. It returns when the deploy has really worked, or as
soon as it really cannot, saying why. Nothing is installed in the cluster.

Exit codes: 0 settled, 1 failed, 2 bad usage or input and nothing was changed,
3 timed out, 130 interrupted.`,
		Example: `  # Deploy a folder as the app "shop", and wait until it works
  settle apply -a shop -f deploy/

  # The same, on a throwaway local cluster
  settle apply -a shop -f deploy/ --sandbox`,
		Annotations:       map[string]string{cobra.CommandDisplayNameAnnotation: in.program},
		Version:           version.String(),
		SilenceErrors:     true,
		SilenceUsage:      true,
		CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
	})
	root.SetOut(in.stdout)
	root.SetErr(in.stderr)
	root.SetVersionTemplate("settle {{.Version}}\n")
	root.SetUsageFunc(func(cmd *cobra.Command) error {
		_, err := fmt.Fprint(cmd.OutOrStderr(), usage(cmd, in.program))
		return err
	})
	root.AddCommand(
		in.applyCommand(), in.diffCommand(), in.deleteCommand(), in.waitCommand(), in.statusCommand(),
		in.checkCommand(), in.renderCommand(), in.listCommand(), in.historyCommand(), in.rollbackCommand(),
		in.sandboxCommand(), in.versionCommand(), in.completionCommand(),
	)

	in.cluster.bind(root.PersistentFlags())
	root.PersistentFlags().VarP(formatValue{&in.format}, "output", "o", "`FORMAT` of the output: table, plain or json (default table on a terminal, else plain)")
	root.Flags().Bool("version", false, "print the version")
	root.PersistentFlags().BoolP("help", "h", false, "show this help")
	in.completeGlobalFlags(root)
	return root
}

// parentCommand makes cmd refuse an unknown subcommand, for which cobra would print help and succeed.
func (in *invocation) parentCommand(cmd *cobra.Command) *cobra.Command {
	cmd.SuggestionsMinimumDistance = 2
	cmd.Args = cobra.ArbitraryArgs
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) == 0 && in.format == ui.JSON:
			return errors.New("name a command")
		case len(args) == 0:
			return cmd.Help()
		}
		if near := cmd.SuggestionsFor(args[0]); len(near) > 0 {
			return fmt.Errorf("unknown command %q; did you mean %s?", args[0], strings.Join(near, " or "))
		}
		return fmt.Errorf("unknown command %q", args[0])
	}
	return cmd
}

// noArguments knows the usual ways in which a word ends up as an argument.
func noArguments(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	var hint string
	switch app := cmd.Flags().Lookup("app"); {
	case args[0] == "true" || args[0] == "false":
		hint = ": a switch takes its value after an equals sign, as in --wait=" + args[0]
	case strings.Contains(args[0], "="):
		// It may be a stray value, which must not be printed.
		return errors.New("unexpected argument: each KEY=VALUE needs a flag of its own")
	case cmd.Flags().Lookup("filename") != nil:
		hint = ": each source needs its own -f"
	case app != nil && !app.Changed:
		hint = ": name the app with -a"
	}
	return fmt.Errorf("unexpected argument %q%s", args[0], hint)
}
