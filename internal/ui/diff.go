package ui

import (
	"strings"

	"github.com/settle/settle/internal/text"
	"github.com/settle/settle/report"
)

var intentions = map[report.Action]string{
	report.Created: "create", report.Configured: "change", report.Replaced: "replace", report.Deleted: "delete",
}

func diff(paint palette, d *report.Diff) string {
	var out strings.Builder
	for i, change := range d.Changes {
		if i > 0 {
			out.WriteString("\n")
		}
		title := "# " + intentions[change.Action] + " " + name(change.Object)
		out.WriteString(paint.in(bold, join(": ", title, text.Line(change.Note))) + "\n")
		// Before the first hunk, "---" and "+++" name the two sides. Within one, they are changed lines.
		inHunk := false
		for line := range strings.Lines(text.Block(change.Unified)) {
			line = strings.TrimSuffix(line, "\n")
			inHunk = inHunk || strings.HasPrefix(line, "@@")
			out.WriteString(paint.in(toneOfDiffLine(line, inHunk), line) + "\n")
		}
	}
	return out.String()
}

func toneOfDiffLine(line string, inHunk bool) tone {
	switch {
	case !inHunk:
		return faint
	case strings.HasPrefix(line, "@@"):
		return cyan
	case strings.HasPrefix(line, "+"):
		return green
	case strings.HasPrefix(line, "-"):
		return red
	}
	return normal
}

func diffTotals(d *report.Diff) string {
	counts := map[string]int{"unchanged": d.Unchanged}
	for _, change := range d.Changes {
		counts["to "+intentions[change.Action]]++
	}
	totals := tally(counts, "to create", "to change", "to replace", "to delete", "unchanged")
	if len(d.Changes) == 0 {
		return join(": ", "no changes", totals)
	}
	return totals
}
