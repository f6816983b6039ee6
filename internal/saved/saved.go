// Package saved holds a change that is prepared and not begun, and its form in a file. docs/record.md describes the format.
package saved

import (
	"github.com/settle/settle/internal/change"
	"github.com/settle/settle/internal/policy"
	"github.com/settle/settle/report"
	"github.com/settle/settle/source"
)

// Change is all that it takes to show a run again, to decide it again, and to tell whether that decision is the same.
// It holds the values of Secrets.
type Change struct {
	App       string `json:"app,omitempty"`
	Namespace string `json:"namespace"`

	// These are the options that it was prepared with.
	Options           change.Options `json:"options"`
	UpgradeAPIs       bool           `json:"upgradeAPIs,omitempty"`
	ForceConflicts    bool           `json:"forceConflicts,omitempty"`
	Preflight         bool           `json:"preflight,omitempty"`
	RollbackOnFailure bool           `json:"rollbackOnFailure,omitempty"`
	DeleteStuckPods   bool           `json:"deleteStuckPods,omitempty"`

	// Input is what the source of an apply gave, and Target the revision that a rollback returns to.
	Input   source.Input   `json:"input"`
	Target  int            `json:"target,omitempty"`
	Choices policy.Choices `json:"choices,omitempty"`
	// Moves are the objects that it takes from other apps, and Lookups what its source read of the cluster.
	Moves   []change.Move   `json:"moves,omitempty"`
	Lookups []change.Lookup `json:"lookups,omitempty"`

	Cluster change.Identity `json:"cluster"`
	Basis   change.Basis    `json:"basis"`
	Diff    report.Diff     `json:"diff"`
	// Empty says that the run writes nothing.
	Empty bool `json:"empty,omitempty"`
}
