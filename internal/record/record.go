// Package record keeps an app's members, progress and revisions in Secrets, and its lock in a Lease.
// docs/record.md describes the format.
package record

import (
	"encoding/json"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/settle/settle/manifest"
	"github.com/settle/settle/report"
)

// Format is the version of the stored form. A record of a later one is refused.
const Format = 1

// Record is all that is remembered of an app. The zero value is a new app.
type Record struct {
	Summary
	Contents

	// stored is how the record stands in the cluster, and zero until it does.
	stored stored
}

// Summary is the small part of a record, which changes as a run goes on.
type Summary struct {
	Run report.Run `json:"run"`
	// Holder is the identity under which Run held the lock.
	Holder    string     `json:"holder"`
	Revisions []Revision `json:"revisions,omitempty"`
	// Count is the number of members.
	Count int `json:"count"`
	// Installed is true once a run has succeeded.
	Installed bool `json:"installed,omitempty"`
	// Adopting is true from the start of a takeover until the old tool's record is retired.
	Adopting bool `json:"adopting,omitempty"`
	// Dismantling is true once a delete is past its first hooks, which could not run again without what it has deleted.
	Dismantling bool `json:"dismantling,omitempty"`
	// LeavingTo is the tool that an unfinished forget hands the objects to.
	LeavingTo string `json:"leavingTo,omitempty"`
	// Controller stays while its object is suspended and people deploy the app.
	Controller Controller `json:"controller,omitzero"`
	// UnfinishedPlan names the last plan, until it completes.
	UnfinishedPlan string `json:"unfinishedPlan,omitempty"`
	// Resumable is set while Run has a plan under way, and stays if that is cut off. The first release stored none.
	Resumable Resumable `json:"resumable,omitzero"`
}

// Resumable identifies the plan of a run, so that a later run of the same one can leave out the steps that are complete.
type Resumable struct {
	Digest string `json:"digest"`
	// NoWait says that the run did not wait for its last steps.
	NoWait bool `json:"noWait,omitempty"`
}

// Contents is the large part of a record.
type Contents struct {
	Members []Member `json:"members"`
	// LetGo are former members that were left in the cluster. A Namespace or CRD is not deleted from under them.
	LetGo []Member `json:"letGo,omitempty"`
	// Memory is the source's own.
	Memory json.RawMessage `json:"memory,omitempty"`
	// Values are those that the last run gave its charts.
	Values json.RawMessage `json:"values,omitempty"`
	// Decrypted is sorted by value.
	Decrypted []Decrypted `json:"decrypted,omitempty"`
}

// Member is an object that the app has, or that a run may have created.
type Member struct {
	manifest.Ref
	Version string    `json:"version"`
	UID     types.UID `json:"uid,omitempty"`
	// Pending says that a run set out to write the object and has not recorded the outcome, so UID may be out of date.
	Pending bool `json:"pending,omitempty"`
	// Sent and Live are digests of the last write and of the server's answer.
	Sent string `json:"sent,omitempty"`
	Live string `json:"live,omitempty"`
	Role Role   `json:"role,omitempty"`
	// Test marks a hook that last ran as a test.
	Test bool `json:"test,omitempty"`
	// KeepOnPrune and KeepOnDelete hold the manifest's mark, which a create-only object may lack in the cluster.
	KeepOnPrune  string `json:"keepOnPrune,omitempty"`
	KeepOnDelete string `json:"keepOnDelete,omitempty"`
	// Unawaited is set for an object whose readiness does not count.
	Unawaited bool `json:"unawaited,omitempty"`
	// AdoptedFrom names a tool whose marks stayed on the object when it was adopted. They do not mean that it has been taken since.
	AdoptedFrom string `json:"adoptedFrom,omitempty"`
	// MovedFrom is the app that handed the object over, as "namespace/name".
	MovedFrom string `json:"movedFrom,omitempty"`
}

// Role says how an object came to be a member.
type Role string

// The roles.
const (
	Plain Role = ""
	Hook  Role = "hook"
	Step  Role = "plan"
	// Dropped is for an object that the input no longer has, and that was kept.
	Dropped Role = "dropped"
)

// GroupVersionKind returns the kind at the version that was last written.
func (m Member) GroupVersionKind() schema.GroupVersionKind {
	return m.GroupKind().WithVersion(m.Version)
}

// Revision is one distinct input.
type Revision struct {
	report.Revision
	// Digest and PlanDigest tell whether a later input is the same. The second is empty for an input with no plan.
	Digest     string `json:"digest"`
	PlanDigest string `json:"planDigest,omitempty"`
	// GivenDigest tells whether the snapshot has a later input's values and versions. The first release stored none.
	GivenDigest string `json:"givenDigest,omitempty"`
	// TestsDigest does the same for the snapshot's Tests. It is empty if there are none.
	TestsDigest string `json:"testsDigest,omitempty"`
	// Packages names the charts and packages that the input came from.
	Packages []string `json:"packages,omitempty"`
	// Blob holds the [Snapshot].
	Blob string `json:"blob"`
	// Unstored is set until the snapshot is known to be stored.
	Unstored bool `json:"unstored,omitempty"`
	// ImportedFrom identifies the revision of another tool that this one is a copy of.
	ImportedFrom string `json:"importedFrom,omitempty"`
	// NoDeleteHooks says that a delete loses nothing if it cannot read the snapshot.
	NoDeleteHooks bool `json:"noDeleteHooks,omitempty"`
}

// Exists reports whether the record is in the cluster.
func (r *Record) Exists() bool { return r.stored.version != "" }

// SameAs reports whether two reads saw the same record.
func (r *Record) SameAs(other *Record) bool { return r.stored.version == other.stored.version }

// Latest returns the last revision, or nil.
func (s *Summary) Latest() *Revision {
	if len(s.Revisions) == 0 {
		return nil
	}
	return &s.Revisions[len(s.Revisions)-1]
}

// LastGood returns the last revision before this number that settled, or nil. One that was seen to work goes before one that was not.
func (s *Summary) LastGood(before int) *Revision {
	var unverified *Revision
	for i, revision := range slices.Backward(s.Revisions) {
		switch {
		case revision.Number >= before || revision.Outcome != report.Settled:
		case !revision.Unverified:
			return &s.Revisions[i]
		case unverified == nil:
			unverified = &s.Revisions[i]
		}
	}
	return unverified
}

// Trim drops all but the last keep revisions and the last good one.
func (s *Summary) Trim(keep int) {
	keep = max(keep, 1)
	if len(s.Revisions) <= keep {
		return
	}
	oldest, good := s.Revisions[len(s.Revisions)-keep].Number, 0
	if revision := s.LastGood(s.Latest().Number + 1); revision != nil {
		good = revision.Number
	}
	s.Revisions = slices.DeleteFunc(s.Revisions, func(r Revision) bool { return r.Number < oldest && r.Number != good })
}

// Abandon records that the run in progress has died.
func (s *Summary) Abandon() {
	s.Run.Outcome = report.Abandoned
	s.updateAttempt()
	if latest := s.Latest(); latest != nil && latest.Outcome == report.Running {
		latest.Outcome = report.Abandoned
	}
}
