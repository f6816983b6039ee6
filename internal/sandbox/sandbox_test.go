//go:build linux || darwin

package sandbox_test

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/settle/settle/internal/sandbox"
	"github.com/settle/settle/internal/testcluster"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func needsServers(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("starts a cluster")
	}
}

func reachable(config *rest.Config) bool {
	conn, err := net.Dial("tcp", strings.TrimPrefix(config.Host, "https://"))
	return err == nil && conn.Close() == nil
}

func TestUpFindDown(t *testing.T) {
	needsServers(t)
	t.Parallel()
	dir := t.TempDir()
	usersFile := filepath.Join(dir, "notes.txt")
	must(0, os.WriteFile(usersFile, nil, 0o600))
	opts := sandbox.Options{Dir: dir, Nodes: 2, Ephemeral: true}
	t.Cleanup(func() { _ = sandbox.Down(dir) })

	box := must(sandbox.Up(t.Context(), opts))
	config := must(box.Config())
	for _, again := range []*sandbox.Sandbox{must(sandbox.Up(t.Context(), opts)), must(sandbox.Find(dir))} {
		if must(again.Config()).BearerToken != config.BearerToken {
			t.Error("the running sandbox was not reused")
		}
	}
	if nodes := must(kubernetes.NewForConfigOrDie(config).CoreV1().Nodes().List(t.Context(), metav1.ListOptions{})); len(nodes.Items) != 2 {
		t.Errorf("%d nodes, want 2", len(nodes.Items))
	}
	for _, path := range []string{box.Kubeconfig(), filepath.Dir(box.Kubeconfig())} {
		if mode := must(os.Stat(path)).Mode(); mode&0o077 != 0 {
			t.Errorf("%s is open to other users: %s", path, mode)
		}
	}

	must(0, sandbox.Down(dir))
	if _, err := sandbox.Find(dir); !errors.Is(err, sandbox.ErrNotRunning) || reachable(config) {
		t.Errorf("the sandbox is still there after Down: %v", err)
	}
	if _, err := os.Stat(usersFile); err != nil {
		t.Errorf("Down removed a file that is not the sandbox's: %v", err)
	}
}

func TestStrangersAreRefused(t *testing.T) {
	t.Parallel()
	config := rest.AnonymousClientConfig(testcluster.New(t).Config)
	listNodes := func() error {
		_, err := kubernetes.NewForConfigOrDie(config).CoreV1().Nodes().List(t.Context(), metav1.ListOptions{})
		return err
	}
	if err := listNodes(); !apierrors.IsForbidden(err) {
		t.Errorf("with no token: got %v, want Forbidden", err)
	}
	config.BearerToken = "wrong"
	if err := listNodes(); !apierrors.IsUnauthorized(err) {
		t.Errorf("with a wrong token: got %v, want Unauthorized", err)
	}
}

func TestFailedStartSaysWhyAndLeavesNothing(t *testing.T) {
	needsServers(t)
	t.Parallel()
	dir := t.TempDir()
	_, err := sandbox.Up(t.Context(), sandbox.Options{Dir: dir, APIServerFlags: []string{"--no-such-flag"}, Ephemeral: true})
	if err == nil || !strings.Contains(err.Error(), "unknown flag: --no-such-flag") {
		t.Errorf("got %v, want the server's complaint", err)
	}
	if _, err := os.Stat(filepath.Join(dir, "settle-cluster")); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("the state is still there: %v", err)
	}
}

func TestDownSparesAProcessThatReusedAPid(t *testing.T) {
	t.Parallel()
	bystander := exec.CommandContext(t.Context(), "sleep", "600")
	must(0, bystander.Start())
	dir := t.TempDir()
	state := filepath.Join(dir, "settle-cluster")
	must(0, os.Mkdir(state, 0o700))
	must(0, os.WriteFile(filepath.Join(state, "etcd.pid"), []byte(strconv.Itoa(bystander.Process.Pid)), 0o600))

	must(0, sandbox.Down(dir))
	must(0, bystander.Process.Signal(syscall.SIGTERM))
	if err := bystander.Wait(); err == nil || err.Error() != "signal: terminated" {
		t.Errorf("the process ended with %v, not by this test's signal", err)
	}
}

func TestEphemeralSandboxEndsWithItsOwner(t *testing.T) {
	const ownerDir = "SETTLE_TEST_OWNER_DIR"
	if dir := os.Getenv(ownerDir); dir != "" {
		must(sandbox.Up(t.Context(), sandbox.Options{Dir: dir, Ephemeral: true}))
		fmt.Println("up")
		must(io.ReadAll(os.Stdin))
		return
	}
	t.Parallel()
	c := testcluster.New(t)
	dir := filepath.Join(t.TempDir(), "state")
	owner := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	owner.Env = append(os.Environ(), ownerDir+"="+dir)
	owner.Stderr = os.Stderr
	must(owner.StdinPipe())
	stdout := bufio.NewReader(must(owner.StdoutPipe()))
	must(0, owner.Start())
	must(stdout.ReadString('\n'))
	config := must(must(sandbox.Find(dir)).Config())

	must(0, owner.Process.Kill())
	_ = owner.Wait()
	c.Eventually(func() bool {
		_, err := os.Stat(dir)
		return errors.Is(err, os.ErrNotExist) && !reachable(config)
	})
}
