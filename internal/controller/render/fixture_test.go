package render

import (
	"context"
	"os"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"

	"github.com/settle/settle/source"
)

// TestMain lets the test program be its own worker, as the controller is.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == WorkerCommand {
		if Serve(os.Stdin, os.Stdout) != nil {
			os.Exit(1)
		}
		return
	}
	m.Run()
}

// startPool runs a pool until the test ends, or until stop is called.
func startPool(t *testing.T, limits Limits) (pool *Pool, stop func()) {
	t.Helper()
	pool = NewPool(limits)
	ctx, cancel := context.WithCancel(t.Context())
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		if err := pool.Start(ctx); err != nil {
			t.Error(err)
		}
	}()
	stop = func() {
		cancel()
		<-stopped
	}
	t.Cleanup(stop)
	return pool, stop
}

func (p *Pool) workers() (all []*process) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for worker := range p.all {
		all = append(all, worker)
	}
	return all
}

func await(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func jobOf(namesAndTexts ...string) Job {
	job := Job{Name: "shop", Files: map[string][]byte{}}
	for i := 0; i < len(namesAndTexts); i += 2 {
		job.Files[namesAndTexts[i]] = []byte(namesAndTexts[i+1])
	}
	return job
}

const chartYAML = "{apiVersion: v2, name: shop, version: 1.2.3}"

// chartOf has one ConfigMap, whose value is what the template renders to.
func chartOf(template string) Job {
	return jobOf("Chart.yaml", chartYAML, "templates/map.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: shop}\ndata: {value: '"+template+"'}\n")
}

const (
	// hanging tells the cluster that it has begun, and then would take hours, with little memory.
	hanging = `{{ $_ := lookup "v1" "ConfigMap" "" "begun" }}{{ range until 1000000 }}{{ $_ := bcrypt "x" }}{{ end }}`
	// hoarding piles up strings, each within the limits of a template.
	hoarding = `{{ $all := list }}{{ range until 400 }}{{ $all = append $all (repeat 1000000 "x") }}{{ end }}`
)

// facts is a cluster that answers from what it is given.
type facts struct {
	past source.Past
	get  func(ctx context.Context, name string) (*unstructured.Unstructured, error)
}

var configMap = schema.GroupVersionKind{Version: "v1", Kind: "ConfigMap"}

func (f facts) Past(context.Context) (source.Past, error) { return f.past, nil }
func (facts) Version(context.Context) (string, error)     { return "v1.34.3", nil }
func (facts) Config() *rest.Config                        { return nil }

func (facts) Kinds(context.Context) ([]schema.GroupVersionKind, error) {
	return []schema.GroupVersionKind{configMap}, nil
}

func (f facts) Get(ctx context.Context, _ schema.GroupVersionKind, _, name string) (*unstructured.Unstructured, error) {
	if f.get == nil {
		return nil, nil
	}
	return f.get(ctx, name)
}

func (f facts) List(ctx context.Context, kind schema.GroupVersionKind, namespace string) ([]*unstructured.Unstructured, error) {
	object, err := f.Get(ctx, kind, namespace, "listed")
	return []*unstructured.Unstructured{object, object}, err
}

func in(namespace string, cluster facts) source.Target {
	return source.Target{App: "shop", Namespace: namespace, Cluster: cluster}
}

// hang starts a job that hangs. It returns a channel that is closed when the job has begun, and one for its error.
func hang(ctx context.Context, pool *Pool, namespace string) (begun <-chan struct{}, failed <-chan error) {
	began, tell := context.WithCancel(context.Background())
	errs := make(chan error, 1)
	go func() {
		defer tell()
		cluster := facts{get: func(context.Context, string) (*unstructured.Unstructured, error) {
			tell()
			return nil, nil
		}}
		_, err := pool.Source(chartOf(hanging)).Render(ctx, in(namespace, cluster))
		errs <- err
	}()
	return began.Done(), errs
}

func mustRender(t *testing.T, pool *Pool, namespace string) {
	t.Helper()
	input, err := pool.Source(chartOf("{{ .Release.Namespace }}")).Render(t.Context(), in(namespace, facts{}))
	if err != nil {
		t.Fatal(err)
	}
	if value, _, _ := unstructured.NestedString(input.Objects[0].Object, "data", "value"); value != namespace {
		t.Fatalf("the job of %s got the result %q", namespace, value)
	}
}
