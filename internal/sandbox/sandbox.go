// Package sandbox runs a throwaway Kubernetes cluster on loopback: a real control plane, with
// nodes and pods simulated by kwok.
package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/settle/settle/internal/sandbox/binaries"
)

// Notice tells the user what is real in a sandbox.
const Notice = "The sandbox is a real Kubernetes control plane, but its pods are simulated: no container runs."

// ErrNotRunning means that no sandbox is running in the state folder.
var ErrNotRunning = errors.New("the sandbox is not running; start it with: settle sandbox up")

// Options says how to start a sandbox. One that is already running stays as it is.
type Options struct {
	// Dir is the state folder. Empty means the user's default sandbox.
	Dir string
	// Progress is told about slow steps, such as installing the servers. It may be nil.
	Progress io.Writer
	// Nodes is the number of nodes. Zero means 3.
	Nodes int
	// APIServerFlags follow the API server's own flags, and so override them.
	APIServerFlags []string
	// Ephemeral ends the sandbox and removes its state when the calling process ends, even by a kill.
	Ephemeral bool
}

// Sandbox is a running cluster.
type Sandbox struct {
	state state
	// launch is nil unless this process started the cluster.
	launch *launch
}

// Up starts a sandbox, or returns the one that is running in the state folder.
// Unless it is ephemeral, it runs until Down.
func Up(ctx context.Context, opts Options) (*Sandbox, error) {
	if errUnsupported != nil {
		return nil, errUnsupported
	}
	if opts.Nodes < 0 {
		return nil, fmt.Errorf("a sandbox cannot have %d nodes", opts.Nodes)
	}
	if opts.Progress == nil {
		opts.Progress = io.Discard
	}
	st, err := stateIn(opts.Dir)
	if err != nil {
		return nil, err
	}
	unlock, err := st.lock(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if st.running() {
		return &Sandbox{state: st}, nil
	}

	programs, err := binaries.Get(ctx, opts.Progress)
	if err != nil {
		return nil, err
	}
	_, _ = fmt.Fprintln(opts.Progress, "Starting the sandbox")
	// Another process can take a port between our choosing it and a server's listening on it.
	for attempt := 1; ; attempt++ {
		if err := st.destroy(); err != nil {
			return nil, err
		}
		l := &launch{state: st, programs: programs, opts: opts}
		err := l.run(ctx)
		if err == nil {
			return &Sandbox{state: st, launch: l}, nil
		}
		if !errors.Is(err, errPortTaken) || attempt == 3 {
			return nil, errors.Join(fmt.Errorf("cannot start the sandbox: %w", err), st.destroy())
		}
	}
}

// Find returns the sandbox that is running in the state folder dir, or ErrNotRunning.
// An empty dir means the user's default sandbox.
func Find(dir string) (*Sandbox, error) {
	st, err := stateIn(dir)
	if err != nil {
		return nil, err
	}
	if !st.running() {
		return nil, ErrNotRunning
	}
	return &Sandbox{state: st}, nil
}

// Down stops the sandbox in the state folder dir and removes its data. It does nothing if there is none.
func Down(dir string) error {
	st, err := stateIn(dir)
	if err != nil {
		return err
	}
	if _, err := os.Stat(string(st)); errors.Is(err, os.ErrNotExist) {
		return nil
	}
	unlock, err := st.lock(context.Background())
	if err != nil {
		return err
	}
	defer unlock()
	return st.destroy()
}

// Kubeconfig returns the path of a kubeconfig for the cluster's administrator.
func (s *Sandbox) Kubeconfig() string { return s.state.path(kubeconfigFile) }

// Config returns the administrator's client configuration.
func (s *Sandbox) Config() (*rest.Config, error) {
	return clientcmd.BuildConfigFromFlags("", s.Kubeconfig())
}

// RestartAPIServer kills the API server, and returns once a new one is ready at the same address.
// Only the Sandbox that started the cluster can do so.
func (s *Sandbox) RestartAPIServer(ctx context.Context) error {
	if s.launch == nil {
		return errors.New("cannot restart the API server of a sandbox that was already running")
	}
	if err := s.state.stop(apiServer); err != nil {
		return err
	}
	return s.launch.startAPIServer(ctx)
}
