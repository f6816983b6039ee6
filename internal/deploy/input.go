package deploy

import (
	"context"
	"errors"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/settle/settle/internal/journal"
	"github.com/settle/settle/internal/normalize"
	"github.com/settle/settle/internal/policy"
	"github.com/settle/settle/internal/record"
	"github.com/settle/settle/manifest"
	"github.com/settle/settle/plan"
	"github.com/settle/settle/source"
)

// input is a source's output, checked and fit to send.
type input struct {
	source.Input
	set policy.Set
}

// takeInput renders the source, and reports all of its faults together.
func (v *view) takeInput(ctx context.Context, from source.Source, lenient bool) (*input, error) {
	raw, renderErr := render(ctx, from, source.Target{App: v.App.Name, Namespace: v.App.Namespace, Cluster: v}, v.journal)
	if renderErr != nil && (v.fault != nil || ctx.Err() != nil) {
		return nil, errors.Join(context.Cause(ctx), v.fault)
	}
	k, err := v.kinds()
	if err != nil {
		// What is wrong with the input can be said without a cluster, and comes first.
		_, _, faults := normalize.Objects(sent(raw.Objects), normalize.Options{UpgradeAPIs: true, Lenient: lenient})
		if faults = errors.Join(renderErr, faults); faults != nil {
			return nil, refuse(faults)
		}
		return nil, err
	}
	k.define(everyObject(raw))
	if err := k.refreshIfMissing(ctx, v.session, kindsOf(sent(everyObject(raw)))); err != nil {
		return nil, err
	}
	in := &input{}
	in.Input, err = normalized(raw, normalize.Options{Namespace: v.App.Namespace, UpgradeAPIs: v.UpgradeAPIs, Scope: k.scope, Lenient: lenient}, v.journal)
	faults := []error{renderErr, err}
	in.Plan = v.withoutIdleDeletions(in.Input)

	in.set, err = policy.Read(in.Objects, v.policyEnv(ctx, k))
	if v.fault != nil && err != nil {
		return nil, v.fault
	}
	v.journal.Warn(in.set.Warnings...)
	return in, refuse(errors.Join(append(faults, err, v.checkObjects(in, k))...))
}

func render(ctx context.Context, from source.Source, target source.Target, j *journal.Journal) (source.Input, error) {
	if from == nil {
		return source.Input{}, errors.New("there is no source to read")
	}
	raw, err := from.Render(ctx, target)
	if faults := errors.Join(raw.Plan.Check(), raw.Cleanup.Check()); faults != nil {
		raw.Plan, raw.Cleanup, err = nil, nil, errors.Join(err, faults)
	}
	if slices.ContainsFunc(raw.Objects, func(o manifest.Object) bool { return o.Unstructured == nil || o.Object == nil }) {
		return source.Input{}, errors.New("the input has a nil object")
	}
	raw, faults := withJSONValues(raw)
	if faults != nil {
		return source.Input{}, errors.Join(err, faults)
	}
	j.Hide(slices.Concat(raw.Secrets, normalize.Secrets(everyObject(raw))))
	for _, warning := range raw.Warnings {
		j.Warnf(manifest.Ref{}, "%s", warning)
	}
	return raw, err
}

func (v *view) policyEnv(ctx context.Context, k *kinds) policy.Env {
	env := policy.Env{Namespace: v.App.Namespace, IsClusterScoped: func(kind schema.GroupKind) bool {
		resource, found := k.Nearest(kind.WithVersion(""))
		return found && !resource.Namespaced
	}}
	if v.store != nil {
		env.Members = func(kind schema.GroupVersionKind, namespace string) ([]*unstructured.Unstructured, error) {
			if r, err := v.record(); err == nil && v.takesOver(r) { // the old tool's versions count too
				return v.list(ctx, kind, namespace, "")
			}
			return v.list(ctx, kind, namespace, v.App.Selector())
		}
	}
	return env
}

// normalized returns the input with each of its objects fit to send. Objects that only instruct a tool stay as they are.
func normalized(raw source.Input, options normalize.Options, j *journal.Journal) (source.Input, error) {
	var faults []error
	each := func(objects []manifest.Object, deleting bool) []manifest.Object {
		o := options
		o.Lenient, o.UpgradeAPIs = o.Lenient || deleting, o.UpgradeAPIs || deleting
		fit, warnings, err := normalize.Objects(sent(objects), o)
		if !deleting {
			j.Warn(warnings...)
		}
		// A plan may use one faulty template many times.
		if err != nil && !slices.ContainsFunc(faults, func(seen error) bool { return seen.Error() == err.Error() }) {
			faults = append(faults, err)
		}
		return append(fit, slices.DeleteFunc(slices.Clone(objects), func(o manifest.Object) bool { return !policy.IsLocal(o) })...)
	}
	raw.Objects, raw.Plan, raw.Cleanup = each(raw.Objects, false), mapPlan(raw.Plan, each), mapPlan(raw.Cleanup, each)
	return raw, errors.Join(faults...)
}

func sent(objects []manifest.Object) []manifest.Object {
	return slices.DeleteFunc(slices.Clone(objects), policy.IsLocal)
}

func everyObject(in source.Input) []manifest.Object {
	return slices.Concat(in.Objects, planObjects(in.Plan), planObjects(in.Cleanup))
}

func kindsOf(objects []manifest.Object) map[schema.GroupVersionKind]bool {
	all := map[schema.GroupVersionKind]bool{}
	for _, object := range objects {
		all[object.GroupVersionKind()] = true
	}
	return all
}

// checkObjects finds what cannot be written: unknown kinds, reserved names and bad rules.
func (v *view) checkObjects(in *input, k *kinds) error {
	objects := sent(planObjects(in.Plan))
	for _, item := range in.set.Items {
		if item.Write != policy.Ignore {
			objects = append(objects, item.Object)
		}
	}
	// The cleanup plan runs much later, and what this run deploys may yet add its kinds.
	for _, object := range sent(planObjects(in.Cleanup)) {
		if _, known := k.exactly(object.GroupVersionKind()); !known {
			v.journal.Warnf(object.Ref(), "the cleanup plan could not run now: %s", k.whyUnknown(object.GroupVersionKind()))
		}
	}
	var faults []error
	unknown := map[schema.GroupVersionKind]string{}
	for kind := range kindsOf(objects) {
		if _, known := k.exactly(kind); !known {
			unknown[kind] = k.whyUnknown(kind)
		}
	}
	for _, object := range objects {
		if why := unknown[object.GroupVersionKind()]; why != "" {
			faults = append(faults, object.Errorf("%s", why))
		}
		if record.IsReserved(object.Ref()) {
			faults = append(faults, object.Errorf("settle keeps its own records under such names: rename it, or take it out of the input"))
		}
		if _, err := v.Rules.RuleFor(object.Unstructured); err != nil {
			faults = append(faults, object.Errorf("%v", err))
		}
	}
	return joinSome(faults)
}

// hasWork reports whether a plan has anything to run.
func hasWork(p *plan.Plan) bool { return p != nil && len(p.Phases) > 0 }
