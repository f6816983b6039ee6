// Package render renders tenants' sources in worker processes, so that one that hangs or takes too much memory harms no other.
package render

import "github.com/settle/settle/report"

// Job is all that a worker needs to render one input.
type Job struct {
	// Name stands for the source in messages.
	Name string
	// Files are the source's files by name. Data is an archive or one file of manifests, in their place.
	Files map[string][]byte
	Data  []byte
	// Path is the folder within the source to render.
	Path string
	// Values are merged in order, so later ones win.
	Values []Values
	// Instance, if it is set, is rendered in place of any files.
	Instance *Instance
	// From has the location and the digest for the app's history.
	From report.Source
}

// Values is one layer of a chart's values, or of a package's parameters.
type Values struct {
	Name string
	// Data is YAML or JSON.
	Data []byte
	// Secret has the values masked in all output.
	Secret bool
}
