package cluster

import (
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/settle/settle/internal/seeded"
)

func TestLimiterHalvesOnceForABurst(t *testing.T) {
	l := newLimiter()
	l.observe(true)
	l.lastThrottling = time.Now().Add(time.Hour) // the burst outlasts a slow test
	l.observe(true)
	if l.limit != MaxInFlight/2 {
		t.Errorf("the limit is %d", l.limit)
	}
}

func TestLimiterNeverStarvesAndAlwaysRecovers(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		l := newLimiter()
		request := func(throttled bool) {
			if len(l.slots) == MaxInFlight {
				t.Fatalf("no place is free, with a limit of %d", l.limit)
			}
			_ = l.acquire(t.Context())
			l.lastThrottling = time.Time{}
			l.observe(throttled)
			l.release()
		}
		for _, throttled := range rapid.SliceOfN(rapid.Bool(), 0, 300).Draw(t, "throttled") {
			request(throttled)
		}
		for range MaxInFlight * MaxInFlight {
			request(false)
		}
		if l.limit != MaxInFlight || len(l.slots) != 0 {
			t.Fatalf("the limit is %d, with %d places taken", l.limit, len(l.slots))
		}
	})
}
