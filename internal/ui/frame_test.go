package ui

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"charm.land/lipgloss/v2"
	"pgregory.net/rapid"

	"github.com/settle/settle/internal/seeded"
	"github.com/settle/settle/manifest"
	"github.com/settle/settle/report"
	"github.com/settle/settle/status"
)

func boardOf(events []report.Event) *board {
	b := newBoard()
	for _, e := range events {
		if e.Type != report.WarningEvent {
			b.record(e)
		}
	}
	return b
}

// crowd puts many objects ahead of those of the rollout, nearly all of them finished.
func crowd(n int, prefix string) []report.Event {
	events := rollout()
	all := []report.Event{events[0]}
	for i := range n {
		state := status.Ready
		if i%20 == 0 {
			state = status.Pending
		}
		all = append(all, verdict(manifest.Ref{Kind: "Secret", Namespace: "shop", Name: fmt.Sprint(prefix, i)}, state, ""))
	}
	return append(all, events[1:]...)
}

func TestFrames(t *testing.T) {
	awaited := []report.Event{
		{Type: report.PlanEvent, Plan: &report.Plan{Operation: report.Wait, Namespace: "shop", Objects: 2}},
		{Type: report.StatusEvent, Object: web, State: status.Absent, Reason: "NotFound", Message: "it does not exist yet"},
		verdict(db, status.Absent, ""),
	}
	var all string
	for _, c := range []struct {
		events        []report.Event
		width, height int
	}{
		{rollout()[:5], 79, 23}, {rollout(), 79, 23}, {rollout(), 39, 23},
		{awaited, 79, 23},
		{rollout(steps...), 99, 23}, {rollout(steps...), 79, 8}, {crowd(500, "key-"), 79, 10},
	} {
		all += fmt.Sprintf("== %dx%d\n%s\n", c.width, c.height, frame{board: boardOf(c.events), width: c.width, height: c.height, elapsed: 12 * time.Second})
	}
	golden(t, "frames", all)
}

func TestAFrameFitsAnyWindowAndKeepsTroubleInView(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		f := frame{
			board: boardOf(crowd(rapid.IntRange(0, 600).Draw(t, "objects"), rapid.SampledFrom([]string{"a", "日本語の名前", strings.Repeat("long-", 50)}).Draw(t, "name"))),
			paint: palette(rapid.Bool().Draw(t, "colour")), width: rapid.IntRange(1, 220).Draw(t, "width"), height: rapid.IntRange(1, 70).Draw(t, "height"),
		}
		got := f.String()
		if width, height := lipgloss.Size(got); width > f.width || height > f.height {
			t.Fatalf("the frame is %dx%d:\n%s", width, height, got)
		}
		if f.width >= 40 && f.height >= 4 && !strings.Contains(got, "keeps crashing") {
			t.Fatalf("the trouble is out of view:\n%s", got)
		}
		if !bool(f.paint) && strings.Contains(got, "\x1b") {
			t.Fatalf("colour was not wanted: %q", got)
		}
	})
}
