//go:build !race

package render

import (
	"strings"
	"syscall"
	"testing"
)

// gulping asks for 1 GB in one call, which no template's guard can interrupt.
const gulping = `{{ $_ := splitn "" 200000000 (repeat 60000000 "x") }}`

func TestOneAllocationCannotPassTheLimit(t *testing.T) {
	t.Parallel()
	pool := NewPool(Limits{Memory: 200 << 20})
	defer pool.stop()
	mustRender(t, pool, "a")
	worker := pool.workers()[0]
	_, err := pool.Source(chartOf(gulping)).Render(t.Context(), in("a", facts{}))
	if err == nil || !strings.Contains(err.Error(), "more memory than the limit of 200 MiB") {
		t.Fatalf("got %v", err)
	}
	if !worker.stderr.outOfMemory.Load() {
		t.Errorf("the kernel did not refuse it, and the worker held %d MiB", worker.command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss>>10)
	}
}

func TestJobsWithinTheLimitAreNotStopped(t *testing.T) {
	t.Parallel()
	pool, _ := startPool(t, Limits{})
	for _, template := range []string{
		`{{ $all := list }}{{ range until 180 }}{{ $all = append $all (repeat 1000000 "x") }}{{ end }}`,
		`{{ $all := list }}{{ range until 3 }}{{ $all = append $all (repeat 50000000 "x") }}{{ end }}`,
		`{{ range until 20 }}{{ $_ := repeat 60000000 "x" }}{{ end }}`,
	} {
		if _, err := pool.Source(chartOf(template)).Render(t.Context(), in("a", facts{})); err != nil {
			t.Errorf("%s: %v", template, err)
		}
	}
}
