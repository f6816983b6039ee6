package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// awaitWorkloads starts watching, and returns a function that says when the last of the workloads became ready.
// They are all of one kind: Deployments, DaemonSets or Apps.
func (c *testbed) awaitWorkloads(ctx context.Context, namespace string, objects []object) (func() (time.Time, error), error) {
	waiting, path := map[string]bool{}, ""
	for _, o := range objects {
		if slices.Contains([]string{"deployments", "daemonsets", "apps"}, o.plural) {
			waiting[cmp.Or(o.namespace, namespace)+"/"+o.name] = true
			path = o.root + "/" + o.plural
		}
	}
	if path == "" {
		return func() (time.Time, error) { return time.Time{}, nil }, nil
	}
	open := func() (io.ReadCloser, error) {
		return c.client.AppsV1().RESTClient().Get().AbsPath(path).Param("watch", "true").Param("resourceVersion", "0").
			SetHeader("Accept", "application/json").Stream(ctx)
	}
	events, err := open()
	if err != nil {
		return nil, err
	}
	var watcher errgroup.Group
	var readyAt time.Time
	watcher.Go(func() (err error) {
		for {
			if err := tickOff(events, waiting); err != nil || len(waiting) == 0 {
				readyAt = time.Now()
				return err
			}
			// A busy server closes a watch that falls behind.
			if events, err = open(); err != nil {
				return err
			}
		}
	})
	return func() (time.Time, error) {
		err := watcher.Wait()
		return readyAt, err
	}, nil
}

// tickOff removes workloads from waiting as they become ready, until none is left or the stream ends.
func tickOff(events io.ReadCloser, waiting map[string]bool) error {
	defer func() { _ = events.Close() }()
	for decoder := json.NewDecoder(events); len(waiting) > 0; {
		var event struct{ Object watched }
		if decoder.Decode(&event) != nil {
			break
		}
		name := event.Object.Metadata.Namespace + "/" + event.Object.Metadata.Name
		if stalled := meta.FindStatusCondition(event.Object.Status.Conditions, "Stalled"); stalled != nil {
			return fmt.Errorf("%s has failed: %s", name, stalled.Message)
		}
		if event.Object.isReady() {
			delete(waiting, name)
		}
	}
	return nil
}

// watched has the fields that say when any of the kinds is ready.
type watched struct {
	Metadata struct{ Namespace, Name string }
	Spec     struct{ Replicas *int }
	Status   struct {
		ObservedGeneration, AvailableReplicas   int
		NumberAvailable, DesiredNumberScheduled int
		Conditions                              []metav1.Condition
	}
}

func (w watched) isReady() bool {
	s := w.Status
	switch {
	case w.Spec.Replicas == nil:
		return meta.IsStatusConditionTrue(s.Conditions, "Ready") || s.NumberAvailable > 0 && s.NumberAvailable == s.DesiredNumberScheduled
	case *w.Spec.Replicas == 0:
		return s.ObservedGeneration > 0
	}
	return s.AvailableReplicas > 0
}
