package graph

import (
	"github.com/settle/settle/internal/policy"
	"github.com/settle/settle/manifest"
	"github.com/settle/settle/report"
)

// rank decides which edge yields where several would make a cycle: the one of the highest rank.
type rank int

const (
	// required edges never yield. A cycle among them is an error.
	required rank = iota
	// essential edges are those without which the server refuses the request.
	essential
	// asked edges come from annotations that are allowed to yield.
	asked
	// named edges lead to what an object names, or what else its pods need.
	named
	// served edges lead to the backends of webhooks and aggregated APIs.
	served
	// staged edges hold objects back until the hooks before them have run.
	staged
	// cautious edges guard against a need that may not be there.
	cautious
	rankCount
)

// link is an edge that is not yet known to be free of cycles.
type link struct {
	node *Node
	Edge
	// why names the source of a required edge, for the error about a cycle.
	why string
}

// builder gathers nodes and links.
type builder struct {
	Graph
	links [rankCount][]link
	// awaited holds the nodes for objects outside the input.
	awaited map[manifest.Ref]*Node
	// stepAt finds a step by its path, joined.
	stepAt map[string]int
}

func (b *builder) add(node *Node) *Node {
	node.id = len(b.Nodes)
	b.Nodes = append(b.Nodes, node)
	return node
}

func (b *builder) addItem(action Action, item policy.Item) *Node {
	if action == Apply && item.Write == policy.AwaitOnly {
		action = Await
	}
	return b.add(&Node{Action: action, Ref: item.Ref(), Item: item})
}

// wait makes node wait for an edge. An edge on nothing is always satisfied.
func (b *builder) wait(node *Node, edge Edge, r rank, why string) {
	if edge.On != nil && (edge.On != node || r == required) {
		b.links[r] = append(b.links[r], link{node, edge, why})
	}
}

// all returns one edge that stands for reaching a milestone on each of the nodes.
func (b *builder) all(nodes []*Node, until Milestone) Edge {
	switch len(nodes) {
	case 0:
		return Edge{}
	case 1:
		return Edge{nodes[0], until}
	}
	barrier := b.add(&Node{})
	for _, node := range nodes {
		b.wait(barrier, Edge{node, until}, required, "")
	}
	return Edge{barrier, until}
}

// stage is a part of a run. It is over when its last nodes are ready, and those of the stage before too.
// The barrier for its end is made only if something waits for it.
type stage struct {
	last []*Node
}

func (b *builder) endOf(s *stage) Edge {
	end := b.all(s.last, Ready)
	if end.On != nil {
		s.last = []*Node{end.On}
	}
	return end
}

// follow starts the nodes after a stage, and returns the stage that they make.
func (b *builder) follow(before *stage, nodes []*Node, r rank, why string) *stage {
	if len(nodes) == 0 {
		return before
	}
	start := b.endOf(before)
	for _, node := range nodes {
		b.wait(node, start, r, why)
	}
	return &stage{last: append(nodes[:len(nodes):len(nodes)], before.last...)}
}

func (b *builder) step(path []string) *report.Step { return &b.Steps[b.stepAt[joinPath(path)]] }
