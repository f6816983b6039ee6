package graph

// components sorts nodes into sets whose members all wait for each other, by Tarjan's algorithm.
type components struct {
	// of gives each node's set, by its id.
	of []int
	// order has each node after those that it waits for, cycles aside, and otherwise in the graph's order.
	order []*Node
}

func (c components) inCycle(l link) bool { return c.of[l.node.id] == c.of[l.On.id] }

func componentsOf(nodes []*Node) components {
	c := components{of: make([]int, len(nodes)), order: make([]*Node, 0, len(nodes))}
	reached := make([]int, len(nodes))
	var open []*Node
	count := 0

	// visit returns the earliest open node that can be reached from this one.
	var visit func(node *Node) int
	visit = func(node *Node) int {
		count++
		reached[node.id] = count
		earliest, depth := count, len(open)
		open = append(open, node)
		for _, edge := range node.After {
			if reached[edge.On.id] == 0 {
				earliest = min(earliest, visit(edge.On))
			} else if c.of[edge.On.id] == 0 {
				earliest = min(earliest, reached[edge.On.id])
			}
		}
		if earliest == reached[node.id] {
			for _, member := range open[depth:] {
				c.of[member.id] = earliest
			}
			c.order, open = append(c.order, open[depth:]...), open[:depth]
		}
		return earliest
	}
	for _, node := range nodes {
		if reached[node.id] == 0 {
			visit(node)
		}
	}
	return c
}

// pathSearch looks for a path within one component. It works from both ends, always
// from the cheaper, so that a barrier with thousands of edges is met and not crossed.
type pathSearch struct {
	ends  [2]searchEnd
	round int
}

type searchEnd struct {
	next [][]int
	// seen holds the last round in which this end reached each node.
	seen []int
}

func newPathSearch(nodes []*Node, parts components) *pathSearch {
	s := &pathSearch{}
	for i := range s.ends {
		s.ends[i] = searchEnd{next: make([][]int, len(nodes)), seen: make([]int, len(nodes))}
	}
	for _, node := range nodes {
		for _, edge := range node.After {
			if parts.of[node.id] == parts.of[edge.On.id] {
				s.add(node, edge.On)
			}
		}
	}
	return s
}

func (s *pathSearch) add(node, on *Node) {
	s.ends[0].next[node.id] = append(s.ends[0].next[node.id], on.id)
	s.ends[1].next[on.id] = append(s.ends[1].next[on.id], node.id)
}

func (s *pathSearch) waitsFor(node, on *Node) bool {
	s.round++
	queues, spent := [2][]int{{node.id}, {on.id}}, [2]int{}
	s.ends[0].seen[node.id], s.ends[1].seen[on.id] = s.round, s.round
	for len(queues[0]) > 0 && len(queues[1]) > 0 {
		side := 0
		if spent[1]+len(s.ends[1].next[queues[1][0]]) < spent[0]+len(s.ends[0].next[queues[0][0]]) {
			side = 1
		}
		here, there := s.ends[side], s.ends[1-side]
		next := here.next[queues[side][0]]
		queues[side], spent[side] = queues[side][1:], spent[side]+len(next)
		for _, id := range next {
			if there.seen[id] == s.round {
				return true
			}
			if here.seen[id] != s.round {
				here.seen[id] = s.round
				queues[side] = append(queues[side], id)
			}
		}
	}
	return false
}
