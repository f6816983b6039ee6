package render

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/source"
)

func TestJobThatPassesALimitFailsAlone(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		limits         Limits
		template, want string
	}{
		"time":    {Limits{Time: 3 * time.Second}, hanging, "shop: rendering took longer than the limit of 3s"},
		"memory":  {Limits{Memory: 64 << 20}, hoarding, "shop: rendering needs more memory than the limit of 64 MiB"},
		"output":  {Limits{Memory: 2 << 30, Time: time.Hour}, `{{ repeat 6000000 "<" }}`, "shop: it renders to more than the limit of 32 MiB"},
		"lookups": {Limits{Time: time.Hour}, `{{ range until 9999 }}{{ lookup "v1" "Secret" "a" "b" }}{{ end }}`, "more often than the limit of 5000"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			pool, _ := startPool(t, c.limits)
			_, err := pool.Source(chartOf(c.template)).Render(t.Context(), in("a", facts{}))
			if err == nil || !strings.Contains(err.Error(), c.want) || errors.Is(err, source.ErrUnavailable) {
				t.Fatalf("got %v", err)
			}
			mustRender(t, pool, "a")
		})
	}
}

func TestWaitingForTheClusterIsNotCounted(t *testing.T) {
	t.Parallel()
	const limit = 3 * time.Second
	pool, _ := startPool(t, Limits{Time: limit})
	slow := facts{get: func(ctx context.Context, _ string) (*unstructured.Unstructured, error) {
		select {
		case <-ctx.Done():
		case <-time.After(limit + time.Second):
		}
		return nil, ctx.Err()
	}}
	if _, err := pool.Source(chartOf(`{{ lookup "v1" "Secret" "a" "b" }}`)).Render(t.Context(), in("a", slow)); err != nil {
		t.Fatal(err)
	}
}

func TestHungJobsHoldUpNoOthers(t *testing.T) {
	t.Parallel()
	pool, _ := startPool(t, Limits{Time: time.Hour})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var failures []<-chan error
	for _, namespace := range []string{"a", "a", "b", "c", "d"} {
		begun, failed := hang(ctx, pool, namespace)
		failures = append(failures, failed)
		<-begun
	}
	mustRender(t, pool, "a")
	mustRender(t, pool, "e")
	if count := len(pool.workers()); count > quickPlaces+slowPlaces {
		t.Errorf("%d workers are running", count)
	}

	cancel()
	for _, failed := range failures {
		if err := <-failed; !errors.Is(err, context.Canceled) {
			t.Errorf("a hung job ended with %v", err)
		}
	}
	await(t, "one worker is left", func() bool { return len(pool.workers()) == 1 })
}

func TestJobThatMadeWayIsRenderedLater(t *testing.T) {
	t.Parallel()
	pool, _ := startPool(t, Limits{Time: time.Hour})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	begun, _ := hang(ctx, pool, "a")
	<-begun

	attempts := make(chan struct{}, 2)
	slowOnce := facts{get: func(attempt context.Context, _ string) (*unstructured.Unstructured, error) {
		attempts <- struct{}{}
		if ctx.Err() == nil {
			<-attempt.Done()
		}
		return nil, attempt.Err()
	}}
	done := make(chan error)
	go func() {
		_, err := pool.Source(chartOf(`{{ lookup "v1" "Secret" "a" "b" }}`)).Render(t.Context(), in("a", slowOnce))
		done <- err
	}()
	<-attempts
	mustRender(t, pool, "a")
	cancel()
	if err := <-done; err != nil || len(attempts) != 1 {
		t.Errorf("got %v after %d more attempts", err, len(attempts))
	}
}

func TestWorkerThatIsKilledIsReplacedOnce(t *testing.T) {
	t.Parallel()
	pool, _ := startPool(t, Limits{})
	kill := func() {
		for _, worker := range pool.workers() {
			_ = worker.command.Process.Kill()
		}
	}
	mustRender(t, pool, "a")
	kill()
	mustRender(t, pool, "a")

	deadly := facts{get: func(context.Context, string) (*unstructured.Unstructured, error) {
		kill()
		return nil, nil
	}}
	_, err := pool.Source(chartOf(hanging)).Render(t.Context(), in("a", deadly))
	if !errors.Is(err, errCrashed) || errors.Is(err, source.ErrUnavailable) {
		t.Errorf("got %v", err)
	}
}

func TestStoppingEndsWorkersAndBlamesNoInput(t *testing.T) {
	t.Parallel()
	pool, stop := startPool(t, Limits{Time: time.Hour})
	begun, failed := hang(t.Context(), pool, "a")
	<-begun
	workers := pool.workers()
	stop()
	if err := <-failed; !errors.Is(err, source.ErrUnavailable) {
		t.Errorf("got %v", err)
	}
	for _, worker := range workers {
		if worker.command.ProcessState == nil {
			t.Error("a worker is still running")
		}
	}
}

func TestWorkerHasNoEnvironmentAndEndsWithItsParent(t *testing.T) {
	t.Parallel()
	worker, err := startProcess(DefaultMemory)
	if err != nil {
		t.Fatal(err)
	}
	defer worker.stop()
	if err := errors.Join(worker.awaitReady(), worker.order(order{Job: chartOf(hanging)})); err != nil {
		t.Fatal(err)
	}
	if runtime.GOOS == "linux" {
		environment, err := os.ReadFile(fmt.Sprintf("/proc/%d/environ", worker.command.Process.Pid))
		if string(environment) != "GOMAXPROCS=2\x00MALLOC_ARENA_MAX=1\x00" {
			t.Errorf("the environment has %d bytes (%v)", len(environment), err)
		}
	}
	// The system does this when the parent dies.
	_ = worker.pipe.out.(io.Closer).Close()
	if _, err := worker.pipe.read(); !errors.Is(err, io.EOF) {
		t.Errorf("got %v", err)
	}
}
