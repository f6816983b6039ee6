//go:build unix

package binaries

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

func TestFolderMustHoldEveryProgram(t *testing.T) {
	dir := t.TempDir()
	t.Setenv(EnvFolder, dir)
	add := func(names ...string) {
		for _, name := range names {
			if err := os.WriteFile(filepath.Join(dir, name), nil, 0o700); err != nil {
				t.Fatal(err)
			}
		}
	}
	add("kube-apiserver", "kube-controller-manager", "kube-scheduler")
	if _, err := Get(t.Context(), io.Discard); err == nil || !strings.Contains(err.Error(), "lacks these programs: etcd, kwok;") {
		t.Errorf("got %v, want the missing programs named", err)
	}
	add("etcd", "kwok")
	if set, err := Get(t.Context(), io.Discard); err != nil || set.Kwok != filepath.Join(dir, "kwok") {
		t.Errorf("got %+v, %v", set, err)
	}
}

func TestErrorsWithNoTools(t *testing.T) {
	for _, name := range []string{"PATH", "HOME", "XDG_CACHE_HOME"} {
		t.Setenv(name, t.TempDir())
	}
	t.Setenv(EnvFolder, "")
	for version, want := range map[string]string{
		"":        "install Go",
		"v1.37":   "install Go",
		"1.29.4":  "needs micromamba",
		"../1.29": "set it to a Kubernetes version",
	} {
		t.Setenv(EnvVersion, version)
		if _, err := Get(t.Context(), io.Discard); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("version %q: got %v, want %q", version, err, want)
		}
	}
}

func TestCacheFillsOnceAndForgetsAFailure(t *testing.T) {
	c := cache{root: t.TempDir(), progress: io.Discard}
	interrupted := errors.New("interrupted")
	_, err := c.ensure(t.Context(), "entry", func(dir string) error { return errors.Join(os.Mkdir(dir, 0o700), interrupted) })
	if !errors.Is(err, interrupted) {
		t.Fatalf("got %v, want the failure", err)
	}
	var fills atomic.Int32
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() {
			if _, err := c.ensure(t.Context(), "entry", func(dir string) error {
				fills.Add(1)
				return os.Mkdir(dir, 0o700)
			}); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	if fills.Load() != 1 {
		t.Errorf("filled %d times, want once", fills.Load())
	}
}

func TestServersModuleHasTheVersionsNamedHere(t *testing.T) {
	for _, requirement := range []string{"k8s.io/kubernetes v" + sourceVersion, "sigs.k8s.io/kwok " + kwokVersion} {
		if !strings.Contains(serversMod, requirement) || !strings.Contains(serversSum, requirement+" h1:") {
			t.Errorf("servers.mod or servers.sum lacks %s", requirement)
		}
	}
}
