package app

import "regexp"

// fieldOf gives the App's field for each option that a message of the library may name.
var fieldOf = map[string]string{
	"ApplyOptions.Adopt":             "spec.adopt",
	"ApplyOptions.AllowDataLoss":     "spec.allowDataLoss",
	"ApplyOptions.AllowEmpty":        "spec.allowEmpty",
	"ApplyOptions.RollbackOnFailure": "spec.rollbackOnFailure",
	"Patience.Timeout":               "spec.timeout",
}

var option = regexp.MustCompile(`\b(?:\w+\.Options|\w+Options|Patience)\.(\w+)`)

// withFields rewrites the remedies in a message of the library, which name Go options, for someone who has an App.
func withFields(message string) string {
	return option.ReplaceAllStringFunc(message, func(name string) string {
		if field, isField := fieldOf[name]; isField {
			return field
		}
		return "the option " + option.FindStringSubmatch(name)[1] + " (the settle command has it, and an App does not)"
	})
}
