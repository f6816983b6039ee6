package kudo

import (
	"encoding/json"
	"maps"

	"github.com/settle/settle/source"
)

// hashBasis is what the hashes of a plan were made from. A plan that was cut off goes on only if it renders
// the same again, though its Pipes have run since, or its Jobs have made Secrets that its pods mount.
type hashBasis struct {
	// Plan is a digest of the plan before it had hashes, and of its parameters.
	Plan string `json:"plan"`
	// Applied and Foreign are those of the hasher: the first as the plan found it, the second as it left it.
	Applied map[string]string `json:"applied,omitempty"`
	Foreign map[string]string `json:"foreign,omitempty"`
}

// start returns the basis for a plan that is about to be stamped, or nil for one with nothing to run.
// If the plan is the one that was cut off, the hasher goes back to that run's basis.
func (h *hasher) start(in source.Input, cutOff *hashBasis) *hashBasis {
	content, err := json.Marshal([]any{in.Plan, in.Parameters})
	// A plan that is not JSON is refused later, with the place of the fault.
	if err != nil || len(in.Plan.Phases) == 0 || h.cluster == nil {
		return nil
	}
	digest := h.sum([]string{string(content)})
	if cutOff != nil && cutOff.Plan == digest {
		clear(h.applied)
		maps.Copy(h.applied, cutOff.Applied)
		maps.Copy(h.foreign, cutOff.Foreign)
	}
	return &hashBasis{Plan: digest, Applied: maps.Clone(h.applied), Foreign: h.foreign}
}
