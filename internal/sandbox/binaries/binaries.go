// Package binaries finds, installs or builds the programs that the sandbox runs.
package binaries

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

const (
	// EnvFolder names a folder that already holds all five programs.
	EnvFolder = "SETTLE_SANDBOX_BINARIES"
	// EnvVersion names the version of Kubernetes to run.
	EnvVersion = "SETTLE_SANDBOX_VERSION"

	defaultCondaVersion = "1.34.3"
)

// Set holds the path of each program.
type Set struct {
	Etcd, APIServer, ControllerManager, Scheduler, Kwok string
}

func inFolder(dir string) Set {
	return Set{
		Etcd:              filepath.Join(dir, "etcd"),
		APIServer:         filepath.Join(dir, "kube-apiserver"),
		ControllerManager: filepath.Join(dir, "kube-controller-manager"),
		Scheduler:         filepath.Join(dir, "kube-scheduler"),
		Kwok:              filepath.Join(dir, "kwok"),
	}
}

// Get returns the programs from the first of: the folder named by EnvFolder, conda-forge, and a
// build from Go modules. What it installs or builds is cached, and progress is told of slow work.
func Get(ctx context.Context, progress io.Writer) (Set, error) {
	if dir := os.Getenv(EnvFolder); dir != "" {
		return fromFolder(dir)
	}
	version := strings.TrimPrefix(os.Getenv(EnvVersion), "v")
	if version != "" && !regexp.MustCompile(`^1\.\d+(\.\d+)?$`).MatchString(version) {
		return Set{}, fmt.Errorf("%s is %q; set it to a Kubernetes version such as %s", EnvVersion, version, defaultCondaVersion)
	}
	c, err := userCache(progress)
	if err != nil {
		return Set{}, err
	}
	if version == sourceVersion || strings.HasPrefix(sourceVersion, version+".") {
		return fromSource(ctx, c)
	}
	condaVersion := cmp.Or(version, defaultCondaVersion)
	switch {
	case onPath("micromamba") || c.has(condaEntry(condaVersion)):
		return fromConda(ctx, c, condaVersion)
	case version != "":
		return Set{}, fmt.Errorf("%s=%s needs micromamba on PATH; without it, only %s can be built", EnvVersion, version, sourceVersion)
	default:
		return fromSource(ctx, c)
	}
}

func fromFolder(dir string) (Set, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return Set{}, err
	}
	set := inFolder(dir)
	var missing []string
	for _, path := range []string{set.Etcd, set.APIServer, set.ControllerManager, set.Scheduler, set.Kwok} {
		if !onPath(path) {
			missing = append(missing, filepath.Base(path))
		}
	}
	if len(missing) > 0 {
		return Set{}, fmt.Errorf("%s, named by %s, lacks these programs: %s; add them or unset the variable",
			dir, EnvFolder, strings.Join(missing, ", "))
	}
	return set, nil
}

func onPath(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}
