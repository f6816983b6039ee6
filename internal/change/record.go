package change

import (
	"bytes"
	"cmp"
	"reflect"
	"slices"
	"time"

	"github.com/settle/settle/internal/graph"
	"github.com/settle/settle/internal/policy"
	"github.com/settle/settle/internal/record"
	"github.com/settle/settle/report"
)

// openingContents lists what the graph may write beside the old members, so that a run which dies leaves no orphan.
func openingContents(in Intent, c Change, g *graph.Graph, f *facts, owner Owner) record.Contents {
	members := record.NewLedger(f.Record.Members)
	if c.Resumed != nil {
		c.Resumed.noteOutcomes(members, f, owner)
	}
	for _, task := range c.Tasks {
		node := g.Nodes[task.Node]
		switch {
		case !node.Writes():
		case task.Live != nil && node.Item.Write == policy.CreateOnly && !owner.MayWrite(task.Live):
			members.Forget(task.Ref)
		case task.Action == Leave && IsShareable(node.Item) && !owner.Uses(task.Live):
			members.Forget(task.Ref)
		default:
			members.Update(task.Ref, func(m *record.Member) {
				m.Version = node.Kind().Version
				m.Role = roleOf(node)
				m.Test = node.Test
				m.Pending = m.Pending || !task.Action.isIdle()
				m.Unawaited = node.Item.NoWait
				m.KeepOnPrune, m.KeepOnDelete = keepMarks(node.Item.Keep)
			})
		}
	}
	for _, move := range c.Moves {
		members.Update(move.Ref, func(m *record.Member) {
			m.MovedFrom = record.App(move.From).String()
			// The marks that an old tool left on the object come with it.
			m.AdoptedFrom = claimant(f.live(move.Ref))
		})
	}
	contents := record.Contents{Memory: f.Record.Memory, Values: f.Record.Values, Decrypted: f.Record.Decrypted}
	if !c.EndsApp() && in.Operation != report.Test {
		contents.Memory = in.Input.Memory
		contents.Values = in.Input.Values
		contents.Decrypted = keptDecrypted(in.Revision, in.Input.Decrypted, f.Record)
		// The cluster will never show the keep marks of a member that the input now leaves alone.
		for _, item := range in.Input.Items {
			if _, member := members.Get(item.Ref()); member && item.Write >= policy.AwaitOnly {
				members.Update(item.Ref(), func(m *record.Member) { m.KeepOnPrune, m.KeepOnDelete = keepMarks(item.Keep) })
			}
		}
	}
	contents.Members = members.Members()
	contents.LetGo = slices.DeleteFunc(slices.Clone(f.Record.LetGo), func(m record.Member) bool { return f.isAbsent(m.Ref) })
	return contents
}

func roleOf(node *graph.Node) record.Role {
	switch {
	case node.Item.Hook != nil:
		return record.Hook
	case len(node.Step) > 0:
		return record.Step
	}
	return record.Plain
}

// Begin notes in a record's summary that the change is under way.
func (c Change) Begin(s *record.Summary, by string, now time.Time) {
	s.Revisions = slices.Clone(s.Revisions)
	if s.Run.Outcome == report.Running {
		s.Abandon()
	}
	earlierSteps := s.Run.Steps
	s.Run = report.Run{Operation: c.Operation, Outcome: report.Running, Revision: c.Revision.Number, By: by, Started: now}
	s.Resumable = c.Resumable
	s.Dismantling = c.Dismantling
	s.LeavingTo = c.Options.LeaveTo
	if c.Operation == report.Forget {
		return
	}
	if c.Operation == report.Delete {
		// Should the delete not finish, the next apply must deploy again.
		if latest := s.Latest(); latest != nil && latest.PlanDigest != "" {
			s.UnfinishedPlan = "cleanup"
		}
		return
	}
	s.Adopting = len(c.Takeovers) > 0
	s.Controller = cmp.Or(c.Controller, s.Controller)
	c.Import.addTo(s)
	switch {
	case c.Plan == nil:
		s.UnfinishedPlan = ""
	case !c.Plan.Idle:
		s.UnfinishedPlan = c.Plan.Name
	case s.UnfinishedPlan == "":
		s.Run.Steps = earlierSteps
	}
	if c.Revision.IsSettled {
		s.Latest().Packages = c.Revision.Packages
		return
	}
	revision := c.Revision.Revision
	revision.Unstored = c.Revision.Snapshot != nil
	revision.Outcome = report.Running
	revision.By = by
	revision.Time = now
	if c.Revision.IsNew {
		s.Revisions = append(s.Revisions, revision)
	} else {
		revision.Details = s.Latest().Details
		*s.Latest() = revision
	}
}

// NoteStored notes in a record's summary that the change's snapshot is stored. Until then a settled revision keeps the one that it has.
func (c Change) NoteStored(s *record.Summary) {
	latest := s.Latest()
	latest.Blob = c.Revision.Blob
	latest.Unstored = false
	latest.GivenDigest = c.Revision.GivenDigest
	latest.TestsDigest = c.Revision.TestsDigest
	latest.NoDeleteHooks = c.Revision.NoDeleteHooks
}

// End notes in a record's summary how the change has ended.
func (c Change) End(s *record.Summary, outcome report.Outcome, now time.Time) {
	s.Run.Outcome = outcome
	s.Run.Finished = now
	if c.EndsApp() {
		return
	}
	// A settled revision stays so, unless this is the first run to wait for it.
	verifies := c.Revision.Unverified && !c.Options.NoWait && outcome != report.Interrupted
	if !c.Revision.IsSettled || verifies {
		s.Latest().Outcome = outcome
		s.Latest().Unverified = c.Options.NoWait && outcome == report.Settled
	}
	if outcome == report.Settled {
		s.Installed = true
		s.Adopting = s.Adopting && !c.CompletesTakeover()
		s.UnfinishedPlan = ""
	}
	s.Trim(c.Options.History)
}

// Note brings the members in line with a removal that deletes nothing.
func (r Removal) Note(members *record.Ledger) {
	switch _, member := members.Get(r.Ref); {
	case r.Action == Keep && member:
		members.Update(r.Ref, func(m *record.Member) { m.Role = record.Dropped })
	case r.Action == Forget || r.Action == Release || r.Action == Disown:
		members.Forget(r.Ref)
	}
}

// updatesRecord plays a successful run on a copy of the record, and compares the two.
func updatesRecord(c Change, before record.Record) bool {
	lastWasGood := before.Run.Outcome == report.Settled && before.Run.Operation != report.Delete
	if c.Operation != report.Apply || !lastWasGood || !c.Revision.IsSettled || c.Revision.Snapshot != nil ||
		len(c.Takeovers) > 0 || c.Plan != nil && !c.Plan.Idle {
		return true
	}
	after := before.Summary
	c.Begin(&after, "", time.Time{})
	c.End(&after, report.Settled, time.Time{})
	after.Run = before.Run
	members := record.NewLedger(c.Contents.Members)
	if !c.Defers {
		for _, removal := range c.Removals {
			removal.Note(members)
		}
	}
	return !reflect.DeepEqual(after, before.Summary) ||
		!slices.Equal(members.Members(), before.Members) ||
		!slices.Equal(c.Contents.Decrypted, before.Decrypted) ||
		!bytes.Equal(c.Contents.Values, before.Values) ||
		!bytes.Equal(c.Contents.Memory, before.Memory)
}
