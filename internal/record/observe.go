package record

import (
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/settle/settle/internal/cluster"
	"github.com/settle/settle/report"
)

// Observe is [Store.Read] for someone who does not hold the lock: a run that has died shows as abandoned.
func (s *Store) Observe(ctx context.Context) (*Record, error) {
	r, err := s.Read(ctx)
	for err == nil && r.Run.Outcome == report.Running {
		var alive bool
		alive, err = s.isAlive(ctx, r.Holder)
		if alive || err != nil {
			break
		}
		// The run may have ended well since the record was read.
		before := r
		r, err = s.Read(ctx)
		if err == nil && r.SameAs(before) {
			r.Abandon()
		}
	}
	return r, err
}

func (s *Store) isAlive(ctx context.Context, holder string) (bool, error) {
	lease, current, err := s.readLease(ctx)
	switch {
	case apierrors.IsNotFound(err):
		return false, nil
	case apierrors.IsForbidden(err):
		s.session.Lacks("get", cluster.Leases.Name(), s.Namespace, "a run that died still shows as running")
		return true, nil
	case err != nil:
		return false, fmt.Errorf("reading the lock of app %s: %w", s.App, err)
	}
	return current == holder && lease.Spec.RenewTime != nil && s.age(lease) < takeOverAfter, nil
}

// IsLocked reports whether the lock exists, whether or not its holder lives.
func (s *locker) IsLocked(ctx context.Context) (bool, error) {
	lease, err := s.session.Get(ctx, s.leaseAt)
	return lease != nil, err
}

// AwaitChange returns when the record is no longer r, or when r's run may have died.
func (s *Store) AwaitChange(ctx context.Context, r *Record) error {
	waiting, cancel := context.WithTimeout(ctx, takeOverAfter/3)
	defer cancel()
	err := s.session.Until(waiting, s.Head(), func(head *unstructured.Unstructured) bool {
		return head == nil || head.GetResourceVersion() != r.stored.version
	})
	if ctx.Err() == nil && waiting.Err() != nil {
		return nil
	}
	return err
}

// Report is the record as users see it.
func (r *Record) Report(app App) report.App {
	return report.App{Name: app.Name, Namespace: app.Namespace, Members: r.Count, Run: r.Run, Sources: r.Latest().Sources()}
}

// List returns the apps of a namespace, or of all if it is empty.
func List(ctx context.Context, session *cluster.Session, namespace string) ([]report.App, error) {
	list, err := session.List(ctx, cluster.Scope{Resource: cluster.Secrets, Namespace: namespace, Fields: "type=" + headType})
	if err != nil {
		return nil, fmt.Errorf("listing apps: %w", err)
	}
	var apps []report.App
	for _, item := range list.Items {
		var secret corev1.Secret
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(item.Object, &secret); err != nil {
			return nil, fmt.Errorf("listing apps: %w", err)
		}
		app := App{Name: strings.TrimPrefix(secret.Name, headPrefix), Namespace: secret.Namespace}
		r, err := decodeHead(&secret)
		if err == nil && r.Run.Outcome == report.Running {
			r, err = NewStore(session, app).Observe(ctx)
		}
		if err != nil {
			apps = append(apps, report.App{Name: app.Name, Namespace: app.Namespace, Unreadable: err.Error()})
		} else if r.Exists() {
			apps = append(apps, r.Report(app))
		}
	}
	return apps, nil
}

// Neighbours maps namespaces to an app that has members there, and has its record beside this one.
func (s *Store) Neighbours(ctx context.Context) (map[string]string, error) {
	list, err := s.session.List(ctx, cluster.Scope{Resource: cluster.Secrets, Namespace: s.Namespace, Fields: "type=" + headType, MetadataOnly: true})
	apps := map[string]string{}
	for _, head := range list.Items {
		if head.GetName() != s.headName() {
			for namespace := range strings.SplitSeq(head.GetAnnotations()[namespacesAnnotation], ",") {
				apps[namespace] = strings.TrimPrefix(head.GetName(), headPrefix)
			}
		}
	}
	return apps, err
}

// DescribeOwner names the app with this ID, looking in the given namespaces and then in all that the user may see.
// It also returns the app, if that is found and is settle's.
func DescribeOwner(ctx context.Context, session *cluster.Session, id string, namespaces ...string) (string, App) {
	for _, namespace := range slices.Compact(append(namespaces, "")) {
		list, err := session.List(ctx, cluster.Scope{Resource: cluster.Secrets, Namespace: namespace, Labels: idLabel + "=" + id, MetadataOnly: true})
		if err != nil || len(list.Items) == 0 {
			continue
		}
		parent := list.Items[0]
		if name := parent.GetLabels()[appLabel]; name != "" {
			return fmt.Sprintf("app %q in namespace %s", name, parent.GetNamespace()), App{name, parent.GetNamespace()}
		}
		return fmt.Sprintf("the ApplySet %s/%s of %s", parent.GetNamespace(), parent.GetName(), parent.GetAnnotations()[toolingAnnotation]), App{}
	}
	return "another app (" + id + ")", App{}
}
