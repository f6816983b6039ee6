package controllertest

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/settle/settle/e2e/internal/scenario"
	"github.com/settle/settle/internal/controller"
	"github.com/settle/settle/internal/controller/render"
)

// controllerCommand makes a test binary the controller, which spares building one.
const controllerCommand = "controller"

// Main is [scenario.Main] for a package whose tests start controllers.
func Main(m *testing.M) {
	switch args := os.Args[1:]; {
	case len(args) > 0 && args[0] == controllerCommand:
		go func() {
			// The pipe closes when the test binary ends, even if that is killed.
			_, _ = io.Copy(io.Discard, os.Stdin)
			os.Exit(1)
		}()
		os.Exit(controller.Main(args[1:]))
	case len(args) > 0 && args[0] == render.WorkerCommand:
		os.Exit(controller.Main(args))
	}
	scenario.Main(m)
}

// Process is a running controller.
type Process struct {
	t       testing.TB
	command *exec.Cmd
	logFile string
	exited  chan struct{}
}

// StartController runs one for the test's shard, through [Scenario.Proxy], until the test ends. A test that fails shows its log.
func (s *Scenario) StartController(flags ...string) *Process {
	s.t.Helper()
	self, err := os.Executable()
	s.check(err)
	p := &Process{t: s.t, logFile: filepath.Join(s.t.TempDir(), "log"), exited: make(chan struct{})}
	log, err := os.Create(p.logFile)
	s.check(err)
	defer func() { s.check(log.Close()) }()

	args := []string{controllerCommand, "--kubeconfig", s.Kubeconfig(s.Proxy.Config), "--shard", s.Namespace, "--log-level", "debug"}
	p.command = exec.Command(self, append(args, flags...)...)
	p.command.Stdout = log
	p.command.Stderr = log
	_, err = p.command.StdinPipe()
	s.check(err)
	s.check(p.command.Start())
	go func() {
		defer close(p.exited)
		_ = p.command.Wait() // Wait has the exit code.
	}()
	s.t.Cleanup(func() {
		p.Kill()
		if s.t.Failed() {
			s.t.Log("the controller's log:\n" + p.Log())
		}
	})
	return p
}

// Kill ends the process at once, as the loss of its node would.
func (p *Process) Kill() { p.signal(syscall.SIGKILL) }

// Stop ends the process as the kubelet does, and returns its exit code.
func (p *Process) Stop() int { return p.signal(syscall.SIGTERM) }

func (p *Process) signal(signal os.Signal) int {
	if err := p.command.Process.Signal(signal); err != nil && !errors.Is(err, os.ErrProcessDone) {
		p.t.Error(err)
	}
	return p.Wait()
}

// Wait returns the exit code once the process has ended.
func (p *Process) Wait() int {
	<-p.exited
	return p.command.ProcessState.ExitCode()
}

// Log returns all that the process has printed.
func (p *Process) Log() string {
	data, err := os.ReadFile(p.logFile)
	if err != nil {
		p.t.Error(err)
	}
	return string(data)
}
