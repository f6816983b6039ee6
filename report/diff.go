package report

import "github.com/settle/settle/manifest"

// Diff is what an apply would do.
type Diff struct {
	// Changes leaves out what would stay as it is. It is empty when the cluster already matches.
	Changes   []Change  `json:"changes,omitempty"`
	Unchanged int       `json:"unchanged"`
	Warnings  []Warning `json:"warnings,omitempty"`
}

// Change is what would happen to one object.
type Change struct {
	Object manifest.Ref `json:"object"`
	// Action is Created, Configured, Replaced or Deleted.
	Action Action `json:"action"`
	// Unified is a unified diff of the object's YAML, without colour. Secret values are masked.
	Unified string `json:"diff"`
	// Note qualifies the change, as when the server could not validate it yet.
	Note string `json:"note,omitempty"`
}
