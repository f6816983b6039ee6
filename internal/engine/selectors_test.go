package engine

import (
	"strconv"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/labels"
	"pgregory.net/rapid"

	"github.com/settle/settle/internal/seeded"
)

func TestWorkloadsShareOneSelector(t *testing.T) {
	shared := newSharedLabels([]map[string]string{{"app": "web", "tier": "front"}, {"app": "db"}, {"job": "x"}})
	for selector, want := range map[string]string{"app=web,tier=front": "app in (db,web)", "job=x": "job=x", "app=stranger": "app=stranger", "app!=db": "app!=db"} {
		parsed, _ := labels.Parse(selector)
		if got, _, _ := shared.widen(parsed); got != want {
			t.Errorf("%s widens to %s, want %s", selector, got, want)
		}
	}
}

func TestWiderSelectorLosesNoPod(t *testing.T) {
	value := rapid.Map(rapid.IntRange(0, 3*maxValues), func(n int) string { return strings.TrimPrefix(strconv.Itoa(n), "0") })
	selectors := rapid.SliceOfN(rapid.MapOfN(rapid.SampledFrom([]string{"app", "tier"}), value, 1, 2), 1, 4*maxValues)
	seeded.Check(t, func(t *rapid.T) {
		all := selectors.Draw(t, "selectors")
		shared := newSharedLabels(all)
		for _, pod := range all {
			wider, label, value := shared.widen(labels.SelectorFromSet(pod))
			if parsed, err := labels.Parse(wider); err != nil || !parsed.Matches(labels.Set(pod)) || pod[label] != value {
				t.Fatalf("%v widens to %q, indexed by %s=%s: %v", pod, wider, label, value, err)
			}
		}
	})
}
