// Command controller shows settle-controller at work on the sandbox, with one App that settles and one that cannot.
// Run it at the top of a clone:
//
//	go run ./examples/controller
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/go-logr/logr"
	"github.com/spf13/pflag"
	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/settle/settle"
	"github.com/settle/settle/internal/controller"
	"github.com/settle/settle/internal/controller/api/v1alpha1"
	"github.com/settle/settle/internal/controller/render"
	"github.com/settle/settle/internal/controller/runs"
	"github.com/settle/settle/internal/sandbox"
	"github.com/settle/settle/manifest"
	"github.com/settle/settle/source/helm"
)

const (
	namespace = "controller-example"
	// shard keeps this controller and any other in the sandbox away from each other's Apps.
	shard    = "example"
	appsFile = "examples/controller/apps.yaml"
)

func main() {
	// The controller starts copies of its program to render sources in.
	if len(os.Args) > 1 && os.Args[1] == render.WorkerCommand {
		os.Exit(controller.Main(os.Args[1:]))
	}
	log.SetLogger(logr.Discard())
	klog.SetLogger(logr.Discard())
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context) error {
	objects, err := manifest.Read(appsFile)
	if err != nil {
		return fmt.Errorf("%w; run this at the top of a clone", err)
	}
	box, err := sandbox.Up(ctx, sandbox.Options{Progress: os.Stdout})
	if err != nil {
		return err
	}
	fmt.Println(sandbox.Notice)
	config, err := box.Config()
	if err != nil {
		return err
	}
	// Asking for a run has the controller try again what an earlier go at this example left.
	request := time.Now().UTC().Format(time.RFC3339Nano)
	apps, err := install(ctx, config, objects, request)
	if err != nil {
		return err
	}

	ctx, stop := context.WithTimeoutCause(ctx, 5*time.Minute, errors.New("the Apps' runs did not end within 5 minutes"))
	defer stop()
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		var options controller.Options
		options.AddFlags(&pflag.FlagSet{}) // It sets the defaults.
		options.Shard = shard
		return controller.Run(ctx, config, options)
	})
	group.Go(func() error {
		defer stop()
		return follow(ctx, config, apps, request)
	})
	if err := group.Wait(); err != nil {
		return err
	}
	fmt.Printf(`
The controller has stopped, and its apps are still there:
  go run ./cmd/settle status --sandbox -n %s -a checkout
  go run ./cmd/settle sandbox down
`, namespace)
	return nil
}

// install deploys the chart with no pods, as the sandbox would only simulate them, and then the objects. It returns the Apps' names.
func install(ctx context.Context, config *rest.Config, objects []manifest.Object, request string) (apps []string, _ error) {
	client, err := settle.New(config, settle.WithNamespace(namespace))
	if err != nil {
		return nil, err
	}
	fmt.Printf("Installing deploy/chart and %s in namespace %s. The controller runs in this process.\n\n", appsFile, namespace)
	chart := helm.New("deploy/chart", helm.Options{Set: []string{"replicas=0", "shard=" + shard}})
	if _, err := client.ApplyFrom(ctx, chart, settle.ApplyOptions{App: controller.Name, CreateNamespace: true}); err != nil {
		return nil, err
	}
	for _, object := range objects {
		if object.GetKind() == "App" {
			object.SetLabels(map[string]string{runs.ShardLabel: shard})
			object.SetAnnotations(map[string]string{v1alpha1.RequestAnnotation: request})
			apps = append(apps, object.GetName())
		}
	}
	_, err = client.Apply(ctx, objects, settle.ApplyOptions{NoWait: true})
	return apps, err
}
