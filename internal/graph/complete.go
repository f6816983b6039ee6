package graph

import (
	"slices"

	"github.com/settle/settle/report"
)

// StepSet holds plans, phases and steps by their paths.
type StepSet map[string]bool

// CompleteSteps returns those of the steps that are complete.
func CompleteSteps(steps []report.Step) StepSet {
	set := StepSet{}
	for _, step := range steps {
		if step.Status == report.StepComplete {
			set[joinPath(step.Path)] = true
		}
	}
	return set
}

// Has reports whether the set holds the step with this path.
func (s StepSet) Has(path []string) bool { return s[joinPath(path)] }

// Remove takes out the step with this path.
func (s StepSet) Remove(path []string) { delete(s, joinPath(path)) }

// Reachable returns the nodes that can have started while only these steps were complete.
func (g *Graph) Reachable(complete StepSet) map[*Node]bool {
	reachable := make(map[*Node]bool, len(g.Nodes))
	for _, node := range componentsOf(g.Nodes).order {
		isHeld := slices.ContainsFunc(node.After, func(edge Edge) bool { return !reachable[edge.On] })
		reachable[node] = !isHeld && (node.Ends == nil || complete.Has(node.Ends))
	}
	return reachable
}

// WithComplete returns a copy of the graph in which these steps are complete from the start.
// Their nodes become plain barriers, so whatever waited for them still waits for all that came before.
func (g *Graph) WithComplete(complete StepSet) *Graph {
	rest := &Graph{Nodes: make([]*Node, len(g.Nodes)), Steps: slices.Clone(g.Steps), Warnings: g.Warnings}
	for i, node := range g.Nodes {
		rest.Nodes[i] = new(*node)
		if complete.Has(node.Step) {
			rest.Nodes[i] = &Node{id: i}
		}
	}
	for i, node := range g.Nodes {
		edges := slices.Clone(node.After)
		for j := range edges {
			edges[j].On = rest.Nodes[edges[j].On.id]
		}
		rest.Nodes[i].After = edges
	}
	for i, step := range rest.Steps {
		if complete.Has(step.Path) {
			rest.Steps[i].Status = report.StepComplete
		}
	}
	return rest
}
