package status

import (
	"slices"
	"strings"
)

// signs reads every condition. The summary comes first, so that its message wins among equals.
func (cs looseConditions) signs(phaseIsGood bool) []sign {
	summary, found := cs.summary()
	var signs []sign
	if found {
		signs = append(signs, summary.sign(summary.toneAsGoal()))
	}
	history := !slices.ContainsFunc(cs, func(c looseCondition) bool { return !c.holds() })
	for _, c := range cs {
		if c.name == summary.name || history && c.supersededBy(summary, cs[len(cs)-1]) {
			continue
		}
		signs = append(signs, c.sign(c.toneBeside(summary, phaseIsGood)))
	}
	return signs
}

// supersededBy is for lists that record each stage as a True condition and never take one back.
func (c looseCondition) supersededBy(summary, last looseCondition) bool {
	if c.changed.IsZero() {
		return last.name == summary.name && c.words.endsIn("ready")
	}
	return summary.changed.After(c.changed) && !summary.words.is("available", "healthy") &&
		!c.words.is("progressing", "reconciling", "stalled", "degraded", "paused")
}

func (c looseCondition) toneBeside(summary looseCondition, phaseIsGood bool) tone {
	polarity, reason := c.words.polarity(), phraseOf(c.reason)
	switch {
	case polarity > toneGood:
		return c.toneAsAlarm(polarity, summary)
	case c.holds() && c.words.is("running") && reason.is("running"):
		// Ansible-based operators say this for as long as their playbook runs.
		if phraseOf(c.message).has("reconciliation", "reconciling") {
			return toneBusy
		}
		return toneEarly
	case c.holds() && polarity == toneSilent:
		if reason.tone() == toneGood || strings.HasSuffix(c.name, "ed") {
			return toneGood
		}
		return toneSilent
	case c.holds() && (polarity == toneEarly || c.words.is("created") || c.words.has("validated", "validation")):
		return toneEarly
	case c.holds():
		return c.toneAsGoal()
	case reason.soundsOptional(), c.words.endsIn("enabled"):
		return toneSilent
	case c.isEssential():
		return c.toneAsGoal()
	case summary.holds() && !summary.words.is("available", "healthy"):
		return toneSilent
	case summary.holds() && polarity == toneGood && c.words.endsIn("ready", "healthy", "uptodate") && reason.tone() == toneDown:
		// Available promises only that enough of it works.
		return c.toneAsGoal()
	case summary.holds(), polarity == toneSilent, phaseIsGood && !c.words.endsIn("ready", "healthy", "available"):
		// Many conditions are False on a sound object, so this one counts only if its reason is bad.
		if tone := reason.tone(); tone == toneBroken || tone == toneBusy && polarity != toneSilent {
			return c.toneAsGoal()
		}
		return toneSilent
	}
	return c.toneAsGoal()
}

// isEssential reports whether the condition outweighs a good summary, which may describe the previous spec.
func (c looseCondition) isEssential() bool {
	return c.words.is("synced", "synchronized", "reconciled", "healthy", "available", "installed", "accepted",
		"succeeded", "programmed", "valid", "applied", "deployed", "uptodate") ||
		c.words.saysCompleted() && c.words.has("reconcile", "reconciliation") ||
		slices.Contains([]string{"ResolvedRefs", "ACK.ResourceSynced", "AsyncOperation", "LastAsyncOperation"}, c.name)
}

// toneAsGoal reads a condition that should be True.
func (c looseCondition) toneAsGoal() tone {
	reason := phraseOf(c.reason)
	switch tone := reason.tone(); {
	case c.holds() && c.words.saysCompleted() && tone == toneBroken:
		return toneBroken
	case c.holds():
		return toneGood
	case tone == tonePaused:
		return tonePaused
	case c.status == "False" && reason.soundsFinal():
		return toneBroken
	case tone == toneBusy, c.status == "Unknown" && tone != toneBroken:
		return toneBusy
	}
	return toneDown
}

// toneAsAlarm reads a condition that should be False or absent.
func (c looseCondition) toneAsAlarm(polarity tone, summary looseCondition) tone {
	reason := phraseOf(c.reason)
	switch {
	case !c.holds() && c.words.is("progressing") && (reason.tone() == toneBroken || reason.is("blocked")):
		if reason.soundsFinal() {
			return toneBroken
		}
		return toneDown
	case c.status == "Unknown" && c.words.is("progressing") && reason.tone() != toneGood:
		return toneBusy
	case !c.holds(), c.words.has("warning", "warnings", "deprecated"), polarity == toneBusy && reason.is("done"):
		return toneSilent
	case polarity == toneBusy && c.words.is("progressing", "reconciling") &&
		(reason.saysCompleted() || reason.endsIn("available", "ready", "reconciled")) && !reason.negated() && !reason.has("waiting"):
		// Those who copy Deployment leave Progressing True after the rollout.
		return toneSilent
	case polarity == toneDown && reason.soundsFinal():
		return toneBroken
	case polarity == toneBroken && summary.holds() && len(c.words) > 1 && !c.words.has("reconcile", "reconciliation", "spec", "terminal"):
		// The object works, and what failed may be a chore such as a backup.
		return toneDown
	}
	return polarity
}
