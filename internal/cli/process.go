// Package cli is settle's command line. Each command unpacks its flags and makes one call to the library.
package cli

import (
	"context"
	"io"
	"log"
	"log/slog"
	"os"
	"os/signal"
	"syscall"
	"time"

	"k8s.io/klog/v2"
)

// echoWindow is how soon a second signal is taken for a copy of the first. Wrappers such as
// timeout(1) signal both the process and its group.
const echoWindow = 250 * time.Millisecond

// Main runs the process's command line and returns its exit code.
func Main() int {
	klog.SetSlogLogger(slog.New(slog.DiscardHandler))
	log.SetOutput(io.Discard) // Helm's warnings quote values, which may be secret.
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	call := &invocation{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr}
	defer filterStderr()()

	// Once SIGPIPE is handled, writing to a closed pipe is only an error, and the deploy goes on.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) {
		signal.Notify(signals, syscall.SIGHUP)
	}
	go func() {
		<-signals
		cancel()
		for first := time.Now(); time.Since(first) < echoWindow; {
			<-signals
		}
		call.abort()
		os.Exit(exitInterrupted)
	}()
	return call.execute(ctx, os.Args)
}
