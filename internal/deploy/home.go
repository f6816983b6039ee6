package deploy

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/internal/cluster"
	"github.com/settle/settle/internal/engine"
	"github.com/settle/settle/internal/graph"
	"github.com/settle/settle/internal/policy"
	"github.com/settle/settle/internal/record"
	"github.com/settle/settle/internal/survey"
	"github.com/settle/settle/internal/write"
	"github.com/settle/settle/report"
)

// The app's own Namespace holds its lock and its record, so a run can neither begin before it exists nor while it is going.

// ownNamespaceNode returns nil if the input does not have it.
func (ch *change) ownNamespaceNode() *graph.Node {
	for _, node := range ch.graph.Nodes {
		if node.Ref == namespaceRef(ch.App.Namespace) && node.Action == graph.Apply {
			return node
		}
	}
	return nil
}

// createOwnNamespace makes room for the lock and the record.
func (ch *change) createOwnNamespace(ctx context.Context) error {
	node := ch.ownNamespaceNode()
	if node == nil && !ch.CreateNamespace {
		return refuse(ch.checkNamespaces([]string{ch.App.Namespace}))
	}
	if node == nil {
		return ch.createNamespace(ctx)
	}
	ch.announce()
	outcome, err := ch.writer.Apply(ctx, ch.job(node))
	if err != nil {
		return node.Item.Errorf("%v", err)
	}
	ch.survey.Set(node.Ref, outcome.Object)
	ch.done[node], ch.changed = report.Created, true
	return nil
}

// createNamespace serves --create-namespace.
func (ch *change) createNamespace(ctx context.Context) error {
	name := ch.App.Namespace
	if !ch.CreateNamespace || ch.store == nil && ch.wanted[namespaceRef(name)] {
		return nil
	}
	at := cluster.Namespaces.At("", name)
	if found, err := ch.session.Get(ctx, at); found != nil || apierrors.IsForbidden(err) {
		return nil
	}
	body, err := json.Marshal(corev1.Namespace{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: at.Kind}, ObjectMeta: metav1.ObjectMeta{Name: name}})
	if err != nil {
		return err
	}
	if _, err := ch.session.Do(ctx, at.Create(body)); err != nil && !apierrors.IsAlreadyExists(err) {
		return fmt.Errorf("creating namespace %s: %w", name, err)
	}
	ch.changed = true
	return nil
}

// outlastOwnNamespace waits until a Namespace that is being deleted is gone, if the run can make it anew.
func (ch *change) outlastOwnNamespace(ctx context.Context) error {
	name := ch.App.Namespace
	if ch.ownNamespaceNode() == nil && !ch.CreateNamespace {
		return refusef("namespace %s is being deleted: create it again once it is gone, or pass --create-namespace to have that done", name)
	}
	ch.journal.Warnf(namespaceRef(name), "it is being deleted, so the run waits to make it anew")
	var blockers string
	err := ch.session.Until(ctx, cluster.Namespaces.At("", name), func(live *unstructured.Unstructured) bool {
		if live == nil || live.GetDeletionTimestamp() == nil {
			return true
		}
		blockers = write.Blockers(live)
		return false
	})
	if err != nil {
		return fmt.Errorf("%w: namespace %s is still being deleted%s", err, name, blockers)
	}
	return nil
}

// isTakingOwnNamespace reports whether an earlier delete has sent the app's Namespace on its way, and the record with it.
func (c *call) isTakingOwnNamespace(ctx context.Context) bool {
	live, _ := c.session.Get(ctx, cluster.Namespaces.At("", c.App.Namespace)) // whoever may not read it did not delete it
	return live != nil && live.GetDeletionTimestamp() != nil && live.GetLabels()[record.MemberLabel] == c.App.ID()
}

// awaitOwnNamespace ends a delete once the app's Namespace is gone.
func (c *call) awaitOwnNamespace(ctx context.Context) error {
	if c.NoWait {
		return nil
	}
	k, err := c.discover(ctx)()
	if err != nil {
		return err
	}
	w := c.newWatchlist(k, survey.New(c.session, ""))
	w.add(namespaceRef(c.App.Namespace), cluster.Namespaces, policy.Item{})
	return c.absorb(w.run(ctx, engine.UntilGone, nil))
}

// deleteWithOwnNamespace serves a delete that finds the app's Namespace going. No run can take the lock there, and
// the record is about to be lost, so this is the last chance for what the app has elsewhere.
func (ch *change) deleteWithOwnNamespace(ctx context.Context) error {
	if slices.ContainsFunc(ch.removal.doomed, func(item policy.Item) bool {
		return item.GetNamespace() != ch.App.Namespace && !ch.isOwnNamespace(item)
	}) {
		if slices.ContainsFunc(ch.graph.Nodes, writes) {
			return refusef("namespace %s is being deleted, so the app's hooks cannot run: pass --no-hooks while its record is still there", ch.App.Namespace)
		}
		ch.announce()
		ch.changed = true
		if err := ch.absorb(ch.execute(ctx, ch.graph, nil)); err != nil {
			return err
		}
	}
	return ch.awaitOwnNamespace(ctx)
}
