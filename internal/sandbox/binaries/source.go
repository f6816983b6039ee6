package binaries

import (
	"context"
	_ "embed" // for the servers' module
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// sourceVersion is the version of k8s.io/kubernetes that servers.mod requires.
const sourceVersion = "1.37.2"

// The servers build in a module of their own, because k8s.io/kubernetes needs replace lines
// and "go install" refuses a module that has any.
var (
	//go:embed servers.mod
	serversMod string
	//go:embed servers.sum
	serversSum string
)

var errNoGo = errors.New("there is no go command on PATH; install Go, or set " + EnvFolder +
	" to a folder with etcd, kube-apiserver, kube-controller-manager, kube-scheduler and kwok")

func fromSource(ctx context.Context, c cache) (Set, error) {
	dir, err := c.ensure(ctx, "source-"+sourceVersion, func(dir string) error { return build(ctx, c, dir) })
	if err != nil {
		return Set{}, fmt.Errorf("cannot build Kubernetes %s: %w", sourceVersion, err)
	}
	return inFolder(dir), nil
}

func build(ctx context.Context, c cache, dir string) error {
	if !onPath("go") {
		return errNoGo
	}
	if err := errors.Join(
		os.MkdirAll(dir, 0o700),
		os.WriteFile(filepath.Join(dir, "go.mod"), []byte(serversMod), 0o600),
		os.WriteFile(filepath.Join(dir, "go.sum"), []byte(serversSum), 0o600),
	); err != nil {
		return err
	}
	c.say("Building Kubernetes %s from Go modules (once; 10 to 20 minutes on 2 cores)", sourceVersion)
	set := inFolder(dir)
	programs := []struct{ path, pkg string }{
		{set.Etcd, "go.etcd.io/etcd/server/v3"},
		{set.APIServer, "k8s.io/kubernetes/cmd/kube-apiserver"},
		{set.ControllerManager, "k8s.io/kubernetes/cmd/kube-controller-manager"},
		{set.Scheduler, "k8s.io/kubernetes/cmd/kube-scheduler"},
		{set.Kwok, "sigs.k8s.io/kwok/cmd/kwok"},
	}
	for i, p := range programs {
		c.say("  [%d/%d] %s", i+1, len(programs), filepath.Base(p.path))
		if err := c.run(ctx, goCommand(ctx, dir, "build", "-buildvcs=false", "-ldflags", linkFlags(), "-o", p.path, p.pkg)); err != nil {
			return err
		}
	}
	return nil
}

// linkFlags stamps the version. Without it the server calls itself v0.0.0, and charts refuse it.
func linkFlags() string {
	numbers := strings.Split(sourceVersion, ".")
	flags := "-s -w"
	for _, pkg := range []string{"k8s.io/component-base/version", "k8s.io/client-go/pkg/version"} {
		flags += fmt.Sprintf(" -X %[1]s.gitVersion=v%[2]s -X %[1]s.gitMajor=%[3]s -X %[1]s.gitMinor=%[4]s",
			pkg, sourceVersion, numbers[0], numbers[1])
	}
	return flags
}

// goCommand builds for this machine, whatever workspace or target the caller's environment names.
func goCommand(ctx context.Context, dir string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), "GOWORK=off", "GOFLAGS=-mod=readonly", "GOOS=", "GOARCH=")
	return cmd
}
