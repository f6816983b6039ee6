package policy

import (
	"slices"
	"strings"
)

// readOthers serves Nelm and krane. Of their annotations only the one that prevents a loss is honoured.
func (r *reading) readOthers() {
	const nelmPrefix, kranePrefix, advice = "werf.io/", "krane.shopify.io/", "use the settle.dev/ annotations"
	for short, value := range r.withPrefix(nelmPrefix) {
		switch {
		case short == "resource-policy":
			for _, entry := range commaList(value) {
				if entry == "keep" || entry == "skip-delete" {
					r.keep(nelmPrefix+short, value)
				} else {
					r.notHonoured(mark(nelmPrefix+short, entry), advice)
				}
			}
		case slices.Contains([]string{"weight", "deploy-on", "ownership", "delete-policy", "delete-propagation", "track-termination-mode", "fail-mode"}, short),
			strings.HasPrefix(short, "deploy-dependency-"), strings.HasPrefix(short, "delete-dependency-"):
			r.notHonoured(nelmPrefix+short, advice)
		}
	}
	for short := range r.withPrefix(kranePrefix) {
		r.notHonoured(kranePrefix+short, advice)
	}
}
