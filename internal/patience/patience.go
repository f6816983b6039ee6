// Package patience owns a run's timers: it decides when trouble has lasted long enough to end the run,
// and when a ready object has been ready long enough. It does no I/O, and reads no clock.
package patience

import (
	"time"

	"github.com/settle/settle/status"
)

// A crash loop ends the run at this crash.
const fatalCrash = 3

// reportLag is how late a kubelet may tell of a start.
const reportLag = 3 * time.Second

// Limits are the user's settings.
type Limits struct{ Grace, StableFor time.Duration }

// Neighbourhood is the started objects of one run. Suspect trouble counts only while it is calm, since a
// web server may crash until its database is up.
type Neighbourhood struct {
	limits Limits
	moods  [moodCount]int
	// calmSince is when the last neighbour stopped being busy, or settled.
	calmSince time.Time
	// untried counts the crash loops that have not failed a start since then.
	untried int
	// mendedAt is when a neighbour that had to be waited for last settled.
	mendedAt time.Time
	// changed says that something which could mend a crash loop has happened during the run.
	changed bool
}

// mood is how an object bears on its neighbours' timers.
type mood int

const (
	idle mood = iota // not started, settled or failed
	busy
	// loading is busy for all that is known, but its end is no sign that anything changed.
	loading
	// retrying is a crashed container's next run. It holds others' timers without resetting them, or two crash loops would excuse each other for ever.
	retrying
	suspect
	moodCount
)

// New returns an empty neighbourhood.
func New(limits Limits) *Neighbourhood { return &Neighbourhood{limits: limits} }

// NoteChange records that the run has written something.
func (n *Neighbourhood) NoteChange() { n.changed = true }

// Calm reports whether every started object is settled, or in suspect trouble itself.
func (n *Neighbourhood) Calm() bool { return n.moods[busy]+n.moods[loading] == 0 }

// Phase changes whenever the decisions on troubled objects may, although their verdicts have not.
func (n *Neighbourhood) Phase() Phase {
	if !n.Calm() {
		return Phase{}
	}
	return Phase{true, n.moods[retrying], n.untried, n.calmSince}
}

// Phase is for comparing only.
type Phase struct {
	calm      bool
	retrying  int
	untried   int
	calmSince time.Time
}

// Timers are those of one object.
type Timers struct {
	n    *Neighbourhood
	mood mood
	// awaited is set once the object has been seen to be unsettled, and crashed once it has been seen to crash.
	awaited, crashed bool
	untried          bool

	troubles   map[troubleKey]*troubleTimer
	starts     map[string]time.Time
	informed   bool
	readySince time.Time
	// lookedWell is the longest that the object has seemed ready, only to relapse.
	lookedWell time.Duration
	assumeAt   time.Time
}

// Join adds an object, which is busy from now on.
func (n *Neighbourhood) Join() *Timers {
	n.moods[loading]++
	return &Timers{n: n, mood: loading}
}

// Leave takes out an object that is no longer judged.
func (t *Timers) Leave(now time.Time) { t.setMood(idle, now) }

func (t *Timers) setMood(next mood, now time.Time) {
	if next == t.mood {
		return
	}
	n := t.n
	if next == idle {
		t.setUntried(false)
	}
	if t.mood == busy || t.mood == loading || next == idle {
		n.calmSince = now
	}
	if next == idle && t.awaited {
		n.changed, n.mendedAt = true, now
	}
	t.awaited = next != idle && (t.awaited || next != loading)
	n.moods[t.mood]--
	n.moods[next]++
	t.mood = next
}

// Observation is one verdict, and its circumstances.
type Observation struct {
	status.Verdict
	// Now is by the run's monotonic clock, and ServerNow by the server's.
	Now, ServerNow time.Time
	// Loading says that the rule asked for something that has not arrived.
	Loading bool
	// Waited is how much of the grace period the object had behind it when the wait began.
	Waited time.Duration
}

// Decision is what to do about an object now.
type Decision struct {
	Settled bool
	// Assumed says that it settled only because no news came.
	Assumed bool
	// Proving is how long it must stay ready, if it has not yet.
	Proving time.Duration
	// Fatal is the trouble that ends the run.
	Fatal *status.Trouble
	// Again is when to decide again if nothing changes. It may be zero.
	Again time.Time
}

// Decide takes the object's latest verdict.
func (t *Timers) Decide(o Observation) Decision {
	var d Decision
	if o.State.Settled() {
		d = t.prove(o)
	} else {
		if !t.readySince.IsZero() {
			t.lookedWell = max(t.lookedWell, o.Now.Sub(t.readySince))
		}
		t.readySince = time.Time{}
		d = t.assume(o)
	}
	t.informed = t.informed || !o.Loading
	if d.Settled {
		t.troubles, t.crashed = nil, false
		t.setMood(idle, o.Now)
		return d
	}
	t.setMood(t.moodOf(o), o.Now)
	t.weigh(o, &d)
	return d
}

func (t *Timers) moodOf(o Observation) mood {
	found := idle
	for _, trouble := range o.Troubles {
		if trouble.Class != status.Suspect {
			continue
		}
		t.crashed = t.crashed || trouble.Crash != nil
		if trouble.Crash != nil && trouble.Crash.Restarted {
			return retrying
		}
		found = suspect
	}
	switch {
	case found != idle:
		return found
	case t.crashed:
		return retrying
	case o.Loading:
		if t.mood == busy {
			return busy
		}
		return loading
	}
	return busy
}

func (d *Decision) wakeAt(at time.Time) {
	if d.Again.IsZero() || at.Before(d.Again) {
		d.Again = at
	}
}
