//go:build linux || darwin

package sandbox

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"time"
)

var errUnsupported error

// deadEnd is a proxy on which nothing can listen. Only loopback is exempt from it, so the API
// server cannot call a webhook at a simulated Service's address, which may be real on this network.
const deadEnd = "http://" + loopback + ":0"

// A process inherits a lock on its own pid file, which the kernel frees when it ends. So while the
// file is locked, the pid in it is still that process: a pid that was reused is never signalled.

// start runs cmd in the process group given, or in a new one if that is 0, out of reach of the
// terminal's Ctrl-C.
func (s state) start(name string, cmd *exec.Cmd, group int) error {
	log, err := os.OpenFile(s.path(name+".log"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer func() { _ = log.Close() }()
	pidFile, err := os.OpenFile(s.path(name+".pid"), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	defer func() { _ = pidFile.Close() }()
	if err := syscall.Flock(int(pidFile.Fd()), syscall.LOCK_EX); err != nil {
		return fmt.Errorf("cannot lock %s: %w", pidFile.Name(), err)
	}

	cmd.Dir = string(s)
	// The servers see none of the user's settings: no kubeconfig, proxy, or ETCD_ and KWOK_ variables.
	cmd.Env = []string{"HOME=" + string(s), "PATH=" + os.Getenv("PATH"), "HTTPS_PROXY=" + deadEnd, "HTTP_PROXY=" + deadEnd}
	cmd.Stdout, cmd.Stderr = log, log
	cmd.ExtraFiles = []*os.File{pidFile}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: group}
	if err := cmd.Start(); err != nil {
		return err
	}
	if _, err = pidFile.WriteString(strconv.Itoa(cmd.Process.Pid)); err != nil {
		_ = cmd.Process.Kill()
	}
	go func() { _ = cmd.Wait() }()
	return err
}

// startWatchdog starts a process that waits for this one to end, then ends its own process group and
// removes the state. It returns the group. The watchdog learns of the end when its input closes.
func (s state) startWatchdog() (group int, err error) {
	const script = `trap '' TERM HUP; read -r _; kill -s TERM 0; sleep 1; rm -rf -- "$1" "$1.lock"; rmdir -- "${1%/*}"; kill -s KILL 0`
	cmd := exec.Command("/bin/sh", "-c", script, watchdog, string(s))
	if _, err := cmd.StdinPipe(); err != nil {
		return 0, err
	}
	if err := s.start(watchdog, cmd, 0); err != nil {
		return 0, err
	}
	return cmd.Process.Pid, nil
}

func (s state) alive(name string) bool {
	pidFile, err := os.Open(s.path(name + ".pid"))
	if err != nil {
		return false
	}
	defer func() { _ = pidFile.Close() }()
	return errors.Is(syscall.Flock(int(pidFile.Fd()), syscall.LOCK_SH|syscall.LOCK_NB), syscall.EWOULDBLOCK)
}

// stop kills a process and waits until it has gone. Its data is thrown away, so it needs no clean exit.
func (s state) stop(name string) error {
	if !s.alive(name) {
		return nil
	}
	data, err := os.ReadFile(s.path(name + ".pid"))
	if err != nil {
		return err
	}
	pid, err := strconv.Atoi(string(data))
	if err != nil || pid <= 1 {
		return fmt.Errorf("%s is running, but %s does not hold its pid; stop it by hand", name, s.path(name+".pid"))
	}
	if err := syscall.Kill(pid, syscall.SIGKILL); err != nil && !errors.Is(err, syscall.ESRCH) {
		return fmt.Errorf("cannot stop %s (pid %d): %w", name, pid, err)
	}
	for deadline := time.Now().Add(30 * time.Second); s.alive(name); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			return fmt.Errorf("%s (pid %d) is still running after a kill", name, pid)
		}
	}
	return nil
}
