package kudo

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/Masterminds/semver/v3"

	"github.com/settle/settle/source"
)

// memoryFormat must rise with any change that an older settle would misread. Every older format stays readable.
const memoryFormat = 1

// memory is kept in the app's record. It is stored when a run begins, so only the next run learns whether it came true.
type memory struct {
	Format int `json:"kudoFormat"`
	// Salt keys the hashes, which anyone who can read pods sees.
	Salt string `json:"salt,omitempty"`
	// Configs holds the digest of each ConfigMap and Secret as a plan last applied it.
	Configs map[string]string `json:"configs,omitempty"`
	// Basis is that of the plan that has begun.
	Basis    *hashBasis      `json:"basis,omitempty"`
	Instance *instanceMemory `json:"instance"`
}

type instanceMemory struct {
	Operator string `json:"operator"`
	// state is what the last run asked for.
	state
	// Begun is the plan of the run that stored this.
	Begun string `json:"begun,omitempty"`
	// Unfinished is a plan that an earlier run is known to have left.
	Unfinished string `json:"unfinished,omitempty"`
	// Completed is the state at the last plan that completed. It is stored only beside Begun or Unfinished,
	// and is nil there until the first deploy has completed.
	Completed *state `json:"completed,omitempty"`
	// UpdateDue says that a change has not been deployed, because another plan ran in its place.
	UpdateDue bool `json:"updateDue,omitempty"`
	// Pipes maps each key to the object that was last made for it.
	Pipes    map[string]string          `json:"pipes,omitempty"`
	Children map[string]*instanceMemory `json:"children,omitempty"`
}

// state is a version of a package, with values for its parameters.
type state struct {
	Version string `json:"version"`
	Digest  string `json:"digest"`
	// Given holds every value that a run has named.
	Given map[string]string `json:"given,omitempty"`
	// Pinned holds the values of immutable parameters.
	Pinned map[string]string `json:"pinned,omitempty"`
	// Defaults has an entry for every parameter that the version declares.
	Defaults map[string]string `json:"defaults,omitempty"`
}

// value returns the value in effect, and whether the version declares the parameter.
func (s *state) value(name string) (string, bool) {
	for _, values := range []map[string]string{s.Pinned, s.Given, s.Defaults} {
		if value, ok := values[name]; ok {
			return value, true
		}
	}
	return "", false
}

// recall returns the memory as it stands now that the last run's outcome is known. It has no instance for a new app,
// or for one that came from another kind of source.
func recall(past source.Past) (memory, error) {
	var heading struct {
		Format int `json:"kudoFormat"`
	}
	if json.Unmarshal(past.Memory, &heading) != nil || heading.Format == 0 {
		if bytes.Contains(past.Memory, []byte(`"kudoFormat"`)) {
			return memory{}, errDamagedMemory
		}
		return memory{}, nil
	}
	if heading.Format > memoryFormat {
		return memory{}, fmt.Errorf("the app's parameters are stored in format %d, and this settle reads up to %d; use a newer settle",
			heading.Format, memoryFormat)
	}
	var m memory
	if json.Unmarshal(past.Memory, &m) != nil || !m.Instance.isSound() {
		return memory{}, errDamagedMemory
	}
	m.Instance = m.Instance.concluded(past.Installed && past.UnfinishedPlan == "")
	if !past.MayResume {
		m.Basis = nil
	}
	if past.UnfinishedPlan == cleanupPlan {
		m.Instance.needDeploy()
	}
	return m, nil
}

var errDamagedMemory = errors.New("the parameters stored in the app's record are damaged; restore the record, or delete the app")

func (m *instanceMemory) isSound() bool {
	if m == nil {
		return false
	}
	for _, child := range m.Children {
		if !child.isSound() {
			return false
		}
	}
	_, err := semver.NewVersion(m.Version)
	if err == nil && m.Completed != nil {
		_, err = semver.NewVersion(m.Completed.Version)
	}
	return err == nil
}

// concluded returns a copy in which no plan is begun. When a run fails, nothing says which of its children
// completed, so all that began count as unfinished.
func (m *instanceMemory) concluded(succeeded bool) *instanceMemory {
	out := *m
	if m.Begun != "" && succeeded {
		out.Unfinished, out.Completed = "", nil
	} else {
		out.Unfinished = cmp.Or(m.Begun, m.Unfinished)
	}
	out.Begun, out.Children = "", map[string]*instanceMemory{}
	for name, child := range m.Children {
		out.Children[name] = child.concluded(succeeded)
	}
	return &out
}

// needDeploy follows a delete that stopped partway, after which anything may be missing.
func (m *instanceMemory) needDeploy() {
	m.Completed, m.Unfinished = m.lastCompleted(), deployPlan
	for _, child := range m.Children {
		child.needDeploy()
	}
}

// lastCompleted is nil until an instance is installed.
func (m *instanceMemory) lastCompleted() *state {
	switch {
	case m == nil:
		return nil
	case m.Begun == "" && m.Unfinished == "":
		return &m.state
	}
	return m.Completed
}

// encode returns the stored bytes if they already mean the same, so that a run with nothing to do changes no record.
func (m memory) encode(before memory, stored json.RawMessage) (json.RawMessage, error) {
	now, err := json.Marshal(m)
	if err != nil {
		return nil, err
	}
	if earlier, err := json.Marshal(before); err == nil && bytes.Equal(now, earlier) {
		return stored, nil
	}
	return now, nil
}
