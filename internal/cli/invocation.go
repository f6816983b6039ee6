package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"

	"github.com/settle/settle"
	"github.com/settle/settle/internal/fault"
	"github.com/settle/settle/internal/ui"
	"github.com/settle/settle/report"
	"github.com/settle/settle/status"
)

// invocation is one run of the command line.
type invocation struct {
	// program is "settle" or "kubectl settle".
	program        string
	stdin          io.Reader
	stdout, stderr io.Writer

	format    ui.Format
	cluster   clusterFlags
	ruleFiles []string
	// summary shortens a diff to one line for each object.
	summary bool
	// judges is true of a command whose verdicts could be taken for news of real containers.
	judges bool
	// namesTarget is true of a command that says which cluster it acts on.
	namesTarget bool

	// connecting guards connections, which are by the context that was asked for, and the rules that they share.
	connecting  sync.Mutex
	connections map[string]connection
	rules       *status.Registry

	// display is nil until a command starts. A second signal reads it from another goroutine.
	display atomic.Pointer[ui.Display]
	ending  ui.Ending
}

// action is the body of a command. It may return something to show together with an error.
type action func(ctx context.Context, args []string) (ui.Ending, error)

// runs adapts an action to cobra.
func (in *invocation) runs(do action) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) (err error) {
		in.openDisplay(cmd)
		in.judges = slices.Contains([]string{"apply", "rollback", "wait", "status", "test"}, commandOf(cmd))
		in.namesTarget = !slices.Contains([]string{"list", "history", "get"}, cmd.Name())
		in.ending, err = do(cmd.Context(), args)
		return err
	}
}

// runsWithClient is runs for a command that needs a cluster.
func (in *invocation) runsWithClient(do func(context.Context, *settle.Client) (ui.Ending, error)) func(*cobra.Command, []string) error {
	return in.runs(func(ctx context.Context, _ []string) (ui.Ending, error) {
		client, err := in.connect(ctx)
		if err != nil {
			return ui.Ending{}, err
		}
		return do(ctx, client)
	})
}

// divert gives a command another form, which flags select. Then check and do stand in for its PreRunE and its action.
func (in *invocation) divert(cmd *cobra.Command, isSelected func() bool, check func(*cobra.Command, []string) error, do action) {
	choose := func(other, own func(*cobra.Command, []string) error) func(*cobra.Command, []string) error {
		return func(cmd *cobra.Command, args []string) error {
			if isSelected() {
				return other(cmd, args)
			}
			return own(cmd, args)
		}
	}
	cmd.PreRunE = choose(check, cmd.PreRunE)
	cmd.RunE = choose(in.runs(do), cmd.RunE)
}

func (in *invocation) openDisplay(cmd *cobra.Command) {
	o := ui.Options{
		Format:   in.format,
		Stdout:   in.stdout,
		Stderr:   in.stderr,
		Getenv:   os.Getenv,
		Data:     slices.Contains([]string{"check", "diff", "get", "helmfile", "render"}, commandOf(cmd)),
		Onlooker: cmd.Name() == "status",
		Reword:   withFlags,
		Aim:      in.cluster.aimMessage,
		Brief:    in.summary,
		App:      appOf(cmd),
	}
	// The JSON of render is its objects, not the stream of events.
	if o.Format == ui.JSON && cmd.Name() == "render" {
		o.Format = ui.Plain
	}
	in.display.Store(ui.New(o))
}

func (in *invocation) onEvent(e report.Event) { in.display.Load().Event(e) }

// tell prints a line on standard error.
func (in *invocation) tell(line string) {
	_, _ = fmt.Fprintln(in.display.Load(), line) // A display takes every write.
}

func (in *invocation) abort() {
	if display := in.display.Load(); display != nil {
		display.Abort()
	}
}

func (in *invocation) execute(ctx context.Context, argv []string) int {
	began := time.Now()
	in.program = "settle"
	in.connections = map[string]connection{}
	args := argv[1:]
	switch strings.TrimSuffix(filepath.Base(argv[0]), ".exe") {
	case "kubectl-settle":
		in.program = "kubectl settle"
	case "kubectl_complete-settle":
		args = append([]string{cobra.ShellCompRequestCmd}, args...)
	}
	root := in.rootCommand()
	root.SetArgs(args)
	cmd, err := findCommand(root, args)
	if err == nil {
		cmd, err = root.ExecuteContextC(ctx)
	}
	if in.display.Load() == nil {
		if err == nil {
			return exitSettled // It was help or completion.
		}
		err = fault.Refusef("%w\nsee: %s --help", err, cmd.CommandPath())
		if asksForJSON(args) {
			in.format = ui.JSON
		}
		in.openDisplay(cmd)
	}
	ending := conclude(commandOf(cmd), in.ending, err)
	if ending.Run != nil {
		in.cluster.aimCommands(ending.Run.Failures)
	}
	if ending.ProjectRun != nil {
		in.cluster.aimCommandsOf(ending.ProjectRun)
	}
	return in.end(ctx, cmd, ending, began)
}

// end shows the ending, and returns the exit code.
func (in *invocation) end(ctx context.Context, cmd *cobra.Command, ending ui.Ending, began time.Time) int {
	// A run's verdict stands even if nobody could be told. For the others, the output is the whole point, and a pager may take its time.
	isRun := ending.Run != nil || ending.ProjectRun != nil
	if timeout, err := cmd.Flags().GetDuration("timeout"); isRun && err == nil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, began.Add(timeout))
		defer cancel()
	}
	switch err := in.display.Load().EndWithin(ctx, ending); {
	case err == nil || isRun || isClosedPipe(err):
		return ending.ExitCode
	case errors.Is(err, ui.ErrUnread):
		return exitInterrupted
	default:
		_, _ = fmt.Fprintln(in.stderr, "error:", err) // Nowhere is left to report it.
		return conclude(commandOf(cmd), ui.Ending{}, errors.Join(ending.Err, err)).ExitCode
	}
}

// asksForJSON reads a command line that could not be parsed as far as its -o.
func asksForJSON(args []string) bool {
	for i, arg := range args {
		if (arg == "-o" || arg == "--output") && i+1 < len(args) {
			arg += "=" + args[i+1]
		}
		if slices.Contains([]string{"-ojson", "-o=json", "--output=json"}, arg) {
			return true
		}
	}
	return false
}
