package kustomize

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"
)

// warnOfDeprecated makes warnings of kustomize's notices about one file. A remote base is not the user's to mend, and gets none.
func (in *inflater) warnOfDeprecated(path string, k types.Kustomization) {
	if !in.isLocal(path) {
		return
	}
	for _, notice := range *k.CheckDeprecatedFields() {
		warning := in.shown(path) + ": " + strings.TrimPrefix(notice, "# Warning: ")
		// A base is read once for each overlay that names it.
		if !slices.Contains(in.reported.Warnings, warning) {
			in.reported.Warnings = append(in.reported.Warnings, warning)
		}
	}
}
