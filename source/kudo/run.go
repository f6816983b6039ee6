package kudo

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"

	"github.com/Masterminds/semver/v3"

	"github.com/settle/settle/plan"
	"github.com/settle/settle/source"
)

// run is one rendering of a package and its children.
type run struct {
	findings
	// cluster is nil when rendering offline.
	cluster   source.Cluster
	namespace string
	pipeImage string
	// parents maps each instance's name to its parent's, to find two that would share objects.
	parents map[string]string
	secrets []string
	// passwords are the secrets whose parameters cannot be meant as the name of a Secret.
	passwords map[string]bool
	// hasAllValues says that the app is given all its parameters, so that none is kept from earlier runs.
	hasAllValues bool
	// server is the cluster's version, once it has been asked.
	server *semver.Version
}

// input renders the app. Faults in the package or the parameters go to the findings.
func (r *run) input(ctx context.Context, in inputs, requested, app string) (source.Input, error) {
	var past source.Past
	if r.cluster != nil {
		if app == "" {
			return source.Input{}, errors.New("a KUDO package needs an app, which is its instance; set ApplyOptions.App")
		}
		var err error
		if past, err = r.cluster.Past(ctx); err != nil {
			return source.Input{}, err
		}
	} else if app == "" {
		app = in.operator.Name.text + "-instance"
	}
	before, err := recall(past)
	if err != nil {
		return source.Input{}, err
	}
	if r.cluster != nil && before.Salt == "" {
		before.Salt = rand.Text()
	}
	r.parents[app] = ""
	hashes := newHasher(r.cluster, r.namespace, before)
	if r.cluster == nil && requested != "" && requested != deployPlan {
		before.Instance = r.rehearseInstall(ctx, in, app, hashes)
	}

	root := r.newInstance(app, in.operator, before.Instance, in.given)
	if root == nil {
		return source.Input{}, nil
	}
	out := source.Input{Plan: &plan.Plan{}, Parameters: root.after.Given}
	if name := root.choosePlan(requested); name != "" {
		out.Plan = root.begin(ctx, name)
	}
	out.Cleanup = root.cleanup(ctx)
	if r.err() != nil {
		return source.Input{}, nil
	}
	basis := hashes.start(out, before.Basis)
	if err := hashes.stamp(ctx, out.Plan); err != nil {
		return source.Input{}, err
	}
	// The cleanup plan does not run now, so what it applies is not remembered.
	after := memory{Format: memoryFormat, Salt: before.Salt, Configs: maps.Clone(hashes.applied), Basis: basis, Instance: root.after}
	if err := hashes.stamp(ctx, out.Cleanup); err != nil {
		return source.Input{}, err
	}
	r.forgetSecretNames(out.Plan)
	out.Memory, err = after.encode(before, past.Memory)
	return out, err
}

// rehearseInstall gives an offline plan the past that it would have in a cluster: children, pipes and configuration.
// Faults in the deploy plan do not concern the plan that was asked for.
func (r *run) rehearseInstall(ctx context.Context, in inputs, app string, hashes *hasher) *instanceMemory {
	quiet := &run{namespace: r.namespace, pipeImage: r.pipeImage, parents: r.parents, passwords: r.passwords}
	root := quiet.newInstance(app, in.operator, nil, in.given)
	if root == nil {
		return nil
	}
	if err := hashes.stamp(ctx, root.begin(ctx, deployPlan)); err != nil {
		return nil
	}
	return root.after.concluded(true)
}

// checkServer compares major and minor versions only, as KUDO does.
func (r *run) checkServer(ctx context.Context, o *operator) {
	if r.cluster == nil || o.minKubernetes == nil {
		return
	}
	if r.server == nil {
		text, err := r.cluster.Version(ctx)
		if err != nil {
			r.add(fmt.Errorf("reading the cluster's version: %w", err))
			return
		}
		if r.server, err = semver.NewVersion(text); err != nil {
			r.warnf(o.at(o.KubernetesVersion), "kubernetesVersion was not checked, as the cluster gives its version as %q", text)
			return
		}
	}
	minor := func(v *semver.Version) *semver.Version { return semver.New(v.Major(), v.Minor(), 0, "", "") }
	if minor(r.server).LessThan(minor(o.minKubernetes)) {
		r.failf(o.at(o.KubernetesVersion), "%s needs Kubernetes %s or later, and the cluster runs %s", o.Name, o.minKubernetes, r.server)
	}
}
