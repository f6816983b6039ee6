package graph

// pathSearch looks for a path within one component. It works from both ends, always
// from the cheaper, so that a barrier with thousands of edges is met and not crossed.
type pathSearch struct {
	ends  [2]searchEnd
	round int
	// origin is the node that was last asked about, and spent the edges followed since it was first asked about.
	// Once that has cost as much as finding all that it waits for, that is done and marked in ends[0].seen.
	origin   *Node
	spent    int
	complete bool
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

// add must be told of each new edge. Between two questions about one node, it may only be an edge on that node.
func (s *pathSearch) add(node, on *Node) {
	s.ends[0].next[node.id] = append(s.ends[0].next[node.id], on.id)
	s.ends[1].next[on.id] = append(s.ends[1].next[on.id], node.id)
}

func (s *pathSearch) waitsFor(node, on *Node) bool {
	if node != s.origin {
		s.origin, s.spent, s.complete = node, 0, false
	}
	if !s.complete && s.spent > len(s.ends[0].next) {
		s.markAll(node)
	}
	if s.complete {
		return s.ends[0].seen[on.id] == s.round
	}
	return s.meet(node, on)
}

func (s *pathSearch) markAll(node *Node) {
	s.round++
	s.complete = true
	end := s.ends[0]
	for queue := []int{node.id}; len(queue) > 0; queue = queue[1:] {
		for _, id := range end.next[queue[0]] {
			if end.seen[id] != s.round {
				end.seen[id], queue = s.round, append(queue, id)
			}
		}
	}
}

func (s *pathSearch) meet(node, on *Node) bool {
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
		s.spent += len(next)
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
