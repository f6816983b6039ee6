package ui

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"charm.land/lipgloss/v2"

	"github.com/settle/settle/internal/text"
	"github.com/settle/settle/report"
)

const (
	gutter = "  "
	// leastProse is the narrowest column in which a sentence is still easy to read.
	leastProse = 30
)

// table aligns cells, which may be coloured, under a heading.
func table(paint palette, heading []string, rows [][]string) string {
	for i := range heading {
		heading[i] = paint.in(bold, heading[i])
	}
	rows = append([][]string{heading}, rows...)
	widths := columnWidths(rows)
	var out strings.Builder
	for _, cells := range rows {
		for i := range len(cells) - 1 {
			cells[i] = pad(cells[i], widths[i])
		}
		out.WriteString(strings.TrimRight(strings.Join(cells, gutter), " ") + "\n")
	}
	return out.String()
}

// fittedTable leaves out the dispensable columns, in their order, until the table is within the margin.
// A last column of sentences is wrapped in the room that is left.
func fittedTable(paint palette, m margin, heading []string, rows [][]string, dispensable ...string) string {
	all := append([][]string{heading}, rows...)
	for _, title := range dispensable {
		if m <= 0 || widthOf(all) <= int(m) {
			break
		}
		column := slices.Index(all[0], title)
		for i := range all {
			all[i] = slices.Delete(all[i], column, column+1)
		}
	}
	if m > 0 {
		wrapLastColumn(all, m)
	}
	return table(paint, all[0], all[1:])
}

func wrapLastColumn(rows [][]string, m margin) {
	start := startOfLastColumn(rows)
	room := m - margin(start)
	if widthOf(rows) > int(m) {
		room = leastProse
	}
	for _, cells := range rows {
		last := len(cells) - 1
		cells[last] = strings.ReplaceAll(room.wrap(cells[last], ""), "\n", "\n"+strings.Repeat(" ", start))
	}
}

func columnWidths(rows [][]string) []int {
	widths := make([]int, len(rows[0]))
	for _, cells := range rows {
		for i, cell := range cells {
			widths[i] = max(widths[i], lipgloss.Width(cell))
		}
	}
	return widths
}

// widthOf is the least that a table needs once its last column is wrapped.
func widthOf(rows [][]string) int {
	narrowest := 0
	for _, cells := range rows {
		wrapped := margin(leastProse).wrap(cells[len(cells)-1], "")
		narrowest = max(narrowest, lipgloss.Width(wrapped))
	}
	return startOfLastColumn(rows) + narrowest
}

func startOfLastColumn(rows [][]string) int {
	widths := columnWidths(rows)
	start := 0
	for _, width := range widths[:len(widths)-1] {
		start += width + len(gutter)
	}
	return start
}

func pad(s string, width int) string { return s + strings.Repeat(" ", max(width-lipgloss.Width(s), 0)) }

func outcomeCell(paint palette, o report.Outcome) string {
	return paint.in(lookOfOutcome(o).tone, text.Line(string(o)))
}

func apps(paint palette, m margin, all []report.App, when func(time.Time) string) string {
	var rows [][]string
	var reasons string
	for _, app := range all {
		cells, run := []string{text.Line(app.Namespace), text.Line(app.Name)}, app.Run
		if app.Unreadable != "" {
			last := text.Line(app.Unreadable)
			// On a terminal the reason would not fit in its row.
			if m > 0 {
				reasons += m.wrap(cells[0]+"/"+cells[1]+": "+last, "  ") + "\n"
				last = "-"
			}
			rows = append(rows, append(cells, "-", "-", "-", paint.in(red, "unreadable"), "-", "-", "-", "-", last))
			continue
		}
		cells = append(cells, strconv.Itoa(run.Revision), strconv.Itoa(app.Members),
			text.Line(string(run.Operation)), outcomeCell(paint, run.Outcome), when(run.Started), actor(run))
		rows = append(rows, append(cells, chartCells(app.Sources)...))
	}
	heading := []string{"NAMESPACE", "APP", "REVISION", "OBJECTS", "RUN", "OUTCOME", "STARTED", "BY", "CHART", "VERSION", "APP-VERSION"}
	return join("\n", fittedTable(paint, m, heading, rows, "APP-VERSION", "BY", "OBJECTS", "VERSION", "CHART", "RUN", "STARTED"), reasons)
}

func verdicts(paint palette, objects []report.Object) string {
	if len(objects) == 0 {
		return ""
	}
	var rows [][]string
	for _, o := range objects {
		state := paint.in(lookOfVerdict(o.Verdict).tone, text.Line(string(o.State)))
		detail := join(separator, cmp.Or(describeVerdict(o.Verdict), text.Line(o.Reason)), driftMark(paint, o.Drift))
		rows = append(rows, []string{state, name(o.Object), detail})
	}
	totals := join(separator, tallyStates(objects), tally(map[string]int{"drifted": countDrifted(objects)}, "drifted"))
	return table(paint, []string{"STATE", "OBJECT", "DETAIL"}, rows) + "\n" + totals + "\n"
}

func appStatus(paint palette, s *report.Status, when func(time.Time) string) string {
	app, run := s.App, s.App.Run
	head := paint.mark(lookOfOutcome(s.Outcome)) + " " + paint.in(bold, describeApp(app.Name, app.Namespace, run.Revision)) + "\n"
	if app.Unreadable != "" {
		return head + "  " + text.Line(app.Unreadable) + "\n"
	}
	length := fmt.Sprintf("%d of %d done", run.Done, run.Total)
	if !run.Finished.IsZero() {
		length = "took " + span(max(run.Finished.Sub(run.Started), 0))
	}
	head += "  " + join(separator, text.Line(string(run.Operation))+" "+outcomeCell(paint, run.Outcome),
		"started "+when(run.Started)+" by "+actor(run), length) + "\n"
	return join("\n", head+indent(text.Block(run.Message)), stepTree(paint, run.Steps), verdicts(paint, s.Objects))
}
