package ui

import (
	"fmt"
	"testing"

	"charm.land/lipgloss/v2"

	"github.com/settle/settle/report"
)

func TestListFitsTheTerminal(t *testing.T) {
	all := []report.App{
		{
			Name: "shop", Namespace: "production", Members: 4,
			Run:     report.Run{Operation: report.Apply, Outcome: report.Settled, Revision: 2, By: "someone@a-laptop", Started: noon},
			Sources: []report.Source{{Name: "shop", Version: "1.2.0", AppVersion: "2026.10"}},
		},
		{Name: "future", Namespace: "production", Unreadable: "the record in Secret production/settle.app.future has format 2, and this settle reads up to 1"},
	}
	var lists string
	for _, width := range []int{120, 80, 50} {
		list := apps(false, margin(width), all, relativeTo(noon))
		if lipgloss.Width(list) > width {
			t.Errorf("the list is wider than %d columns:\n%s", width, list)
		}
		lists += fmt.Sprintf("== %d\n%s", width, list)
	}
	golden(t, "list-widths", lists)
}
