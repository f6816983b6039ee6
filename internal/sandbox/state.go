package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// EnvDir names the default state folder.
const EnvDir = "SETTLE_SANDBOX_DIR"

const (
	kubeconfigFile = "kubeconfig"
	// readyFile is written last, so that a start that was cut short is not taken for a cluster.
	readyFile = "ready"
)

// The sandbox's processes. Each has a log and a pid file of its name.
const (
	etcd              = "etcd"
	apiServer         = "kube-apiserver"
	controllerManager = "kube-controller-manager"
	scheduler         = "kube-scheduler"
	kwok              = "kwok"
	nodeServer        = "kubelet"
	watchdog          = "watchdog"
)

var servers = []string{nodeServer, kwok, scheduler, controllerManager, apiServer, etcd}

// state is the folder of one cluster's files. It lies inside the state folder that the user
// names, so that removing it can never remove the user's own files.
type state string

func stateIn(dir string) (state, error) {
	if dir = cmp.Or(dir, os.Getenv(EnvDir)); dir == "" {
		cache, err := os.UserCacheDir()
		if err != nil {
			return "", fmt.Errorf("no folder for the sandbox; set %s: %w", EnvDir, err)
		}
		dir = filepath.Join(cache, "settle", "sandbox")
	}
	dir, err := filepath.Abs(dir)
	return state(filepath.Join(dir, "settle-cluster")), err
}

func (s state) path(name string) string { return filepath.Join(string(s), name) }

func (s state) write(name string, data []byte) error { return os.WriteFile(s.path(name), data, 0o600) }

// lock keeps other processes from starting or stopping this cluster.
func (s state) lock(ctx context.Context) (unlock func(), err error) {
	if err := os.MkdirAll(filepath.Dir(string(s)), 0o700); err != nil {
		return nil, fmt.Errorf("cannot create the sandbox's folder; set %s to another: %w", EnvDir, err)
	}
	lock := flock.New(string(s) + ".lock")
	if _, err := lock.TryLockContext(ctx, 50*time.Millisecond); err != nil {
		return nil, fmt.Errorf("cannot lock the sandbox: %w", err)
	}
	return func() { _ = lock.Close() }, nil
}

func (s state) running() bool {
	if _, err := os.Stat(s.path(readyFile)); err != nil {
		return false
	}
	for _, name := range servers {
		if !s.alive(name) {
			return false
		}
	}
	return true
}

// destroy stops whatever is left of the cluster and removes its files.
func (s state) destroy() error {
	var err error
	for _, name := range servers {
		err = errors.Join(err, s.stop(name))
	}
	if err = errors.Join(err, s.stop(watchdog)); err != nil {
		return err
	}
	return os.RemoveAll(string(s))
}
