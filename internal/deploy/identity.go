package deploy

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/settle/settle/internal/change"
	"github.com/settle/settle/internal/cluster"
	"github.com/settle/settle/internal/record"
	"github.com/settle/settle/internal/text"
	"github.com/settle/settle/internal/worker"
)

// ClusterID returns the UID of the Namespace kube-system.
func ClusterID(ctx context.Context, o Options) (string, error) {
	var id string
	_, err := perform(ctx, o, func(ctx context.Context, c *call) error {
		var system metav1.PartialObjectMetadata
		if err := c.session.Into(ctx, cluster.Namespaces.At("", metav1.NamespaceSystem).Read(), &system); err != nil {
			return fmt.Errorf("finding out which cluster this is: %w", err)
		}
		id = string(system.UID)
		return nil
	})
	return id, err
}

// identifyCluster reads what tells this cluster from others. Many who deploy may read nothing outside their namespace.
func (c *call) identifyCluster(ctx context.Context) (change.Identity, error) {
	config := c.session.Config()
	identity := change.Identity{Server: text.RedactURLs(config.Host)}
	if err := rest.LoadTLSFiles(config); err == nil && len(config.CAData) > 0 {
		identity.Authority = record.Digest(config.CAData)
	}
	places := []cluster.Address{
		cluster.Namespaces.At("", metav1.NamespaceSystem),
		cluster.Namespaces.At("", c.App.Namespace),
		cluster.ServiceAccounts.At(c.App.Namespace, "default"),
	}
	if c.store != nil {
		places = append(places, c.App.Head())
	}
	places = slices.Compact(places)
	landmarks := make([]change.Landmark, len(places))
	err := worker.Each(ctx, cluster.MaxInFlight, places, func(ctx context.Context, at cluster.Address) error {
		read := at.Read()
		read.Accept = cluster.MetadataOnly
		found, err := c.session.Find(ctx, read)
		if err != nil && !apierrors.IsForbidden(err) {
			return fmt.Errorf("finding out which cluster this is: %w", err)
		}
		if found != nil {
			landmarks[slices.Index(places, at)] = change.Landmark{Ref: at.Ref(), UID: found.GetUID()}
		}
		return nil
	})
	identity.Landmarks = slices.DeleteFunc(landmarks, func(l change.Landmark) bool { return l.UID == "" })
	return identity, err
}
