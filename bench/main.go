// Command bench times settle on a sandbox, beside the floor and whichever peers are on PATH.
//
//	go run ./bench [-runs N] [-chart FILE] [speed] [large] [scale] [projects] [memory] [controller]
//
// docs/performance.md describes the method.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"time"
)

type bench struct {
	runs   int
	chart  string
	folder string
	binary string
	settle tool

	// These are for the controller suite.
	controllerBinary string
	apps, namespaces int
	idle             time.Duration
}

func main() {
	b := &bench{}
	flag.IntVar(&b.runs, "runs", 5, "runs of each measurement, whose median is reported")
	flag.StringVar(&b.chart, "chart", "", "write the speed suite's ratios to this SVG `file`")
	binary := flag.String("settle", "", "time this `binary` rather than building one")
	flag.StringVar(&b.controllerBinary, "controller", "", "time this `binary` of the controller rather than building one")
	flag.IntVar(&b.apps, "apps", 1000, "apps in the controller suite, which also runs a tenth as many")
	flag.IntVar(&b.namespaces, "namespaces", 100, "namespaces over which the controller suite spreads them")
	flag.DurationVar(&b.idle, "idle", time.Minute, "how long to count the requests of the idle controller")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := b.run(ctx, *binary, flag.Args())
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func (b *bench) run(ctx context.Context, binary string, suites []string) (err error) {
	if min(b.runs, b.apps, b.namespaces) < 1 {
		return errors.New("-runs, -apps and -namespaces must be at least 1")
	}
	if b.folder, err = os.MkdirTemp("", "settle-bench"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(b.folder)) }()
	if b.binary, err = b.build(ctx, binary, "settle"); err != nil {
		return err
	}
	b.settle = settleAt(b.binary)
	if len(suites) == 0 {
		suites = []string{"speed"}
	}
	known := map[string]func(context.Context) error{
		"speed":      b.speed,
		"large":      b.large,
		"scale":      b.scale,
		"projects":   b.projects,
		"memory":     b.memory,
		"controller": b.controller,
	}
	for _, name := range suites {
		if known[name] == nil {
			return fmt.Errorf("there is no suite %q: choose from speed, large, scale, projects, memory and controller", name)
		}
		if err := known[name](ctx); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

// build returns the path of a command's binary, which it builds unless one was given.
func (b *bench) build(ctx context.Context, given, command string) (string, error) {
	if given != "" {
		return given, nil
	}
	binary := filepath.Join(b.folder, command)
	output, err := exec.CommandContext(ctx, "go", "build", "-o", binary, "github.com/settle/settle/cmd/"+command).CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("building %s: %w\n%s", command, err, output)
	}
	return binary, nil
}
