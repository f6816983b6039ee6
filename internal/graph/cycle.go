package graph

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/settle/settle/internal/text"
)

// maxCycleLines keeps the error about a very long cycle readable.
const maxCycleLines = 20

// cycleError prints the shortest cycle through the first object that is on one.
func cycleError(links []link, parts components) error {
	from := map[*Node][]link{}
	var start *Node
	for _, l := range links {
		if parts.inCycle(l) {
			from[l.node] = append(from[l.node], l)
			if l.node.Item.Unstructured != nil && (start == nil || l.node.id < start.id) {
				start = l.node
			}
		}
	}
	var lines []string
	waiter, why := start, ""
	for _, l := range shortestCycle(start, from) {
		why = cmp.Or(why, l.why)
		if l.On.Item.Unstructured != nil {
			lines = append(lines, fmt.Sprintf("%s waits for %s (%s)", placed(waiter), text.Line(l.On.Ref.String()), why))
			waiter, why = l.On, ""
		}
	}
	if len(lines) > maxCycleLines {
		lines = append(lines[:maxCycleLines], fmt.Sprintf("and %d more", len(lines)-maxCycleLines))
	}
	return start.Item.Errorf("it is in a dependency cycle; remove one of these links:\n  %s", strings.Join(lines, "\n  "))
}

func shortestCycle(start *Node, from map[*Node][]link) []link {
	arrival := map[*Node]link{}
	for queue := []*Node{start}; arrival[start].node == nil; queue = queue[1:] {
		for _, l := range from[queue[0]] {
			if _, seen := arrival[l.On]; !seen {
				arrival[l.On], queue = l, append(queue, l.On)
			}
		}
	}
	cycle := []link{arrival[start]}
	for at := arrival[start].node; at != start; at = arrival[at].node {
		cycle = append(cycle, arrival[at])
	}
	slices.Reverse(cycle)
	return cycle
}

func placed(node *Node) string {
	if node.Item.Origin.File == "" {
		return text.Line(node.Ref.String())
	}
	return text.Line(node.Item.Origin.String() + ": " + node.Ref.String())
}
