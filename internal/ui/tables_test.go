package ui

import (
	"fmt"
	"strings"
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
	goldenAtWidths(t, "list-widths", []margin{120, 80, 50}, func(m margin) string { return apps(false, m, all, relativeTo(noon)) })
}

func TestListLeavesOutAColumnThatCannotWrap(t *testing.T) {
	all := []report.App{{Name: "shop", Sources: []report.Source{{Name: "shop", AppVersion: strings.Repeat("0a", 20)}}}}
	width := lipgloss.Width(apps(false, 0, all, timestamp)) - 1
	if list := apps(false, margin(width), all, timestamp); lipgloss.Width(list) > width {
		t.Errorf("the list is wider than %d columns:\n%s", width, list)
	}
}

func TestHistoryFitsTheTerminal(t *testing.T) {
	run := report.Run{Outcome: report.Failed, By: "someone@a-laptop", User: "system:serviceaccount:shop:deployer", Started: noon}
	run.Message = `Deployment shop/web failed: container "web" keeps crashing (exit code 3)`
	all := []report.Revision{
		{Number: 1, Outcome: report.Settled, Objects: 14, Time: noon, By: run.By, Description: "install"},
		{Number: 2, Outcome: report.Failed, Objects: 14, Description: "upgrade", Details: &report.RevisionDetails{
			Sources:  []report.Source{{Name: "shop", Version: "1.2.0"}},
			Attempts: []report.Attempt{{Run: run}},
		}},
	}
	goldenAtWidths(t, "history-widths", []margin{160, 100, 80}, func(m margin) string { return revisions(false, m, all, relativeTo(noon)) })
}

// goldenAtWidths also asserts that the table fits each width.
func goldenAtWidths(t *testing.T, name string, widths []margin, draw func(margin) string) {
	t.Helper()
	var tables string
	for _, width := range widths {
		drawn := draw(width)
		if lipgloss.Width(drawn) > int(width) {
			t.Errorf("the table is wider than %d columns:\n%s", width, drawn)
		}
		tables += fmt.Sprintf("== %d\n%s", width, drawn)
	}
	golden(t, name, tables)
}
