package binaries

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
)

const kwokVersion = "v0.8.0"

func condaEntry(version string) string { return "conda-" + version }

// fromConda installs the control plane from conda-forge, and builds kwok, which conda-forge lacks.
func fromConda(ctx context.Context, c cache, version string) (Set, error) {
	prefix, err := c.ensure(ctx, condaEntry(version), func(dir string) error {
		c.say("Installing Kubernetes %s and etcd from conda-forge (once)", version)
		return c.run(ctx, exec.CommandContext(ctx, "micromamba", "create", "--yes", "--quiet", "--prefix", dir,
			"--override-channels", "--channel", "conda-forge", "kubernetes-server="+version, "etcd"))
	})
	if err != nil {
		return Set{}, fmt.Errorf("cannot install Kubernetes %s from conda-forge (%s=%s builds it from source instead): %w",
			version, EnvVersion, sourceVersion, err)
	}
	kwok, err := c.ensure(ctx, "kwok-"+kwokVersion, func(dir string) error {
		if !onPath("go") {
			return errNoGo
		}
		c.say("Building kwok %s (once; about 2 minutes on 2 cores)", kwokVersion)
		install := goCommand(ctx, c.root, "install", "sigs.k8s.io/kwok/cmd/kwok@"+kwokVersion)
		install.Env = append(install.Env, "GOBIN="+dir)
		return c.run(ctx, install)
	})
	if err != nil {
		return Set{}, fmt.Errorf("cannot build kwok: %w", err)
	}
	set := inFolder(filepath.Join(prefix, "bin"))
	set.Kwok = inFolder(kwok).Kwok
	return set, nil
}
