package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle/settle/internal/controller/api/v1alpha1"
)

// follow prints each change of an App's Ready condition, until the requested run of every one of them has ended.
func follow(ctx context.Context, config *rest.Config, waiting []string, request string) error {
	scheme := runtime.NewScheme()
	if err := v1alpha1.AddToScheme(scheme); err != nil {
		return err
	}
	reader, err := client.NewWithWatch(config, client.Options{Scheme: scheme})
	if err != nil {
		return err
	}
	changes, err := reader.Watch(ctx, &v1alpha1.AppList{}, client.InNamespace(namespace))
	if err != nil {
		return err
	}
	defer changes.Stop()

	fmt.Printf("%5s  %-9s %-8s %s\n", "TIME", "APP", "READY", "STATUS")
	began := time.Now()
	printed := map[string]string{}
	for change := range changes.ResultChan() {
		app, isApp := change.Object.(*v1alpha1.App)
		if !isApp || app.Status.LastHandledRequest != request {
			continue
		}
		ready := meta.FindStatusCondition(app.Status.Conditions, v1alpha1.Ready)
		if ready == nil {
			continue
		}
		line := fmt.Sprintf("%-9s %-8s %s", app.Name, ready.Status, ready.Message)
		if printed[app.Name] != line {
			printed[app.Name] = line
			fmt.Printf("%4.1fs  %s\n", time.Since(began).Seconds(), line)
		}
		if ready.Status == metav1.ConditionTrue || meta.IsStatusConditionTrue(app.Status.Conditions, v1alpha1.Stalled) {
			waiting = slices.DeleteFunc(waiting, func(name string) bool { return name == app.Name })
		}
		if len(waiting) == 0 {
			return nil
		}
	}
	return cmp.Or(context.Cause(ctx), errors.New("the sandbox stopped answering"))
}
