package change

import (
	"errors"
	"slices"

	"github.com/settle/settle/internal/fault"
	"github.com/settle/settle/internal/graph"
	"github.com/settle/settle/report"
)

// Decision is the answer of [Decide]: questions, or else a change and the order in which its tasks run.
type Decision struct {
	Questions Questions
	Change    Change
	// Graph has the change's tasks. That of a delete has its deletions too.
	Graph *graph.Graph
}

// Decide works out what a run does. An error refuses the run, and comes with the warnings so far.
func Decide(in Intent, observed Observed) (Decision, error) {
	f := newFacts(observed)
	seekObjects(in, f)
	missing := missingNamespaces(in, f)
	moves := decideMoves(in, f)
	if !f.questions.IsEmpty() {
		return Decision{Questions: f.questions}, nil
	}

	c := Change{Operation: in.Operation, App: in.App, Options: in.Options, Revision: in.Revision, Import: in.Import, Moves: moves}
	c.Controller = in.Controller
	if p := in.Input.Plan; p != nil {
		c.Plan = &PlanRun{Name: p.Name, Idle: !HasWork(p)}
	}
	for _, predecessor := range f.Predecessors {
		c.Takeovers = append(c.Takeovers, predecessor.Name)
	}
	c.Resumable = resumableOf(in, f.Record.Summary)
	c.Inherited = inherited(in, f)
	rules := NewRules(in, c, f.ledger)

	g := in.graph
	var err error
	switch in.Operation {
	case report.Forget:
		g = &graph.Graph{}
		c.Dismantling = f.Record.Dismantling
		c.Removals, err = decidePartings(in, f, rules.Owner)
	case report.Delete:
		c.Removals = decideRemovals(in, f, rules.Owner, rules.Held())
		c.RunsHooks = !in.Options.NoHooks && f.Record.Installed
		c.Dismantling = f.Record.Dismantling
		g, err = orderDeletion(in, c)
		if err == nil {
			g, err = withoutHarmfulHooks(in, &c, g, rules.Owner)
		}
		f.seekNodes(g)
		g, c.Resumed = resume(in, c, g, f, rules.Owner)
		c.Tasks = decideTasks(g, f, rules)
	default:
		discountContents(g, f)
		g, c.Resumed = resume(in, c, g, f, rules.Owner)
		c.Tasks = decideTasks(g, f, rules)
		f.isWritten = areIdle(c.Tasks)
		c.Removals = decideRemovals(in, f, rules.Owner, unwanted(in, f, rules.Owner))
		c.Defers = in.Options.Staged && hasWorkToDefer(c, f)
	}
	c.Warnings = slices.Concat(g.Warnings, adoptionWarnings(in, g, f, rules.Owner), sharingWarnings(c.Tasks, g))
	if err == nil {
		err = fault.Refuse(errors.Join(checkNamespaces(in.App, in.graph, missing), checkOwners(c, g, f, rules.Owner), checkPruneLimit(c)))
	}
	if err == nil {
		err = fault.Refuse(checkMistakes(in, c, f, rules.Owner))
	}
	if err == nil {
		err = fault.Refuse(checkStoredData(&c, g, f, rules))
	}
	if !f.questions.IsEmpty() {
		return Decision{Questions: f.questions}, nil
	}

	if in.App.Name != "" {
		c.Contents = openingContents(in, c, g, f, rules.Owner)
		c.UpdatesRecord = updatesRecord(c, f.Record)
	}
	return Decision{Change: c, Graph: g}, err
}

// seekObjects asks for every object of the graph, the record and the predecessors' records. A test needs only its own.
func seekObjects(in Intent, f *facts) {
	if in.graph != nil {
		f.seekNodes(in.graph)
	}
	if in.Operation == report.Test {
		return
	}
	for _, member := range f.Record.Members {
		f.seek(member.Ref, member.Version)
	}
	for _, predecessor := range f.Predecessors {
		for _, ref := range predecessor.Objects {
			f.seek(ref, "")
		}
	}
}
