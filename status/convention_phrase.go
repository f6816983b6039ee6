package status

import (
	"slices"
	"strings"
	"unicode"
)

// phrase is a phase, a reason or a condition's type, as lower-case words.
type phrase []string

// phraseOf splits CamelCase, SNAKE_CASE and prose alike. What follows a colon or a comma is detail.
func phraseOf(s string) phrase {
	if end := strings.IndexAny(s, ":,;\n"); end > 0 {
		s = s[:end]
	}
	var words phrase
	for _, field := range strings.FieldsFunc(s[:min(len(s), 200)], func(r rune) bool { return !unicode.IsLetter(r) }) {
		runes, start := []rune(field), 0
		for i := 1; i < len(runes); i++ {
			if unicode.IsUpper(runes[i]) && (unicode.IsLower(runes[i-1]) || i+1 < len(runes) && unicode.IsLower(runes[i+1])) {
				words, start = append(words, strings.ToLower(string(runes[start:i]))), i
			}
		}
		words = append(words, strings.ToLower(string(runes[start:])))
	}
	return words.withIdiomsJoined()
}

func (p phrase) withIdiomsJoined() phrase {
	for i := 0; i < len(p); i++ {
		for n := min(3, len(p)-i); n > 1; n-- {
			if joined := strings.Join(p[i:i+n], ""); vocabulary()[joined] != toneSilent {
				p = slices.Replace(p, i, i+n, joined)
				break
			}
		}
	}
	return p
}

func (p phrase) has(words ...string) bool {
	return slices.ContainsFunc(p, func(word string) bool { return slices.Contains(words, word) })
}

func (p phrase) is(words ...string) bool { return len(p) == 1 && p.has(words...) }

func (p phrase) endsIn(words ...string) bool { return len(p) > 0 && p[len(p)-1:].has(words...) }

func (p phrase) negated() bool { return p.has("not", "no", "non", "never", "without") }

func (p phrase) saysCompleted() bool {
	return p.endsIn("complete", "completed", "succeeded", "success", "successful", "successfully", "finished", "done")
}

// toneAt reads one word in the light of any negation before it.
func (p phrase) toneAt(i int) tone {
	word, negated := p[i], p[:i].negated()
	tone, known := vocabulary()[word]
	if stem, found := strings.CutPrefix(word, "un"); found && !known {
		tone, negated = vocabulary()[stem], !negated
	} else if stem, found := strings.CutPrefix(word, "not"); found && !known {
		tone, negated = vocabulary()[stem], !negated
	}
	switch {
	case !negated:
		return tone
	case tone == toneGood, tone == toneEarly, word == "found", word == "allowed":
		return toneDown
	case tone == toneBroken, tone == toneDown:
		return toneGood
	}
	return toneSilent
}

// tone is that of the gravest word, except that "ScalingComplete" is good.
func (p phrase) tone() tone {
	gravest := toneSilent
	for i := range p {
		gravest = max(gravest, p.toneAt(i))
	}
	if gravest == toneBusy && p.saysCompleted() && !p.has("waiting", "wait", "awaiting", "pending") {
		return toneGood
	}
	return gravest
}

// phaseTone also guesses at words that it does not know: a phase that leads with "-ing" is under way.
func (p phrase) phaseTone() tone {
	tone := p.tone()
	switch {
	case len(p) == 0 || tone > toneGood:
		return tone
	case p.negated() && tone == toneSilent:
		return toneDown
	case len(p) > 4 && !p.isGerund(0) && !p.has("ready", "healthy", "running", "successfully") && !p.saysCompleted():
		// In a whole sentence, a word such as "exists" proves nothing.
		return toneSilent
	case p.is("initialized", "initialised", "started", "registered"):
		return toneGood
	case len(p) > 1 && p.endsIn("created") && !p.has("successfully"):
		// "ResourcesCreated" comes before they are ready.
		return toneEarly
	case p.namesChange(), p.has("ready") && p.has("to", "for") && p.endsIn("start", "upgrade", "install", "deploy"), p.isGerund(0) && !p.saysCompleted(), p.isGerund(len(p) - 1):
		return toneBusy
	}
	return tone
}

func (p phrase) namesChange() bool {
	return p.is("upgrade", "update", "setup", "bootstrap", "install", "scale", "restart", "rollback",
		"initial", "initialization", "retry", "delayed", "deferred")
}

func (p phrase) isGerund(i int) bool {
	return strings.HasSuffix(p[i], "ing") && p[i] != "warning" && vocabulary()[p[i]] == toneSilent
}

// polarity is what a condition of this type says when it is True. The last word decides,
// as in "ScalingActive", unless it is a plain noun, as in "InvalidSpec".
func (p phrase) polarity() tone {
	if len(p) == 0 || p.endsIn("available") && p.has("upgrade", "update") {
		return toneSilent
	}
	if last := p.toneAt(len(p) - 1); last != toneSilent {
		if last == toneGood && p.has("partially") {
			return toneDown
		}
		return last
	}
	if tone := p.tone(); tone > toneGood || tone == toneGood && p[:1].has("ready", "valid") {
		return tone
	}
	return toneSilent
}

// soundsFinal reports whether a reason says that waiting will not help.
func (p phrase) soundsFinal() bool {
	return !p.negated() && (p.has("invalid", "terminal", "unrecoverable", "irrecoverable", "fatal", "unsupported", "stalled") ||
		p.has("exceeded") && p.has("progress", "retries", "limit"))
}

// soundsOptional reports whether a reason says that a condition does not apply to this object.
func (p phrase) soundsOptional() bool {
	return p.has("disabled", "skipped", "unmanaged", "unused") ||
		p.negated() && p.has("required", "needed", "enabled", "applicable", "requested", "managed", "used")
}
