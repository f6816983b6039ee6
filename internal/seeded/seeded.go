// Package seeded runs property tests that repeat exactly, unless -rapid.seed gives another seed. Only tests import it.
package seeded

import (
	"flag"
	"testing"

	"pgregory.net/rapid"
)

func init() { _ = flag.Set("rapid.seed", "1") }

// Check is [rapid.Check] with a fixed seed.
func Check(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	rapid.Check(t, property)
}
