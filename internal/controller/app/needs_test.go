package app

import (
	"strings"
	"testing"
)

func TestFindCycle(t *testing.T) {
	needs := map[string][]string{"self": {"self"}, "a": {"db", "b"}, "b": {"c"}, "c": {"db", "a"}, "outside": {"a"}, "diamond": {"db", "api"}, "api": {"db"}}
	for start, want := range map[string]string{"self": "self self", "a": "a b c a", "c": "c a b c", "outside": "", "diamond": "", "unknown": ""} {
		if got := strings.Join(findCycle(start, func(name string) []string { return needs[name] }), " "); got != want {
			t.Errorf("from %s: got %q, want %q", start, got, want)
		}
	}
}
