package kubelet

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/cri-streaming/pkg/streaming/remotecommand"
	utilexec "k8s.io/utils/exec"
)

// ExecPattern is where the API server sends pods/exec.
const ExecPattern = "/exec/{namespace}/{pod}/{container}"

const streamTimeout = 2 * time.Minute

// Exec is a command that a client asked to run in a container.
type Exec struct {
	Namespace, Pod, Container string
	Command                   []string
	// Stdin is nil unless the client sends input.
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// ExecHandler answers requests for [ExecPattern].
type ExecHandler func(Exec) (exitCode int)

func (h ExecHandler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	streams, err := remotecommand.NewOptions(r)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	// The library has no parameter for the namespace, so that travels as the UID, which it only passes on.
	remotecommand.ServeExec(w, r, executor(h), r.PathValue("pod"), r.PathValue("namespace"), r.PathValue("container"),
		r.URL.Query()[corev1.ExecCommandParam], streams, streamTimeout, streamTimeout, remotecommand.SupportedStreamingProtocols)
}

type executor ExecHandler

func (run executor) ExecInContainer(_ context.Context, pod, namespace, container string, command []string,
	stdin io.Reader, stdout, stderr io.WriteCloser, _ bool, _ <-chan remotecommand.TerminalSize, _ time.Duration,
) error {
	exec := Exec{Namespace: namespace, Pod: pod, Container: container, Command: command, Stdin: stdin, Stdout: io.Discard, Stderr: io.Discard}
	if stdout != nil {
		exec.Stdout = stdout
	}
	if stderr != nil {
		exec.Stderr = stderr
	}
	if code := run(exec); code != 0 {
		return utilexec.CodeExitError{Err: fmt.Errorf("exit code %d", code), Code: code}
	}
	return nil
}
