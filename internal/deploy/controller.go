package deploy

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/internal/change"
	"github.com/settle/settle/internal/cluster"
	"github.com/settle/settle/internal/fault"
	"github.com/settle/settle/internal/record"
)

// A controller's process serves many tenants, so it holds less of any one's data than a command would.
const (
	mostLookedUp       = 32 << 20
	mostUnpackedRecord = 64 << 20
)

// errNotItsOwn keeps a controller from deleting an app that only has the name of its object.
var errNotItsOwn = fault.Refusef("the app was not deployed for this controller's object")

// checkController refuses to change an app that a controller keeps deployed, as that would undo the change.
// It asks the controller's object, so a mark that has outlived the object does no harm.
func (c *call) checkController(ctx context.Context, p *proposal) error {
	marked := p.record.Controller
	if marked == (record.Controller{}) || marked.Is(c.Controller) {
		return nil
	}
	object, resource, err := c.readController(ctx, p.observer.kinds, marked)
	if cluster.IsDenied(err) {
		return fault.Refusef("app %s is deployed by %s, and only someone who may get that can tell if it is suspended or gone: %w", c.App, marked, err)
	}
	if err != nil {
		return fmt.Errorf("reading %s, which deploys app %s: %w", marked, c.App, err)
	}
	if object == nil {
		p.record.Controller = record.Controller{}
		return nil
	}
	return change.CheckController(c.App, marked, c.Controller, resource, object)
}

// readController returns nil if the object or its kind is gone.
func (c *call) readController(ctx context.Context, k *kinds, marked record.Controller) (_ *unstructured.Unstructured, resource string, _ error) {
	if err := k.freshen(ctx, c.session); err != nil {
		return nil, "", err
	}
	served, isServed := k.served.Nearest(marked.GroupVersionKind())
	if !isServed {
		return nil, "", nil
	}
	object, err := c.session.Get(ctx, served.At(c.App.Namespace, marked.Name))
	return object, served.Name(), err
}
