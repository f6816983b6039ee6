package status

import (
	"strings"
	"sync"
)

// tone is what a word or a field says about readiness. Where two disagree, the later one here wins.
type tone int

const (
	toneSilent tone = iota
	// toneEarly is a milestone that may or may not be the last.
	toneEarly
	toneGood
	toneBusy
	// toneDown is not working, for a reason that often passes.
	toneDown
	tonePaused
	toneBroken
)

var vocabulary = sync.OnceValue(func() map[string]tone {
	words := map[string]tone{}
	for tone, list := range map[tone]string{
		toneEarly: `scheduled launched registered started submitted initialized initialised assigned`,
		toneGood: `ready running active available healthy succeeded succeed success successful successfully complete
			completed finished done bound deployed established synced synchronized synchronised reconciled installed
			provisioned created configured applied ok okay green online up valid validated stable exists present
			enabled accepted admitted programmed resolved approved issued connected attached serving listening passed
			passing compliant operational normal published promoted updated upgraded live idle current
			uptodate insync inuse atlatestknown steady consistent enforced loaded satisfied working true
			allocated runnable verified reachable discoverable accessible owned joined downloaded provided processed
			authenticated authorized mounted alive managing watching streaming enforcing`,
		toneBusy: `pending progressing progress reconciling creating provisioning initializing initialising updating
			upgrading deploying installing starting waiting wait awaiting restarting scaling rolling processing issuing
			applying syncing migrating restoring recovering resizing rebalancing bootstrapping configuring building
			preparing promoting finalizing finalising pausing stopping deleting terminating draining retrying queued
			new init requested unknown outdated stale needed needs required requires remediating expanding reconfiguring
			ongoing transitioning synchronizing replacing resuming suspending decommissioning scalingup scalingdown settingup startingup backingup shuttingdown failingover`,
		toneDown: `degraded down red yellow offline inactive disconnected missing lost blocked partial partially
			outofsync outofdate incomplete insufficient unschedulable unreachable unable cannot backoff expired
			orphaned diverged critical terminated deleted evicted false outofservice poweroff inconclusive`,
		tonePaused: `paused suspended hibernated hibernation stopped halted scaleddown`,
		toneBroken: `failed failure failures failing fail fails error errors errored err stalled invalid rejected denied
			refused broken crashed crash crashloop aborted terminal unrecoverable irrecoverable fatal exceeded timeout
			timedout conflict conflicted misconfigured unsupported canceled cancelled exception faulted forbidden
			abandoned infeasible rolledback`,
	} {
		for word := range strings.FieldsSeq(list) {
			words[word] = tone
		}
	}
	return words
})
