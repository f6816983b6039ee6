package cli

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/settle/settle/internal/testcluster"
)

func TestSecondSignalDoesNotWaitForTheCluster(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs signals")
	}
	c := testcluster.New(t)
	proxy := c.Proxy()
	// From the object's write on, the cluster answers nothing, so the run cannot record its end.
	silent := make(chan struct{})
	fallSilent := sync.OnceFunc(func() { close(silent) })
	proxy.Intercept(func(r testcluster.Request) testcluster.Fault {
		if r.Method == http.MethodPatch && strings.HasSuffix(r.Path, "/configmaps/a") {
			fallSilent()
		}
		select {
		case <-silent:
			return testcluster.Delay(time.Hour)
		default:
			return nil
		}
	})

	var output bytes.Buffer
	cmd := exec.CommandContext(t.Context(), "settle", "apply", "-a", "shop", "-f", "-", "-o", "json", "--kubeconfig", c.Kubeconfig(proxy.Config))
	cmd.Stdin, cmd.Stdout = strings.NewReader("{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}"), &output
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	select {
	case <-silent:
	case err := <-ended:
		t.Fatalf("it ended before its write: %v\n%s", err, &output)
	}
	c.Eventually(func() bool { return cmd.Process.Signal(os.Interrupt) != nil })
	<-ended
	if code := cmd.ProcessState.ExitCode(); code != exitInterrupted || strings.Contains(output.String(), `"type":"result"`) {
		t.Errorf("got exit code %d, want %d and no result:\n%s", code, exitInterrupted, &output)
	}
}

func TestRunWhoseOutputNobodyReadsEndsWithItsTimeout(t *testing.T) {
	c := testcluster.New(t)
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = errors.Join(reader.Close(), writer.Close()) }()
	// This keeps the pipe full.
	go func() { _, _ = writer.Write(make([]byte, 4<<20)) }()

	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "settle", "wait", "configmap/absent", "--timeout", "1s", "--kubeconfig", c.Kubeconfig(c.Config))
	cmd.Stdout = writer
	cmd.Stderr = &stderr
	err = cmd.Run()
	if cmd.ProcessState.ExitCode() != exitUnsettled || !strings.Contains(stderr.String(), "standard output is not being read") {
		t.Errorf("got %v, want exit code %d and a warning:\n%s", err, exitUnsettled, &stderr)
	}
}
