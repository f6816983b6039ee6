// Package tenant reaches the cluster as a tenant's ServiceAccount, by impersonation. The controller's own account can read none of a tenant's objects.
package tenant

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"k8s.io/utils/lru"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/cluster"

	"github.com/settle/settle"
	"github.com/settle/settle/standard"
	"github.com/settle/settle/status"
)

// keptClients bounds the memory of idle accounts, as each client keeps its own discovery.
const keptClients = 32

// Account is a ServiceAccount.
type Account struct{ Namespace, Name string }

func (a Account) String() string { return a.Namespace + "/" + a.Name }

// Metadata returns the form in which the manager's cache holds ServiceAccounts, for a builder's Watches.
func Metadata() *metav1.PartialObjectMetadata {
	object := &metav1.PartialObjectMetadata{}
	object.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("ServiceAccount"))
	return object
}

// Accounts makes clients that act as ServiceAccounts. It is safe for concurrent use.
type Accounts struct {
	config  *rest.Config
	cache   client.Reader
	scheme  *runtime.Scheme
	mapper  meta.RESTMapper
	rules   *status.Registry
	clients *lru.Cache
}

// NewAccounts makes no request.
func NewAccounts(c cluster.Cluster) (*Accounts, error) {
	rules, err := standard.Rules()
	if err != nil {
		return nil, err
	}
	return &Accounts{
		config:  c.GetConfig(),
		cache:   c.GetCache(),
		scheme:  c.GetScheme(),
		mapper:  c.GetRESTMapper(),
		rules:   rules,
		clients: lru.New(keptClients),
	}, nil
}

// Exists asks the manager's cache. The server lets an account that was deleted be impersonated, with whatever bindings it has left.
func (a *Accounts) Exists(ctx context.Context, account Account) (bool, error) {
	err := a.cache.Get(ctx, client.ObjectKey(account), Metadata())
	if apierrors.IsNotFound(err) {
		return false, nil
	}
	return err == nil, err
}

// Clients act as one account. They share the controller's connection, and have their
// own limit on requests, so that one tenant's slow webhook delays no other tenant.
type Clients struct {
	// Settle has the account's namespace as its default.
	Settle *settle.Client
	// Reader has no cache.
	Reader client.Reader
}

// Clients makes no request.
func (a *Accounts) Clients(account Account) (Clients, error) {
	if kept, ok := a.clients.Get(account); ok {
		return kept.(Clients), nil
	}
	config := a.configFor(account)
	deployer, err := settle.New(config, settle.WithRules(a.rules), settle.WithNamespace(account.Namespace))
	if err != nil {
		return Clients{}, fmt.Errorf("acting as ServiceAccount %s: %w", account, err)
	}
	reader, err := client.New(config, client.Options{Scheme: a.scheme, Mapper: a.mapper})
	if err != nil {
		return Clients{}, fmt.Errorf("acting as ServiceAccount %s: %w", account, err)
	}
	clients := Clients{Settle: deployer, Reader: reader}
	a.clients.Add(account, clients)
	return clients, nil
}

// Deployer returns a client that acts as the account, for the App or Instance of this name in its namespace.
func (a *Accounts) Deployer(account Account, kind schema.GroupVersionKind, name string) (*settle.Client, error) {
	clients, err := a.Clients(account)
	if err != nil {
		return nil, err
	}
	return clients.Settle.With(settle.WithController(settle.Controller{APIVersion: kind.GroupVersion().String(), Kind: kind.Kind, Name: name})), nil
}

func (a *Accounts) metadataClient(account Account) (metadata.Interface, error) {
	return metadata.NewForConfig(a.configFor(account))
}

// configFor names no groups, so the server gives the account its usual ones.
func (a *Accounts) configFor(account Account) *rest.Config {
	config := rest.CopyConfig(a.config)
	config.Impersonate = rest.ImpersonationConfig{UserName: "system:serviceaccount:" + account.Namespace + ":" + account.Name}
	return config
}
