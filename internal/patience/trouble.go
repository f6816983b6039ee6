package patience

import (
	"time"

	"github.com/settle/settle/status"
)

type troubleKey struct {
	cause     status.Cause
	container string
}

type troubleTimer struct {
	since time.Time
	// excused is how many of the container's runs had begun when the neighbourhood fell calm at calmSince.
	excused   int
	calmSince time.Time
	counting  bool
}

func keyOf(trouble status.Trouble) troubleKey {
	if trouble.Crash != nil { // one loop may die of several causes
		return troubleKey{status.CrashLoop, trouble.Container}
	}
	return troubleKey{trouble.Cause, trouble.Container}
}

// weigh finds the first trouble that has run out of time.
func (t *Timers) weigh(o Observation, d *Decision) {
	timers := map[troubleKey]*troubleTimer{}
	for key, timer := range t.troubles {
		if key.cause == status.CrashLoop { // it may look healthy between crashes
			timers[key] = timer
		}
	}
	t.setUntried(false)
	for i, trouble := range o.Troubles {
		if trouble.Class != status.Suspect {
			continue
		}
		key := keyOf(trouble)
		if timers[key] = t.troubles[key]; timers[key] == nil {
			timers[key] = &troubleTimer{since: o.Now}
		}
		if t.isOverdue(trouble, timers[key], o.Now, d) && d.Fatal == nil {
			d.Fatal = &o.Troubles[i]
		}
	}
	t.troubles = timers
}

func (t *Timers) isOverdue(trouble status.Trouble, timer *troubleTimer, now time.Time, d *Decision) bool {
	n, from := t.n, timer.since
	if trouble.Cause != status.ImageMissing && trouble.Cause != status.ImageForbidden {
		if !n.Calm() {
			return false
		}
		if trouble.Crash != nil {
			return t.hasCrashedEnough(*trouble.Crash, timer, now) && !t.isHeld(now, d)
		}
		if t.isHeld(now, d) {
			return false
		}
		if n.calmSince.After(from) {
			from = n.calmSince
		}
	}
	deadline := from.Add(n.limits.Grace)
	if now.Before(deadline) {
		d.wakeAt(deadline)
	}
	return !now.Before(deadline)
}

// isHeld reports whether a neighbour is on a try that may yet succeed, or is owed one: a web server may crash until
// its API is up, which is backing off although the database has come. A back-off can last minutes, so that wait is bounded.
func (t *Timers) isHeld(now time.Time, d *Decision) bool {
	trying, untried := t.n.moods[retrying], t.n.untried
	if t.mood == retrying {
		trying--
	}
	if t.untried {
		untried--
	}
	if until := t.n.calmSince.Add(2 * t.n.limits.Grace); untried > 0 && now.Before(until) {
		d.wakeAt(until)
		return true
	}
	return trying > 0
}

func (t *Timers) setUntried(untried bool) {
	switch {
	case untried && !t.untried:
		t.n.untried++
	case !untried && t.untried:
		t.n.untried--
	}
	t.untried = untried
}

// hasCrashedEnough goes by crashes rather than time, as the kubelet's back-off can outlast any grace period.
func (t *Timers) hasCrashedEnough(crash status.Crash, timer *troubleTimer, now time.Time) bool {
	begun := crash.Count
	if crash.Restarted {
		begun++
	}
	// A start that is reported just after a neighbour settled may have come before.
	tooSoon := now.Before(t.n.mendedAt.Add(reportLag))
	if tooSoon || !timer.counting || !timer.calmSince.Equal(t.n.calmSince) || begun < timer.excused {
		timer.counting, timer.calmSince, timer.excused = true, t.n.calmSince, begun
		if !t.n.changed { // nothing could have mended a loop that was already under way
			timer.excused = begun - 1
		}
	}
	t.setUntried(t.untried || crash.Count <= timer.excused)
	return crash.Count >= fatalCrash && crash.Count > timer.excused
}

// Excuse gives a trouble its grace period again, when its cause is gone and the kubelet has yet to notice.
func (t *Timers) Excuse(trouble status.Trouble, now time.Time) {
	if timer := t.troubles[keyOf(trouble)]; timer != nil {
		timer.since = now.Add(time.Second) // so that a grace of zero does not spin
	}
}

// Counts reports whether the object's suspect trouble is beyond excuse by its neighbours.
func (t *Timers) Counts() bool { return t.n.Calm() && (t.mood == suspect || t.mood == retrying) }
