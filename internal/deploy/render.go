package deploy

import (
	"context"
	"errors"

	"github.com/settle/settle/internal/journal"
	"github.com/settle/settle/internal/normalize"
	"github.com/settle/settle/internal/policy"
	"github.com/settle/settle/manifest"
	"github.com/settle/settle/source"
)

// Render returns the objects that a source would have written, with no cluster.
func Render(ctx context.Context, from source.Source, o Options) ([]manifest.Object, error) {
	j := journal.New(o.OnEvent)
	defer j.Close()
	raw, renderErr := render(ctx, from, source.Target{App: o.App.Name, Namespace: o.App.Namespace}, j)
	if renderErr != nil && ctx.Err() != nil {
		return nil, interpret(ctx, context.Cause(ctx))
	}
	in, err := normalized(raw, normalize.Options{UpgradeAPIs: o.UpgradeAPIs, KeepStringData: true}, j)
	if err := errors.Join(renderErr, err); err != nil {
		return nil, j.Error(refuse(err))
	}
	return append(in.Objects, lastOfEach(planObjects(in.Plan))...), nil
}

// lastOfEach keeps each object at its first place, in its last form.
func lastOfEach(objects []manifest.Object) []manifest.Object {
	var distinct []manifest.Object
	places := map[manifest.Ref]int{}
	for _, object := range objects {
		if i, seen := places[object.Ref()]; seen && object.GetName() != "" && !policy.IsLocal(object) {
			distinct[i] = object
			continue
		}
		places[object.Ref()], distinct = len(distinct), append(distinct, object)
	}
	return distinct
}
