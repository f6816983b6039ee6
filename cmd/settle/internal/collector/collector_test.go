package collector

import "testing"

func TestPercentFor(t *testing.T) {
	for name, c := range map[string]struct {
		liveMB, scannedMB uint64
		want              int
	}{
		"a small run":           {20, 4, 200},
		"thousands of objects":  {60, 30, 150},
		"a few large objects":   {120, 6, 20},
		"a great many of small": {1000, 900, 90},
	} {
		if got := percentFor(c.liveMB<<20, c.scannedMB<<20); got != c.want {
			t.Errorf("%s: got %d%%, want %d%%", name, got, c.want)
		}
	}
}
