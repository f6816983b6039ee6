package instance

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle/settle/internal/controller/api/kudo"
	"github.com/settle/settle/internal/controller/tenant"
)

// observed is an Instance, and what it depends on.
type observed struct {
	*kudo.Instance
	// versions are those of its namespace. They are the cache's own, and must not be changed.
	versions   []kudo.OperatorVersion
	account    tenant.Account
	hasAccount bool
}

// observe returns nil if the Instance is gone, or is another shard's.
func (r *reconciler) observe(ctx context.Context, from client.Reader, key types.NamespacedName) (*observed, error) {
	instance := &kudo.Instance{}
	if err := from.Get(ctx, key, instance); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	if !r.Shard.Has(instance) {
		return nil, nil
	}
	var versions kudo.OperatorVersionList
	if err := r.client.List(ctx, &versions, client.InNamespace(key.Namespace), client.UnsafeDisableDeepCopy); err != nil {
		return nil, err
	}
	account := tenant.Account{Namespace: key.Namespace, Name: r.ServiceAccount}
	hasAccount, err := r.Accounts.Exists(ctx, account)
	if err != nil {
		return nil, err
	}
	return &observed{Instance: instance, versions: versions.Items, account: account, hasAccount: hasAccount}, nil
}

func (o *observed) key() types.NamespacedName { return client.ObjectKeyFromObject(o.Instance) }

// isAtRest reports whether there is nothing to do for the Instance.
func (o *observed) isAtRest() bool {
	if o.DeletionTimestamp != nil {
		return !hasFinalizer(o.Instance)
	}
	return !o.needsJudging() && !isUnfinished(o.Status.Execution)
}

// needsJudging reports whether the spec has yet to be accepted or refused.
func (o *observed) needsJudging() bool {
	accepted := meta.FindStatusCondition(o.Status.Conditions, kudo.Accepted)
	switch {
	case accepted == nil || o.Status.ObservedGeneration != o.Generation:
		return true
	case accepted.Reason == reasonRefused:
		found, _ := findPackages(o.versions, o.Spec.OperatorVersion.Name)
		return found.digest() != o.Status.ObservedPackages
	}
	return accepted.Status != metav1.ConditionTrue
}

// obstacle is something that the Instance needs, and that may yet come.
type obstacle struct{ reason, message string }

// packagesOf returns an OperatorVersion and its children, or else why no plan of theirs can run.
func (o *observed) packagesOf(version string) (packages, *obstacle) {
	found, err := findPackages(o.versions, version)
	switch {
	case err != nil:
		return found, &obstacle{reason: reasonInvalidVersion, message: err.Error()}
	case !o.hasAccount:
		message := fmt.Sprintf("there is no ServiceAccount %s, as which plans run; create it, with the rights that the package needs", o.account)
		return found, &obstacle{reason: reasonNoAccount, message: message}
	}
	return found, nil
}

// wantedPackages is packagesOf for the version that the spec names.
func (o *observed) wantedPackages() (packages, *obstacle) {
	wanted := o.Spec.OperatorVersion
	if wanted.Namespace != "" && wanted.Namespace != o.Namespace {
		message := fmt.Sprintf("spec.operatorVersion is in namespace %s; an Instance can use only those of its own", wanted.Namespace)
		return packages{}, &obstacle{reason: reasonForeignVersion, message: message}
	}
	return o.packagesOf(wanted.Name)
}
