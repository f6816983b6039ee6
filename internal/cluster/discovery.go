package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	apidiscovery "k8s.io/api/apidiscovery/v2"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/version"
)

// Servers before 1.30 call the same format v2beta1.
const aggregatedDiscovery = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList," +
	"application/json;g=apidiscovery.k8s.io;v=v2beta1;as=APIGroupDiscoveryList,application/json"

// Catalogue is what the server served at one moment.
type Catalogue struct {
	// entries are in the server's order of preference.
	entries   []entry
	byVersion map[schema.GroupVersionKind]Resource
	preferred map[schema.GroupKind]Resource
	down      map[string]bool
}

type entry struct {
	Resource
	aliases  []string
	listable bool
}

// Discover asks the server what it serves, in two requests side by side.
func (s *Session) Discover(ctx context.Context) (*Catalogue, error) {
	var lists [2]apidiscovery.APIGroupDiscoveryList
	group, ctx := errgroup.WithContext(ctx)
	for i, path := range []string{"/api", "/apis"} {
		group.Go(func() error {
			response, err := s.Do(ctx, Request{Method: http.MethodGet, Path: path, Accept: aggregatedDiscovery})
			if err != nil {
				return err
			}
			if json.Unmarshal(response.Body, &lists[i]) != nil || lists[i].Kind != "APIGroupDiscoveryList" {
				return errors.New("the server does not offer aggregated discovery: settle needs Kubernetes 1.29 or later")
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return newCatalogue(slices.Concat(lists[0].Items, lists[1].Items)), nil
}

func newCatalogue(groups []apidiscovery.APIGroupDiscovery) *Catalogue {
	c := &Catalogue{byVersion: map[schema.GroupVersionKind]Resource{}, preferred: map[schema.GroupKind]Resource{}, down: map[string]bool{}}
	for _, group := range groups {
		for _, served := range group.Versions {
			if served.Freshness == apidiscovery.DiscoveryFreshnessStale {
				c.down[group.Name] = true
				continue
			}
			for _, resource := range served.Resources {
				c.add(schema.GroupVersion{Group: group.Name, Version: served.Version}, resource)
			}
		}
	}
	return c
}

func (c *Catalogue) add(served schema.GroupVersion, found apidiscovery.APIResourceDiscovery) {
	if found.ResponseKind == nil || found.ResponseKind.Kind == "" {
		return
	}
	resource := Resource{served.WithKind(found.ResponseKind.Kind), found.Resource, found.Scope == apidiscovery.ScopeNamespace}
	c.entries = append(c.entries, entry{resource, append(found.ShortNames, found.SingularResource), slices.Contains(found.Verbs, "list")})
	if _, taken := c.byVersion[resource.GroupVersionKind]; !taken {
		c.byVersion[resource.GroupVersionKind] = resource
	}
	if _, taken := c.preferred[resource.GroupKind()]; !taken {
		c.preferred[resource.GroupKind()] = resource
	}
}

// Exactly finds a kind at one version.
func (c *Catalogue) Exactly(kind schema.GroupVersionKind) (Resource, bool) {
	resource, found := c.byVersion[kind]
	return resource, found
}

// Nearest finds a kind at this version if it is served, and else at the server's preferred one.
func (c *Catalogue) Nearest(kind schema.GroupVersionKind) (Resource, bool) {
	if resource, found := c.byVersion[kind]; found {
		return resource, true
	}
	resource, found := c.preferred[kind.GroupKind()]
	return resource, found
}

// Named finds a kind as people write it for kubectl: "deploy", "Deployment", "deployments.apps" or "deployments.v1.apps".
func (c *Catalogue) Named(written string) (Resource, bool) {
	name, qualifier, _ := strings.Cut(strings.ToLower(written), ".")
	for _, e := range c.entries {
		named := name == e.Plural || strings.EqualFold(name, e.Kind) || name != "" && slices.Contains(e.aliases, name)
		if named && (qualifier == "" || qualifier == e.Group || qualifier == strings.TrimSuffix(e.Version+"."+e.Group, ".")) {
			return e.Resource, true
		}
	}
	return Resource{}, false
}

// IsDown reports whether an aggregated API server for the group is not answering, so that its kinds are unknown.
func (c *Catalogue) IsDown(group string) bool { return c.down[group] }

// Kinds returns every kind at every version.
func (c *Catalogue) Kinds() []schema.GroupVersionKind {
	kinds := make([]schema.GroupVersionKind, len(c.entries))
	for i, e := range c.entries {
		kinds[i] = e.GroupVersionKind
	}
	return kinds
}

// Listable returns each kind that can be listed, at its preferred version.
func (c *Catalogue) Listable() []Resource {
	var resources []Resource
	for _, e := range c.entries {
		if e.listable && c.preferred[e.GroupKind()] == e.Resource {
			resources = append(resources, e.Resource)
		}
	}
	return resources
}

// Version returns the server's version, such as "v1.34.3".
func (s *Session) Version(ctx context.Context) (string, error) {
	response, err := s.Do(ctx, Request{Method: http.MethodGet, Path: "/version"})
	if err != nil {
		return "", err
	}
	var info version.Info
	if err := json.Unmarshal(response.Body, &info); err != nil {
		return "", fmt.Errorf("reading the server's version: %w", err)
	}
	return info.GitVersion, nil
}
