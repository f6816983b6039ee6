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
	reason, fallback := c.reason, c.name
	if tone > toneGood {
		if !c.holds() && c.words.polarity() <= toneGood {
			fallback = "Not" + c.name
		}
		// Some operators give the same cheerful reason whatever the status.
		if phraseOf(reason).tone() == toneGood {
			reason = ""
		}
	}
	return sign{tone: tone, reason: reasonWord(reason, fallback), message: message}
}

type looseConditions []looseCondition

// conditions returns the latest condition of each type, since some operators append to the list for ever.
func (f looseFields) conditions() looseConditions {
	entries := f.list("conditions")
	if f.isCondition() {
		entries = append(entries, f)
	}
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

// isCondition tells of a condition that stands alone, or in a list of another name.
func (f looseFields) isCondition() bool {
	_, found := f.flag("status")
	return found && f.text("type") != "" && f["conditions"] == nil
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
