package status

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"
)

// looseCondition is a condition as any operator might write it.
type looseCondition struct {
	name, status, reason, message string
	words                         phrase
	// generation is zero when the condition names none.
	generation int64
	changed    time.Time
}

func (c looseCondition) holds() bool { return c.status == "True" }

func (c looseCondition) sign(tone tone) sign {
	message := c.name + "=" + c.status
	if detail := cmp.Or(c.message, c.reason); detail != "" {
		message += ": " + detail
	}
	reason := c.name
	if !c.holds() && tone > toneGood && c.words.polarity() <= toneGood {
		reason = "Not" + c.name
	}
	return sign{tone: tone, reason: reasonWord(c.reason, reason), message: message}
}

type looseConditions []looseCondition

// conditions returns the latest condition of each type, since some operators append to the list for ever.
func (f looseFields) conditions() looseConditions {
	entries := f.list("conditions")
	byType := f.child("conditions")
	for _, name := range slices.Sorted(maps.Keys(byType)) {
		entry := looseFields{"type": name}
		maps.Copy(entry, byType.child(name))
		entries = append(entries, entry)
	}
	var conditions looseConditions
	position := map[string]int{}
	for _, entry := range entries {
		c := looseCondition{name: entry.text("type"), status: entry.text("status"), reason: entry.text("reason"), message: entry.text("message")}
		if value, found := entry.flag("status"); found && value {
			c.status = "True"
		} else if found {
			c.status = "False"
		}
		if c.name == "" || c.status == "" {
			continue
		}
		c.words = phraseOf(c.name)
		c.generation, _ = entry.number("observedGeneration")
		c.changed, _ = time.Parse(time.RFC3339, entry.text("lastTransitionTime", "lastUpdateTime"))
		if i, seen := position[c.name]; !seen {
			position[c.name] = len(conditions)
			conditions = append(conditions, c)
		} else if !c.changed.Before(conditions[i].changed) {
			conditions[i] = c
		}
	}
	return conditions
}

// find returns the condition of the first of these types that is present.
func (cs looseConditions) find(names ...string) (looseCondition, bool) {
	for _, name := range names {
		for _, c := range cs {
			if strings.EqualFold(c.name, name) {
				return c, true
			}
		}
	}
	return looseCondition{}, false
}

func (cs looseConditions) hold(names ...string) bool {
	c, _ := cs.find(names...)
	return c.holds()
}

// summary returns the condition that speaks for the whole object.
func (cs looseConditions) summary() (looseCondition, bool) {
	return cs.find("Ready", "Succeeded", "Available", "Healthy", "Complete", "Completed", "Successful")
}

func (cs looseConditions) hasSummary() bool {
	_, found := cs.summary()
	return found
}

// signs reads every condition. The summary comes first, so that its message wins among equals.
func (cs looseConditions) signs() []sign {
	summary, found := cs.summary()
	var signs []sign
	if found {
		signs = append(signs, summary.sign(summary.toneAsGoal()))
	}
	history := !slices.ContainsFunc(cs, func(c looseCondition) bool { return !c.holds() })
	for _, c := range cs {
		if c.name == summary.name || history && c.supersededBy(summary) {
			continue
		}
		signs = append(signs, c.sign(c.toneBeside(summary)))
	}
	return signs
}

// supersededBy is for lists that record each stage as a True condition and never take one back.
func (c looseCondition) supersededBy(summary looseCondition) bool {
	return !c.changed.IsZero() && summary.changed.After(c.changed) && !summary.words.is("available", "healthy") &&
		!c.words.is("progressing", "reconciling", "stalled", "degraded", "paused")
}

func (c looseCondition) toneBeside(summary looseCondition) tone {
	polarity, reason := c.words.polarity(), phraseOf(c.reason)
	switch {
	case polarity > toneGood:
		return c.toneAsAlarm(polarity, summary)
	case c.holds() && c.words.is("running") && (reason.is("running") || c.message == "Running reconciliation"):
		// Ansible-based operators say this for as long as their playbook runs.
		if c.message == "Running reconciliation" {
			return toneBusy
		}
		return toneEarly
	case c.holds() && polarity == toneSilent:
		if reason.tone() == toneGood || strings.HasSuffix(c.name, "ed") {
			return toneGood
		}
		return toneSilent
	case c.holds() && (polarity == toneEarly || c.words.is("created")):
		return toneEarly
	case c.holds():
		return c.toneAsGoal()
	case reason.soundsOptional():
		return toneSilent
	case c.isEssential():
		return c.toneAsGoal()
	case summary.holds() && !summary.words.is("available", "healthy"):
		return toneSilent
	case summary.holds() || polarity == toneSilent:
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
		"programmed", "valid", "applied", "deployed", "uptodate") ||
		c.name == "ResolvedRefs" || c.name == "ACK.ResourceSynced" || c.name == "ReconcileSuccess"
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
	case !c.holds() && c.words.is("progressing") && reason.tone() == toneBroken:
		if reason.soundsFinal() {
			return toneBroken
		}
		return toneDown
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
