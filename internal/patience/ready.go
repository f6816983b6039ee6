package patience

import "time"

// The kubelet's times are cut to the second.
const timestampError = time.Second

// prove holds a ready object until each container without a probe has stayed up.
func (t *Timers) prove(o Observation) Decision {
	if t.readySince.IsZero() {
		t.readySince = o.Now
	}
	var latest time.Time
	starts := make(map[string]time.Time, len(o.Unproven))
	for _, start := range o.Unproven {
		since, known := t.starts[start.ID]
		if !known {
			since = o.Now
			// Only what was running at first sight gets credit for its past, so a node's slow clock cannot cut short a new start.
			if age := o.ServerNow.Sub(start.At) - timestampError; !t.informed && !start.At.IsZero() && age > 0 {
				since = o.Now.Add(-age)
			}
		}
		if starts[start.ID] = since; since.After(latest) {
			latest = since
		}
	}
	t.starts = starts
	// A passing probe proves less for a container that has been seen to crash.
	if t.crashed && !o.Final && t.readySince.After(latest) {
		latest = t.readySince
	}
	if until := latest.Add(t.n.limits.StableFor); !latest.IsZero() && o.Now.Before(until) {
		return Decision{Proving: true, Again: until}
	}
	return Decision{Settled: true}
}

// assume passes an object whose news may never come, once the grace period is over.
func (t *Timers) assume(o Observation) Decision {
	if o.Assumption == "" {
		t.assumeAt = time.Time{}
		return Decision{}
	}
	if t.assumeAt.IsZero() {
		t.assumeAt = o.Now.Add(t.n.limits.Grace - o.Waited)
	}
	if o.Now.Before(t.assumeAt) {
		return Decision{Again: t.assumeAt}
	}
	return Decision{Settled: true, Assumed: true}
}
