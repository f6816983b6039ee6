package deploy

import (
	"cmp"
	"fmt"

	"github.com/settle/settle/internal/record"
	"github.com/settle/settle/report"
	"github.com/settle/settle/source"
)

// revision is the one that a run makes, or tries again.
type revision struct {
	record.Revision
	// isNew says that the input differs from the last, and isSettled that it is the same as the last, which settled.
	isNew, isSettled bool
	// snapshot is nil when the stored one serves.
	snapshot []byte
}

func (ch *change) reviseFrom(past source.Past, description string) (revision, error) {
	if ch.store == nil {
		return revision{}, nil
	}
	in := ch.input
	encoded, err := record.Snapshot{Objects: in.Objects}.Encode()
	if err != nil {
		return revision{}, fmt.Errorf("the input cannot be written as JSON: %w", err)
	}
	next := record.Revision{Digest: record.Digest(encoded), Blob: record.NewBlobID()}
	if in.Plan != nil || in.Cleanup != nil {
		if encoded, err = (record.Snapshot{Objects: in.Objects, Plan: in.Plan, Cleanup: in.Cleanup}).Encode(); err != nil {
			return revision{}, fmt.Errorf("the plan cannot be written as JSON: %w", err)
		}
		next.PlanDigest = record.Digest(encoded)
	}
	latest := ch.record.Latest()
	idle := in.Plan != nil && !hasWork(in.Plan)
	if latest != nil && latest.Digest == next.Digest && (latest.PlanDigest == next.PlanDigest || idle && latest.PlanDigest != "") {
		again := revision{Revision: *latest, isSettled: latest.Outcome == report.Settled}
		if !again.isSettled && !idle { // its run may have died before storing it
			again.Blob, again.snapshot = next.Blob, encoded
		}
		return again, nil
	}
	usual := "install"
	if hasWork(in.Plan) {
		usual = "plan " + in.Plan.Name
	} else if past.Installed {
		usual = "upgrade"
	}
	next.Revision = report.Revision{Number: past.Revision + 1, Objects: len(in.set.Items) + len(lastOfEach(planObjects(in.Plan))), Description: cmp.Or(description, usual)}
	return revision{Revision: next, isNew: true, snapshot: encoded}, nil
}

// verifies reports whether the run is the first to wait for a revision that has only been written.
func (ch *change) verifies() bool { return ch.revision.Unverified && !ch.NoWait }
