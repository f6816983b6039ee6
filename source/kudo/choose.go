package kudo

import (
	"maps"
	"slices"
	"strings"
)

// choosePlan returns the plan to run, or "" for none. After a fault it still names one where it can,
// so that the faults in its templates are reported with the rest.
func (in *instance) choosePlan(requested string) string {
	switch {
	case requested != "" && !in.pkg.hasPlan(requested):
		in.failf(noOrigin, "%s has no plan %q%s", in.pkg.Name, requested, suggest(requested, names(in.pkg.Plans)))
		return ""
	case requested != "" && in.cluster == nil:
		return requested
	case requested == cleanupPlan:
		in.failf(noOrigin, "the plan %s runs only when the app is deleted", cleanupPlan)
		return ""
	case in.completed == nil:
		if requested != "" && requested != deployPlan {
			in.failf(noOrigin, "%s is not installed, so the plan %s cannot run; apply without kudo.Options.Plan first", in.name, requested)
		}
		if name := in.pkg.NamespaceManifest; name.text != "" {
			in.warnf(in.pkg.at(name), "namespaceManifest is not used; if the namespace needs what it holds, make the namespace first")
		}
		return deployPlan
	}
	changed := in.changedParameters()
	trigger, ok := in.trigger(changed)
	switch {
	case !ok:
		return ""
	case in.versionStep() > 0:
		return in.chooseUpgrade(requested, trigger, changed)
	}
	return in.chooseUpdate(requested, trigger, changed)
}

// changedParameters compares values in effect, so naming a default changes nothing. After a plan that could
// write nothing and failed, which is how packages forbid a change, the change has not happened.
func (in *instance) changedParameters() (changed []*parameter) {
	since := &in.before.state
	if in.wasRefused() {
		since = in.completed
	}
	for _, name := range names(in.pkg.parameters) {
		p := in.pkg.parameters[name]
		old, wasDeclared := since.value(name)
		now, _ := in.after.value(name)
		_, wasGiven := since.Given[name]
		_, isGiven := in.after.Given[name]
		// A new default is a change to the package.
		if (isGiven || wasGiven) && wasDeclared && !p.same(old, now) {
			changed = append(changed, p)
		}
	}
	return changed
}

// wasRefused reports whether the last plan is unfinished and holds only Dummy tasks.
func (in *instance) wasRefused() bool { return in.pkg.writesNothing(in.before.Unfinished) }

func (o *operator) writesNothing(planName string) bool {
	onlyDummies := o.hasPlan(planName)
	o.eachTask(planName, func(_ position, task *taskSpec) {
		onlyDummies = onlyDummies && task.Kind.text == dummyTask
	})
	return onlyDummies
}

// trigger returns the one plan that the changed parameters name, if any names one.
func (in *instance) trigger(changed []*parameter) (string, bool) {
	triggers := map[string][]*parameter{}
	for _, p := range changed {
		switch {
		case p.trigger == "":
		case !in.pkg.hasPlan(p.trigger):
			in.failf(p.origin, "the parameter %s triggers %q, which is no plan%s", p.name, p.trigger, suggest(p.trigger, names(in.pkg.Plans)))
			return "", false
		case p.trigger == cleanupPlan:
			in.failf(p.origin, "the parameter %s triggers %s, which runs only when the app is deleted", p.name, cleanupPlan)
			return "", false
		default:
			triggers[p.trigger] = append(triggers[p.trigger], p)
		}
	}
	plans := names(triggers)
	if len(plans) <= 1 {
		return strings.Join(plans, ""), true
	}
	for i, name := range plans {
		plans[i] = name + " (" + listed(triggers[name]) + ")"
	}
	in.failf(noOrigin, "the changes to %s trigger different plans: %s; make them in separate runs", in.name, strings.Join(plans, ", "))
	return "", false
}

func (in *instance) chooseUpgrade(requested, trigger string, changed []*parameter) string {
	chosen := in.pkg.firstPlan(upgradePlan, updatePlan)
	if requested != "" && requested != chosen {
		in.failf(noOrigin, "%s must be upgraded from %s to %s before the plan %s can run; apply without kudo.Options.Plan first",
			in.name, in.completed.Version, in.after.Version, requested)
	}
	switch {
	case trigger == "" || trigger == chosen || trigger == deployPlan:
	case in.before.Version == in.after.Version && !in.pkg.writesNothing(trigger):
		// The change may be what the unfinished upgrade needs.
		in.warnf(noOrigin, "the upgrade of %s is unfinished, so %s runs again and %s, which %s triggers, does not",
			in.name, chosen, trigger, listed(triggering(changed, trigger)))
	default:
		in.failf(noOrigin, "the upgrade of %s runs the plan %s, and the change to %s triggers %s; make them in separate runs",
			in.name, chosen, listed(triggering(changed, trigger)), trigger)
	}
	in.after.UpdateDue = false
	return chosen
}

func (in *instance) chooseUpdate(requested, trigger string, changed []*parameter) string {
	update := in.pkg.firstPlan(updatePlan)
	unfinished := in.before.Unfinished
	if in.wasRefused() && len(changed) == 0 && !maps.Equal(in.before.Given, in.after.Given) {
		// The forbidden change has been taken back.
		unfinished = ""
	}
	untriggered := triggering(changed, "")
	due := in.before.UpdateDue || unfinished == update || unfinished == deployPlan || trigger == "" && len(untriggered) > 0
	if in.before.Digest != in.after.Digest {
		due = true
		if in.before.Version == in.after.Version || in.before.Unfinished == "" {
			in.warnf(noOrigin, "the package of %s has changed, though its operatorVersion is still %s", in.name, in.after.Version)
		} else {
			in.warnf(noOrigin, "%s returns to version %s; what its unfinished upgrade to %s did is not undone", in.name, in.after.Version, in.before.Version)
			unfinished = ""
		}
	}

	var chosen string
	switch {
	case requested != "":
		chosen = requested
		if trigger != "" && trigger != requested {
			in.failf(noOrigin, "kudo.Options.Plan asks for %s, and the change to %s triggers %s; make them in separate runs",
				requested, listed(triggering(changed, trigger)), trigger)
		}
	case trigger != "":
		chosen = trigger
	case len(changed) == 0 && in.pkg.hasPlan(unfinished):
		chosen = unfinished
	case len(changed) > 0 && unfinished == deployPlan:
		chosen = deployPlan
	case due || unfinished != "":
		chosen = update
	}

	deploys := chosen == update || chosen == deployPlan
	in.after.UpdateDue = due && !deploys
	if in.after.UpdateDue {
		in.warnf(noOrigin, "%s has changes that the plan %s may not deploy; the next apply that triggers no other plan runs %s", in.name, chosen, update)
	} else if !deploys && len(untriggered) > 0 {
		in.warnf(noOrigin, "the change to %s reaches only the objects of the plan %s; others get it when %s next runs", listed(untriggered), chosen, update)
	}
	if unfinished != "" && unfinished != chosen && unfinished != update && !in.wasRefused() {
		in.warnf(noOrigin, "the plan %s of %s did not finish, and is given up, as %s runs now", unfinished, in.name, chosen)
	}
	return chosen
}

func triggering(parameters []*parameter, planName string) []*parameter {
	return slices.DeleteFunc(slices.Clone(parameters), func(p *parameter) bool { return p.trigger != planName })
}

func listed(parameters []*parameter) string {
	list := make([]string, len(parameters))
	for i, p := range parameters {
		list[i] = p.name
	}
	return strings.Join(list, ", ")
}
