package status

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// phaseSigns reads the fields that sum an object up in a word or a boolean.
func (f looseFields) phaseSigns(spec looseFields) []sign {
	if f.isCondition() {
		return nil
	}
	var signs []sign
	for _, key := range []string{"phase", "state", "status", "currentState", "currentStatus", "health", "healthStatus",
		"lastOperation", "lastOperationStatus", "reconcileStatus", "reconciliationStatus"} {
		if word := cmp.Or(f.text(key), f.child(key).text("phase", "state", "status", "overall")); word != "" {
			s := f.wordSign(key, word)
			// Whatever the word, it is good if it is the one that was asked for.
			if strings.EqualFold(word, spec.text("desiredState", "desiredPhase", key)) && s.tone != tonePaused && s.tone != toneBroken {
				s.tone = toneGood
			}
			signs = append(signs, s)
		}
	}
	for _, key := range []string{"ready", "readyToUse", "isReady", "healthy", "available", "applied", "synced", "valid", "pass", "success",
		"complete", "completed", "finished", "provisioned", "status"} {
		if value, found := f.flag(key); found && value {
			signs = append(signs, sign{tone: toneGood, reason: "Ready", message: key + " is true"})
		} else if found {
			signs = append(signs, sign{tone: toneBusy, reason: "NotReady", message: f.explained(key + " is false")})
		}
	}
	return signs
}

// plainSign reads only a part's phase or health, and only what is known to be unready.
func (f looseFields) plainSign() sign {
	for _, key := range []string{"phase", "health"} {
		if word := f.text(key); (phraseOf(word).tone() > toneGood || phraseOf(word).namesChange()) && phraseOf(word).tone() != tonePaused && !f.isLogEntry() {
			return f.wordSign(key, word)
		}
	}
	return sign{}
}

// isLogEntry tells of a part that says when a phase was reached, and not of what.
func (f looseFields) isLogEntry() bool {
	timed := false
	for key := range f {
		name := phraseOf(key)
		if name.endsIn("time", "timestamp", "at") {
			timed = true
		} else if !name.is("phase", "health", "message", "reason", "status") {
			return false
		}
	}
	return timed
}

// namedPhaseSigns reads fields such as clusterStatus. They count only where nothing plainer is said,
// because they may as well describe one optional part.
func (f looseFields) namedPhaseSigns() []sign {
	var signs []sign
	for _, key := range slices.Sorted(maps.Keys(f)) {
		name := phraseOf(key)
		if !name.namesState() || f.isCondition() || name.isAboutAnotherTime() {
			continue
		}
		if word := f.text(key); word != "" {
			signs = append(signs, f.wordSign(key, word))
		}
	}
	return signs
}

func (p phrase) namesState() bool {
	return p.endsIn("status", "state", "phase", "health", "result", "compliant", "robustness")
}

func (p phrase) isAboutAnotherTime() bool {
	return p.has("last", "previous", "history", "transitions", "timestamps", "events", "recent", "desired", "target", "next", "backup", "backups", "runs")
}

func (f looseFields) wordSign(key, word string) sign {
	words := phraseOf(word)
	s := sign{tone: words.phaseTone(), reason: reasonWord(word, key), message: key + " is " + word, phase: words}
	if s.tone == toneSilent {
		s.tone = toneEarly
	}
	if detail := f.child(key).text("message"); detail != "" && s.tone != toneGood {
		s.message += ": " + detail
	} else if s.tone != toneGood {
		s.message = f.explained(s.message)
	}
	return s
}

// explained adds the status's own words to a statement about it.
func (f looseFields) explained(statement string) string {
	if detail := cmp.Or(f.errorText(), f.text("message", "reason", "description")); !strings.HasSuffix(statement, detail) {
		return statement + ": " + detail
	}
	return statement
}

func (f looseFields) errorText() string {
	for _, key := range []string{"failureMessage", "failureReason", "error", "errorMessage", "errorReason", "errorMsg", "errMsg",
		"lastError", "errors", "failureMessages", "validationErrors", "problems"} {
		holder := f
		if items, _ := f[key].([]any); len(items) > 0 {
			holder = looseFields{key: items[0]}
		}
		if text := cmp.Or(holder.text(key), holder.child(key).text("message", "description")); text != "" && !strings.EqualFold(text, "none") {
			return text
		}
	}
	return ""
}

// reasonWord returns an operator's reason as one CamelCase word, or the fallback if it is prose.
func reasonWord(reason, fallback string) string {
	for _, candidate := range []string{reason, fallback} {
		words := strings.FieldsFunc(candidate, func(r rune) bool {
			return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9')
		})
		if len(words) == 0 || len(words) > 4 || len(candidate) > 64 {
			continue
		}
		for i, word := range words {
			if word == strings.ToUpper(word) {
				word = strings.ToLower(word)
			}
			words[i] = strings.ToUpper(word[:1]) + word[1:]
		}
		return strings.Join(words, "")
	}
	return "Status"
}
