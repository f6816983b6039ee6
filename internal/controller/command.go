package controller

import (
	"cmp"
	"context"
	"fmt"
	"io"
	stdlog "log"
	"log/slog"
	"os"
	"runtime/debug"

	"github.com/go-logr/logr"
	"github.com/spf13/pflag"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager/signals"

	"github.com/settle/settle/internal/controller/render"
	"github.com/settle/settle/internal/version"
)

// The exit codes, besides 0 for a clean stop.
const (
	exitFailed   = 1
	exitBadFlags = 2
)

// gcPercent is half of Go's own. The controller mostly waits for the server, so it has more CPU to spare than memory.
const gcPercent = 50

// Main runs the program with these arguments until it gets a signal, and returns its exit code.
func Main(args []string) int {
	// The controller starts copies of itself to render sources in.
	if len(args) > 0 && args[0] == render.WorkerCommand {
		if err := render.Serve(os.Stdin, os.Stdout); err != nil {
			fmt.Fprintln(os.Stderr, "error:", err)
			return exitFailed
		}
		return 0
	}

	flags := pflag.NewFlagSet(Name, pflag.ExitOnError)
	var o Options
	o.AddFlags(flags)
	kubeconfig := flags.String("kubeconfig", "", "the kubeconfig file (default: $KUBECONFIG, ~/.kube/config, or the pod's own account)")
	logLevel := flags.String("log-level", "info", "debug, info, warn or error")
	showVersion := flags.Bool("version", false, "print the version and exit")
	_ = flags.Parse(args) // It exits on an error.
	if *showVersion {
		fmt.Println(Name, version.String())
		return 0
	}

	var level slog.Level
	err := o.Check()
	if level.UnmarshalText([]byte(*logLevel)) != nil {
		err = fmt.Errorf("--log-level %q: use debug, info, warn or error", *logLevel)
	}
	if flags.NArg() > 0 {
		err = fmt.Errorf("unexpected argument %q: see --help", flags.Arg(0))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		return exitBadFlags
	}

	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
	logger := startLogging(level)
	if err := runWith(signals.SetupSignalHandler(), *kubeconfig, o); err != nil {
		logger.Error(err, "the controller has stopped")
		return exitFailed
	}
	return 0
}

// startLogging sends every library's log to standard error, as lines of JSON.
func startLogging(level slog.Level) logr.Logger {
	logger := logr.FromSlogHandler(slog.NewJSONHandler(os.Stderr, &slog.HandlerOptions{Level: level}))
	log.SetLogger(logger)
	klog.SetLogger(logger)
	// Helm's warnings name tenants' files and keys.
	stdlog.SetOutput(io.Discard)
	return logger
}

func runWith(ctx context.Context, kubeconfig string, o Options) error {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = kubeconfig
	loaded := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &clientcmd.ConfigOverrides{})
	config, err := loaded.ClientConfig()
	if err != nil {
		return fmt.Errorf("finding the cluster: %w", err)
	}
	namespace, _, err := loaded.Namespace()
	if err != nil {
		return fmt.Errorf("finding the controller's namespace: %w", err)
	}
	o.LeaderElectionNamespace = cmp.Or(o.LeaderElectionNamespace, namespace)
	config.UserAgent = Name + "/" + version.String()
	return Run(ctx, config, o)
}
