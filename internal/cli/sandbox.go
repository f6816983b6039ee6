package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/settle/settle/internal/sandbox"
	"github.com/settle/settle/internal/text"
	"github.com/settle/settle/internal/ui"
)

func (in *invocation) sandboxCommand() *cobra.Command {
	cmd := in.parentCommand(&cobra.Command{
		Use:   "sandbox",
		Short: "Run a throwaway local cluster",
		Long: `Run a throwaway cluster on loopback. Its control plane is real, and its pods are simulated.
It needs no Docker or root, and leaves your kubeconfig alone. Its state is in the folder
that ` + sandbox.EnvDir + ` names, or else in a folder of your own.`,
		Example: `  # Deploy to the sandbox, which starts if needed, then throw it away
  settle apply -a shop -f deploy/ --sandbox
  settle sandbox down`,
	})
	cmd.AddCommand(&cobra.Command{
		Use:   "up",
		Short: "Start the sandbox",
		Long:  "Start the sandbox, unless it is running. The first start installs its servers.",
		Example: `  # Start it ahead of time
  settle sandbox up`,
		RunE: in.runs(func(ctx context.Context, _ []string) (ui.Ending, error) {
			kubeconfig, err := in.startSandbox(ctx)
			if err != nil {
				return ui.Ending{}, err
			}
			ready := fmt.Sprintf("The sandbox is running. Add --sandbox to a command, or for kubectl too: eval \"$(%s sandbox env)\"\n", in.program)
			return ui.Ending{Document: ready, Facts: ui.Facts{Kubeconfig: kubeconfig}}, nil
		}),
	}, &cobra.Command{
		Use:   "down",
		Short: "Stop the sandbox and delete its data",
		Long:  "Stop the sandbox, if it is running, and delete all that was deployed to it.",
		Example: `  # Start afresh
  settle sandbox down
  settle sandbox up`,
		RunE: in.runs(func(context.Context, []string) (ui.Ending, error) {
			if err := sandbox.Down(""); err != nil {
				return ui.Ending{}, err
			}
			return ui.Ending{Document: "The sandbox is stopped.\n"}, nil
		}),
	}, &cobra.Command{
		Use:   "env",
		Short: "Print the line that points a shell at the sandbox",
		Long:  "Print a POSIX shell's line that sets KUBECONFIG to the running sandbox.",
		Example: `  # Use kubectl on the sandbox
  eval "$(settle sandbox env)"
  kubectl get pods`,
		RunE: in.runs(func(context.Context, []string) (ui.Ending, error) {
			kubeconfig, err := findSandbox()
			if err != nil {
				return ui.Ending{}, err
			}
			return ui.Ending{Document: "export KUBECONFIG=" + text.Command(kubeconfig) + "\n", Facts: ui.Facts{Kubeconfig: kubeconfig}}, nil
		}),
	})
	for _, sub := range cmd.Commands() {
		sub.Args, sub.ValidArgsFunction = noArguments, cobra.NoFileCompletions
	}
	return cmd
}

// startSandbox returns the path of its kubeconfig.
func (in *invocation) startSandbox(ctx context.Context) (string, error) {
	_, notRunning := findSandbox()
	running, err := sandbox.Up(ctx, sandbox.Options{Progress: in.display.Load()})
	if err != nil {
		return "", errors.Join(ctx.Err(), err)
	}
	switch {
	case notRunning != nil:
		in.tell(sandbox.Notice + "\nStop it with: " + in.program + " sandbox down")
	case in.judges:
		in.tell(sandbox.Notice)
	}
	return running.Kubeconfig(), nil
}

// findSandbox returns the path of its kubeconfig.
func findSandbox() (string, error) {
	running, err := sandbox.Find("")
	if err != nil {
		return "", err
	}
	return running.Kubeconfig(), nil
}
