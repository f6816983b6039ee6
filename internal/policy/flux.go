package policy

import "strings"

const fluxPrefix = "kustomize.toolkit.fluxcd.io/"

// readFlux reads labels as well as annotations, as Flux does.
func (r *reading) readFlux() {
	for _, name := range [...]string{fluxPrefix + "prune", fluxPrefix + "force", fluxPrefix + "ssa", fluxPrefix + "reconcile"} {
		if value, _ := label(r.Object, name); value != "" {
			r.readFluxMark(name, value)
		}
		if value := r.annotations[name]; value != "" {
			r.readFluxMark(name, value)
		}
	}
}

func (r *reading) readFluxMark(name, value string) {
	switch strings.TrimPrefix(name, fluxPrefix) + ": " + strings.ToLower(strings.TrimSpace(value)) {
	case "prune: enabled", "force: disabled", "ssa: override", "reconcile: enabled":
	case "prune: disabled":
		r.keep(name, value)
	case "force: enabled":
		r.allowReplace(ReplaceOnImmutable)
	case "ssa: merge":
		r.KeepManagers = true
	case "ssa: ifnotpresent":
		r.limitWrite(CreateOnly)
	case "ssa: ignore", "reconcile: disabled":
		r.limitWrite(Ignore)
		r.keep(name, value)
	default:
		if name == fluxPrefix+"prune" {
			r.keep(name, value)
			r.notes.warn(r.Ref(), `%s is not understood, and is taken to mean "disabled"`, mark(name, value))
		} else {
			r.notHonoured(mark(name, value), "the value is unknown")
		}
	}
}
