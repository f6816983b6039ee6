package binaries

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// completeMark is written last, so that an interrupted installation is never used.
const completeMark = ".complete"

// cache is a folder of installations that several processes may fill at once.
type cache struct {
	root     string
	progress io.Writer
}

func userCache(progress io.Writer) (cache, error) {
	dir, err := os.UserCacheDir()
	if err != nil {
		return cache{}, fmt.Errorf("no folder to keep the sandbox's programs in: %w", err)
	}
	return cache{root: filepath.Join(dir, "settle", "programs"), progress: progress}, nil
}

func (c cache) say(format string, args ...any) {
	_, _ = fmt.Fprintf(c.progress, format+"\n", args...)
}

func (c cache) has(entry string) bool {
	_, err := os.Stat(filepath.Join(c.root, entry, completeMark))
	return err == nil
}

// ensure returns the entry's folder, having fill create it unless that was done before.
func (c cache) ensure(ctx context.Context, entry string, fill func(dir string) error) (string, error) {
	dir := filepath.Join(c.root, entry)
	if c.has(entry) {
		return dir, nil
	}
	if err := os.MkdirAll(c.root, 0o700); err != nil {
		return "", err
	}
	lock := flock.New(dir + ".lock")
	defer func() { _ = lock.Close() }()
	if locked, _ := lock.TryLock(); !locked {
		c.say("Waiting for another process that is installing %s", entry)
		if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
			return "", err
		}
	}
	if c.has(entry) {
		return dir, nil
	}
	if err := os.RemoveAll(dir); err != nil {
		return "", err
	}
	if err := fill(dir); err != nil {
		return "", err
	}
	return dir, os.WriteFile(filepath.Join(dir, completeMark), nil, 0o600)
}

// run runs a slow command, with a sign of life now and then. Its error ends with what it printed last.
func (c cache) run(ctx context.Context, cmd *exec.Cmd) error {
	var output strings.Builder
	cmd.Stdout, cmd.Stderr = &output, &output
	cmd.WaitDelay = time.Second
	done := make(chan error, 1)
	go func() { done <- cmd.Run() }()

	started := time.Now()
	heartbeat := time.NewTicker(30 * time.Second)
	defer heartbeat.Stop()
	for {
		select {
		case <-heartbeat.C:
			c.say("  still working, %s so far", time.Since(started).Round(time.Second))
		case err := <-done:
			if err == nil || ctx.Err() != nil {
				return ctx.Err()
			}
			lines := strings.Split(strings.TrimSpace(output.String()), "\n")
			return fmt.Errorf("%s: %w\n%s", cmd.Args[0], err, strings.Join(lines[max(0, len(lines)-15):], "\n"))
		}
	}
}
