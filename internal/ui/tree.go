package ui

import (
	"slices"
	"strings"

	"github.com/settle/settle/internal/text"
	"github.com/settle/settle/report"
)

// branch holds the lines that lead to a step, and those that pass beside what is drawn beneath it.
type branch struct{ lead, beneath string }

// branches expects each parent before its children.
func branches(steps []report.Step) []branch {
	all := make([]branch, len(steps))
	// Going backwards, more[d] says that a later step at depth d has the same parent.
	var more []bool
	for i, step := range slices.Backward(steps) {
		depth := max(len(step.Path)-1, 0)
		more = append(more, make([]bool, max(depth+1-len(more), 0))...)[:depth+1]
		for d := 1; d <= depth; d++ {
			lead, beneath := "└─ ", "   "
			if more[d] {
				lead, beneath = "├─ ", "│  "
			}
			all[i] = branch{all[i].beneath + lead, all[i].beneath + beneath}
		}
		more[depth] = true
	}
	return all
}

func stepLine(paint palette, step report.Step, b branch, mark string) string {
	own := stepName(step.Path[max(len(step.Path)-1, 0):])
	return paint.in(faint, b.lead) + mark + " " + own + "  " + paint.in(lookOfStep(step.Status).tone, text.Line(string(step.Status)))
}

func stepTree(paint palette, steps []report.Step) string {
	var out strings.Builder
	for i, b := range branches(steps) {
		out.WriteString(stepLine(paint, steps[i], b, paint.mark(lookOfStep(steps[i].Status))) + "\n")
	}
	return out.String()
}
