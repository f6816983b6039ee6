package record

import (
	"slices"
	"testing"

	"github.com/settle/settle/report"
)

func TestTrim(t *testing.T) {
	for _, c := range []struct {
		// outcomes has a letter for each revision: s for settled, f for failed.
		outcomes string
		keep     int
		want     []int
	}{
		{"", 1, nil},
		{"ss", 2, []int{1, 2}},
		{"sss", 2, []int{2, 3}},
		{"ssfff", 2, []int{2, 4, 5}},
		{"sfs", 1, []int{3}},
		{"fff", 1, []int{3}},
		{"ss", 0, []int{2}},
	} {
		var s Summary
		for i, letter := range c.outcomes {
			outcome := map[rune]report.Outcome{'s': report.Settled, 'f': report.Failed}[letter]
			s.Revisions = append(s.Revisions, Revision{Revision: report.Revision{Number: i + 1, Outcome: outcome}})
		}
		s.Trim(c.keep)
		var got []int
		for _, revision := range s.Revisions {
			got = append(got, revision.Number)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("keeping %d of %q left %v, want %v", c.keep, c.outcomes, got, c.want)
		}
	}
}

// Members carry the ID, so a change to it would orphan every app.
func TestIDIsStable(t *testing.T) {
	if got, want := (App{Name: "shop", Namespace: "prod"}).ID(), "applyset-fXc_Jj6rtqr-ocQPjbFGOSoOo4hiNpsSrbluwwLxpvM-v1"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
