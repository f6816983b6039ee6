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
	window := t.window()
	if until := latest.Add(window); !latest.IsZero() && o.Now.Before(until) {
		return Decision{Proving: window, Again: until}
	}
	return Decision{Settled: true}
}

// window is how long a start must last. After a crash that followed a spell of readiness, it must
// outlast that spell, with room for a kubelet that is slow to report the next crash.
func (t *Timers) window() time.Duration {
	limits := t.n.limits
	if !t.crashed || t.lookedWell == 0 || limits.StableFor == 0 {
		return limits.StableFor
	}
	return 3*limits.StableFor + min(t.lookedWell, limits.Grace).Round(time.Second)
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
