package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"
)

// sample is one deploy by one tool.
type sample struct {
	took time.Duration
	// lag runs from the last workload's readiness to the tool's exit.
	lag time.Duration
	// megabytes is the peak of resident memory, and 0 where that cannot be read.
	megabytes int
}

// pair is a first deploy, and the same again.
type pair struct{ first, again sample }

func (c *testbed) deployTwice(ctx context.Context, t tool, namespace string, objects []object) (p pair, err error) {
	ready, err := c.awaitWorkloads(ctx, namespace, objects)
	if err != nil {
		return p, err
	}
	if p.first, err = c.deploy(ctx, t, namespace, objects); err != nil {
		return p, err
	}
	ended := time.Now()
	readyAt, err := ready()
	if err != nil {
		return p, err
	}
	if !readyAt.IsZero() {
		p.first.lag = ended.Sub(readyAt)
	}
	p.again, err = c.deploy(ctx, t, namespace, objects)
	return p, err
}

func (c *testbed) deploy(ctx context.Context, t tool, namespace string, objects []object) (s sample, err error) {
	folder, err := os.MkdirTemp(c.folder, t.name)
	if err != nil {
		return s, err
	}
	if err = os.WriteFile(filepath.Join(folder, "app.yaml"), stream(objects), 0o600); err == nil && t.prepare != nil {
		err = t.prepare(folder, objects)
	}
	if err != nil {
		return s, err
	}
	began := time.Now()
	for _, words := range t.commands(namespace, objects) {
		var output bytes.Buffer
		command := exec.CommandContext(ctx, words[0], words[1:]...)
		command.Dir, command.Stdout, command.Stderr = folder, &output, &output
		command.Env = append(os.Environ(), "KUBECONFIG="+c.kubeconfig, "KUBECACHEDIR="+filepath.Join(c.folder, "cache"))
		if err := command.Start(); err != nil {
			return s, err
		}
		megabytes, err := waitWatchingMemory(command)
		if err != nil {
			return s, fmt.Errorf("%s: %w\n%s", t.name, err, tail(output.Bytes()))
		}
		s.megabytes = max(s.megabytes, megabytes)
	}
	s.took = time.Since(began)
	return s, nil
}

// waitWatchingMemory samples a process's peak, since the figure that Linux gives at its exit includes that of its parent.
func waitWatchingMemory(command *exec.Cmd) (megabytes int, err error) {
	err = waitSampling(command, 10*time.Millisecond, func() {
		megabytes = max(megabytes, kilobytesOf(command.Process.Pid, "status", "VmHWM:")>>10)
	})
	return megabytes, err
}

// waitSampling calls sample at intervals until the command exits.
func waitSampling(command *exec.Cmd, interval time.Duration, sample func()) error {
	exited := make(chan error)
	go func() { exited <- command.Wait() }()
	for ticks := time.Tick(interval); ; {
		select {
		case err := <-exited:
			return err
		case <-ticks:
			sample()
		}
	}
}

// kilobytesOf reads a figure from one of a process's files in /proc. It is 0 if the process has ended.
func kilobytesOf(pid int, file, label string) (kilobytes int) {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, file))
	if _, rest, found := bytes.Cut(text, []byte(label)); found {
		_, _ = fmt.Sscan(string(rest), &kilobytes)
	}
	return kilobytes
}

func tail(output []byte) []byte { return output[max(len(output)-2000, 0):] }

func median[S any, T time.Duration | int](samples []S, of func(S) T) T {
	values := make([]T, len(samples))
	for i, s := range samples {
		values[i] = of(s)
	}
	slices.Sort(values)
	return values[len(values)/2]
}

func medianPair(pairs []pair) pair {
	side := func(of func(pair) sample) sample {
		return sample{
			took:      median(pairs, func(p pair) time.Duration { return of(p).took }),
			lag:       median(pairs, func(p pair) time.Duration { return of(p).lag }),
			megabytes: median(pairs, func(p pair) int { return of(p).megabytes }),
		}
	}
	return pair{side(func(p pair) sample { return p.first }), side(func(p pair) sample { return p.again })}
}
