package project

import (
	"context"
	"fmt"
	"sync"

	"github.com/settle/settle"
	"github.com/settle/settle/internal/fault"
	"github.com/settle/settle/internal/kube"
	"github.com/settle/settle/manifest"
)

// claims is what the apps in one cluster want, as far as they have been rendered.
type claims struct {
	selection
	// known is closed for each app once it has been rendered, or has ended without that.
	known []chan struct{}
	// first are the apps that start at once.
	first []int
	// onDemand keeps an app from being rendered for two that ask at once.
	onDemand []sync.Mutex
	// unrendered says why that has failed.
	unrendered []error

	mu sync.Mutex
	// wants is nil for an app that has not been rendered. See [refsOf].
	wants []map[manifest.Ref]bool
	// owners has the app for each object that cannot be shared.
	owners map[manifest.Ref]int
	brings []settle.Expected
	// isContested says that two apps want one object.
	isContested bool
}

func newClaims(s selection) *claims {
	c := &claims{
		selection:  s,
		onDemand:   make([]sync.Mutex, len(s.apps)),
		unrendered: make([]error, len(s.apps)),
		wants:      make([]map[manifest.Ref]bool, len(s.apps)),
		owners:     map[manifest.Ref]int{},
		brings:     make([]settle.Expected, len(s.apps)),
	}
	for i := range s.apps {
		c.known = append(c.known, make(chan struct{}))
		if s.startsAtOnce(i) {
			c.first = append(c.first, i)
		}
	}
	return c
}

// add notes what an app wants, in place of what it wanted before, and refuses what another app has claimed.
func (c *claims) add(app int, claimed []settle.Claim) error {
	defer c.markKnown(app)
	c.mu.Lock()
	defer c.mu.Unlock()
	for ref := range c.wants[app] {
		if c.owners[ref] == app {
			delete(c.owners, ref)
		}
	}
	c.wants[app] = refsOf(claimed)
	c.brings[app] = broughtBy(claimed)
	var faults []error
	for _, claim := range claimed {
		owner, isOwned := c.owners[claim.Ref()]
		switch {
		case claim.Shared:
		case isOwned:
			c.isContested = true
			faults = append(faults, claim.Errorf("%s", c.bothWant(app, owner)))
		default:
			c.owners[claim.Ref()] = app
		}
	}
	return fault.JoinSome(faults)
}

func (c *claims) bothWant(a, b int) string {
	one, other := c.apps[a].Name, c.apps[b].Name
	return fmt.Sprintf("apps %s and %s both have it: take it out of one of them", min(one, other), max(one, other))
}

// refsOf maps each object to whether it is the app's alone.
func refsOf(claimed []settle.Claim) map[manifest.Ref]bool {
	refs := make(map[manifest.Ref]bool, len(claimed))
	for _, claim := range claimed {
		refs[claim.Ref()] = !claim.Shared
	}
	return refs
}

func broughtBy(claimed []settle.Claim) settle.Expected {
	var brought settle.Expected
	for _, claim := range claimed {
		switch ref := claim.Ref(); ref.GroupKind() {
		case kube.CRD:
			brought.CRDs = append(brought.CRDs, claim.Clone())
		case kube.Namespace:
			brought.Namespaces = append(brought.Namespaces, ref.Name)
		}
	}
	return brought
}

func (c *claims) markKnown(app int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	select {
	case <-c.known[app]:
	default:
		close(c.known[app])
	}
}

// awaitFirst waits until the apps that start at once have been rendered, so that two of them
// that want one object are refused before any write. It reports whether any two apps do.
func (c *claims) awaitFirst(ctx context.Context) (isContested bool, err error) {
	for _, app := range c.first {
		select {
		case <-c.known[app]:
		case <-ctx.Done():
			return false, context.Cause(ctx)
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.isContested, nil
}

func (c *claims) of(app int) map[manifest.Ref]bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.wants[app]
}

// expectedFrom returns the CRDs and Namespaces that these apps bring.
func (t *target) expectedFrom(apps []int) settle.Expected {
	t.claims.mu.Lock()
	defer t.claims.mu.Unlock()
	var all settle.Expected
	for _, i := range apps {
		all.CRDs = append(all.CRDs, t.claims.brings[i].CRDs...)
		all.Namespaces = append(all.Namespaces, t.claims.brings[i].Namespaces...)
		if s := t.steps[i]; s.isChosen && (s.CreateNamespace || t.run.each.CreateNamespace) {
			all.Namespaces = append(all.Namespaces, s.Namespace)
		}
	}
	return all
}
