//go:build !linux && !darwin

package sandbox

import (
	"errors"
	"os/exec"
)

var errUnsupported = errors.New("the sandbox needs Linux or macOS, where the Kubernetes servers run; on Windows, run settle in WSL or use another cluster")

func (state) start(string, *exec.Cmd, int) error { return errUnsupported }

func (state) startWatchdog() (group int, err error) { return 0, errUnsupported }

func (state) alive(string) bool { return false }

func (state) stop(string) error { return nil }
