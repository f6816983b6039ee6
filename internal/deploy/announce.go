package deploy

import (
	"github.com/settle/settle/internal/graph"
	"github.com/settle/settle/manifest"
	"github.com/settle/settle/report"
	"github.com/settle/settle/status"
)

// announceGraph sends the plan event, and shows each of the graph's objects as pending.
func (c *call) announceGraph(g *graph.Graph, plan report.Plan) {
	var refs []manifest.Ref
	listed := map[manifest.Ref]bool{}
	for _, node := range g.Nodes {
		if !hasObject(node) || listed[node.Ref] {
			continue
		}
		listed[node.Ref], refs = true, append(refs, node.Ref)
		if node.Action != graph.Delete {
			plan.Objects++
		}
	}
	plan.App, plan.Namespace, plan.Steps = c.App.Name, c.App.Namespace, g.Steps
	c.journal.Emit(report.Event{Type: report.PlanEvent, Plan: &plan})
	for _, ref := range refs {
		c.journal.Status(ref, status.Verdict{State: status.Pending})
	}
}
