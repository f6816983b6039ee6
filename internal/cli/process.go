// Package cli is settle's command line. Each command unpacks its flags and makes one call to the library.
package cli

import (
	"context"
	"io"
	"log"
	"log/slog"
	"os"
	"os/signal"
	"sync"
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
	call := &invocation{stdin: readUntilDone(ctx, os.Stdin), stdout: os.Stdout, stderr: os.Stderr}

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

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

// readUntilDone returns a reader that an interrupt wakes. It touches r only once it is read.
func readUntilDone(ctx context.Context, r io.Reader) io.Reader {
	piped := sync.OnceValue(func() io.Reader {
		out, in := io.Pipe()
		context.AfterFunc(ctx, func() { in.CloseWithError(ctx.Err()) })
		go func() {
			_, err := io.Copy(in, r)
			in.CloseWithError(err)
		}()
		return out
	})
	return readerFunc(func(p []byte) (int, error) { return piped().Read(p) })
}
