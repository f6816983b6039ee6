package kudo

import (
	"fmt"
	"maps"

	"github.com/Masterminds/semver/v3"
	"k8s.io/apimachinery/pkg/util/validation"
)

// instance is a package with a name and values: the app, or one of its children.
type instance struct {
	*run
	name string
	pkg  *operator
	// before is nil for a new instance.
	before *instanceMemory
	// completed is nil until a deploy has completed.
	completed *state
	after     *instanceMemory
}

// newInstance settles the values of the parameters. It returns nil if the package may not follow the one before.
func (r *run) newInstance(name string, pkg *operator, before *instanceMemory, given map[string]setting) *instance {
	in := &instance{run: r, name: name, pkg: pkg, before: before, completed: before.lastCompleted()}
	if len(validation.IsValidLabelValue(name)) > 0 {
		r.failf(noOrigin, "the instance name %q must be at most 63 letters, digits, '-' or '.', as it becomes a label", name)
		return nil
	}
	if before != nil && before.Operator != pkg.Name.text {
		r.failf(pkg.at(pkg.Name), "%s is an instance of %s, not of %s; use another name, or delete the app first", name, before.Operator, pkg.Name)
		return nil
	}
	if in.completed != nil && in.versionStep() < 0 {
		r.failf(pkg.at(pkg.OperatorVersion), "%s runs version %s of %s, and a package cannot go back to %s; use %[2]s or later",
			name, in.completed.Version, pkg.Name, pkg.OperatorVersion)
		return nil
	}
	in.after = &instanceMemory{
		Operator: pkg.Name.text,
		state: state{
			Version: pkg.OperatorVersion.text, Digest: pkg.digest,
			Given: map[string]string{}, Pinned: map[string]string{}, Defaults: map[string]string{},
		},
		Pipes: map[string]string{}, Children: map[string]*instanceMemory{},
	}
	if before != nil {
		in.after.UpdateDue = before.UpdateDue
		maps.Copy(in.after.Pipes, before.Pipes)
		maps.Copy(in.after.Children, before.Children)
		for _, name := range names(before.Given) {
			if pkg.parameters[name] == nil && !in.isGivenAll() {
				r.warnf(noOrigin, "%s %s has no parameter %s, so its stored value is dropped", pkg.Name, pkg.OperatorVersion, name)
			}
		}
	}
	for _, name := range names(given) {
		switch {
		case pkg.parameters[name] != nil:
		case in.isLeftOver(name, given[name].value):
			in.after.Given[name] = given[name].value
		default:
			r.failf(given[name].origin, "%s", pkg.noSuchParameter(name))
		}
	}
	for _, name := range names(pkg.parameters) {
		in.resolve(pkg.parameters[name], given)
	}
	return in
}

// isGivenAll is false for a child, whose values come from its parent.
func (in *instance) isGivenAll() bool { return in.hasAllValues && in.parents[in.name] == "" }

// isLeftOver reports whether a complete set still holds, unchanged, the value of a parameter that an upgrade has removed.
// KUDO's client has no way to take it out of an Instance. It stays in the memory, so that later runs know it too.
func (in *instance) isLeftOver(name, value string) bool {
	if !in.isGivenAll() || in.before == nil {
		return false
	}
	old, wasGiven := in.before.Given[name]
	return wasGiven && old == value
}

func (o *operator) noSuchParameter(name string) string {
	return o.Name.text + " has no parameter " + name + suggest(name, names(o.parameters))
}

// versionStep is positive for an upgrade, and negative for a downgrade.
func (in *instance) versionStep() int {
	return in.pkg.version.Compare(semver.MustParse(in.completed.Version))
}

// resolve finds one parameter's value, checks it and stores it.
func (in *instance) resolve(p *parameter, given map[string]setting) {
	in.after.Defaults[p.name] = p.fallback
	chosen, isGiven := given[p.name]
	subject := "the parameter " + p.name
	if !isGiven {
		chosen.origin = p.origin
		if chosen.value, isGiven = in.stored(p); isGiven {
			subject = "the stored value of " + p.name
		} else {
			chosen.value, subject = p.fallback, "the default of "+p.name
		}
	}
	if isGiven {
		in.after.Given[p.name] = chosen.value
	}
	if p.immutable {
		in.after.Pinned[p.name] = chosen.value
	}
	in.noteSecrets(p, chosen.value)
	if in.before != nil {
		// A diff shows the old value too.
		old, _ := in.before.value(p.name)
		in.noteSecrets(p, old)
	}

	objection := p.objection(chosen.value)
	switch {
	case p.needed && chosen.value == "":
		in.failf(p.origin, "the parameter %s is required; %s", p.name, in.howToSet(p))
	case objection != "":
		in.failf(chosen.origin, "%s %s", subject, objection)
	case p.immutable && in.completed != nil:
		// A pinned value that a new version refuses must be free to change, or there would be no way forward.
		if pinned, ok := in.completed.Pinned[p.name]; ok && !p.same(pinned, chosen.value) && p.objection(pinned) == "" && (pinned != "" || !p.needed) {
			in.failf(chosen.origin, "the parameter %s is immutable; leave it out to keep the value that %s was installed with", p.name, in.name)
		}
	case p.immutable && in.before != nil:
		if tried, ok := in.before.Pinned[p.name]; ok && !p.same(tried, chosen.value) {
			in.warnf(chosen.origin, "the immutable parameter %s changes, as %s is not installed yet; objects from the earlier attempt may refuse it", p.name, in.name)
		}
	}
}

// stored returns the value that earlier runs fixed, by naming it or by pinning a default that has since changed.
func (in *instance) stored(p *parameter) (string, bool) {
	if in.before == nil || in.isGivenAll() && !p.immutable {
		return "", false
	}
	if value, ok := in.before.Given[p.name]; ok {
		return value, true
	}
	if in.completed == nil {
		return "", false
	}
	// An unfinished upgrade drops the values that its version does not declare.
	if value, ok := in.completed.Given[p.name]; ok {
		return value, true
	}
	_, wasPinned := in.completed.Pinned[p.name]
	value, wasDeclared := in.completed.value(p.name)
	return value, (wasPinned || p.immutable && wasDeclared) && value != p.fallback
}

func (in *instance) howToSet(p *parameter) string {
	if parent := in.parents[in.name]; parent != "" {
		return "set it in the parameterFile with which " + parent + " makes " + in.name
	}
	if in.isGivenAll() {
		return "add it to kudo.Options.Values"
	}
	return fmt.Sprintf("set kudo.Options.Parameters to %q", p.name+"=VALUE")
}
