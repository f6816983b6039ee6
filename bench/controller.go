package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/settle/settle/internal/sandbox"
)

// restBeforeIdling lets the last runs free their locks, and the sandbox's own controllers finish with the apps' objects.
const restBeforeIdling = 10 * time.Second

// fleetTimeout ends a wait for Apps that the controller keeps trying again.
const fleetTimeout = 30 * time.Minute

// fleetResult is what the controller took to deploy a fleet, and then to keep it.
type fleetResult struct {
	took       time.Duration
	busy, idle requestCount
	memory     memoryPeaks
}

// controller deploys each fleet at a tenth of its size and in full, to show what grows with the number of apps.
func (b *bench) controller(ctx context.Context) error {
	binary, err := b.build(ctx, b.controllerBinary, "settle-controller")
	if err != nil {
		return err
	}
	fmt.Printf("\n%-28s %5s %8s %8s %8s %6s %10s %9s %14s %12s\n",
		"", "apps", "floor", "Ready", "x floor", "MB", "MB, alone", "requests", "idle requests", "idle writes")
	for _, f := range []fleet{
		{title: "manifests", namespaces: 1},
		{title: "a chart", namespaces: 1, isChart: true},
		{title: fmt.Sprintf("manifests in %d namespaces", b.namespaces), namespaces: b.namespaces},
	} {
		for _, f.apps = range []int{max(b.apps/10, 1), b.apps} {
			floor, err := b.floorOf(ctx, f)
			if err != nil {
				return fmt.Errorf("the floor for %s: %w", f.title, err)
			}
			r, err := b.deployFleet(ctx, binary, f)
			if err != nil {
				return fmt.Errorf("%s: %w", f.title, err)
			}
			fmt.Printf("%-28s %5d %7.2fs %7.2fs %8.2f %6d %10d %9d %14d %12d\n", f.title, f.apps, floor.Seconds(), r.took.Seconds(),
				r.took.Seconds()/floor.Seconds(), r.memory.withWorkers, r.memory.alone, r.busy.all, r.idle.all, r.idle.writes)
		}
	}
	return nil
}

// floorOf has a cluster of its own, so that the floor and the controller both meet an empty one.
func (b *bench) floorOf(ctx context.Context, f fleet) (took time.Duration, err error) {
	err = b.onTestbed(ctx, sandbox.Options{}, false, func(c *testbed) error {
		namespaces, err := c.newNamespaces(ctx, f.namespaces)
		if err != nil {
			return err
		}
		took, err = c.floor(ctx, "", f.objects(namespaces))
		return err
	})
	return took, err
}

// deployFleet times from the creation of the first App, when the controller is running and the sources exist.
func (b *bench) deployFleet(ctx context.Context, binary string, f fleet) (r fleetResult, err error) {
	folder, err := os.MkdirTemp(b.folder, "fleet")
	if err != nil {
		return r, err
	}
	audit := auditLog{folder: folder}
	flags, err := audit.start(controllerUser)
	if err != nil {
		return r, err
	}
	err = b.onTestbed(ctx, sandbox.Options{APIServerFlags: flags}, false, func(c *testbed) error {
		ctx, cancel := context.WithTimeout(ctx, fleetTimeout)
		defer cancel()
		namespaces, err := c.newNamespaces(ctx, f.namespaces)
		if err != nil {
			return err
		}
		prerequisites, apps, err := f.asApps(namespaces, filepath.Join(folder, "source"))
		if err != nil {
			return err
		}
		if err := applyAll(ctx, c.config, "", prerequisites); err != nil {
			return err
		}
		process, err := b.startController(ctx, c, binary)
		if err != nil {
			return err
		}
		defer func() { r.memory = process.stop() }()
		// To create the Apps and wait until they are ready is just what the floor does with workloads.
		if r.took, err = c.floor(ctx, "", apps); err != nil {
			return fmt.Errorf("%w\n%s", err, process.logTail())
		}
		time.Sleep(restBeforeIdling)
		if r.busy, err = audit.count(); err != nil {
			return err
		}
		time.Sleep(b.idle)
		r.idle, err = audit.count()
		return err
	})
	return r, err
}
