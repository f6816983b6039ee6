package testcluster

import (
	"slices"
	"strings"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
)

// kinds maps kinds to resources. It shares no code with settle's own discovery, which it helps to test.
type kinds struct {
	discovery discovery.DiscoveryInterface

	mu    sync.Mutex
	lists []*metav1.APIResourceList
}

// find looks up "Kind" or "Kind.group", at the preferred version unless apiVersion is given.
// A miss asks the server again, as a CRD may be new.
func (k *kinds) find(kind, apiVersion string) (resource schema.GroupVersionResource, namespaced, ok bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if resource, namespaced, ok = k.lookUp(kind, apiVersion); ok {
		return resource, namespaced, true
	}
	// A broken aggregated API gives an error along with all the other groups.
	_, k.lists, _ = k.discovery.ServerGroupsAndResources()
	return k.lookUp(kind, apiVersion)
}

// lookUp relies on the server's listing groups, and each group's versions, best first.
func (k *kinds) lookUp(kind, apiVersion string) (resource schema.GroupVersionResource, namespaced, ok bool) {
	want := schema.ParseGroupKind(kind)
	for _, list := range k.lists {
		version, err := schema.ParseGroupVersion(list.GroupVersion)
		if err != nil || (apiVersion != "" && apiVersion != list.GroupVersion) || (want.Group != "" && want.Group != version.Group) {
			continue
		}
		i := slices.IndexFunc(list.APIResources, func(r metav1.APIResource) bool {
			return r.Kind == want.Kind && !strings.Contains(r.Name, "/")
		})
		if i >= 0 {
			return version.WithResource(list.APIResources[i].Name), list.APIResources[i].Namespaced, true
		}
	}
	return resource, false, false
}
