package status

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A doubt is a detail that tells another story than a status's good summary. It may be a rollout that the summary
// ignores, or a fault in something optional, so it is worth a short wait and a warning, but never a failure.

// doubted turns a Ready verdict into an assumption if the object gives cause for doubt.
func doubted(verdict Verdict, object looseFields) Verdict {
	if verdict.State != Ready || verdict.Final {
		return verdict
	}
	status := object.child("status")
	doubt := cmp.Or(versionDoubt(object.child("spec"), status), status.doubt(3, false))
	if doubt == "" {
		return verdict
	}
	doubt = statusLine(doubt)
	return Verdict{
		State: Progressing, Reason: "MixedStatus", Message: "it looks ready, but " + doubt,
		Assumption: "readiness was assumed, although " + doubt, Hint: readyWhenHint,
	}
}

// doubt returns the first doubt about a status or its parts, down to the given depth.
func (f looseFields) doubt(depth int, vouched bool) string {
	conditions := f.conditions()
	if doubt := cmp.Or(conditions.doubt(), f.rolloutDoubt()); doubt != "" {
		return doubt
	}
	vouched = vouched || conditions.hasSummary() || f.text("phase", "state") != "" || f.isTrue("ready")
	for _, key := range slices.Sorted(maps.Keys(f)) {
		name := phraseOf(key)
		if key == "conditions" || name.isAboutAnotherTime() || name.namesSettings() {
			continue
		}
		if f.fieldRaisesDoubt(key, name, vouched) {
			if items, isList := f[key].([]any); isList {
				return fmt.Sprintf("%s lists %d", key, len(items))
			}
			return fmt.Sprintf("%s is %v", key, f[key])
		}
		for _, part := range f.parts(key) {
			if depth == 0 || part.isLogEntry() {
				continue
			}
			if doubt := part.doubt(depth-1, vouched); doubt != "" {
				return key + ": " + doubt
			}
		}
	}
	return ""
}

// fieldRaisesDoubt reads one field. Messages and tallies of faults often outlive
// a recovery, so they count only where no condition or phase vouches for the object.
func (f looseFields) fieldRaisesDoubt(key string, name phrase, vouched bool) bool {
	faulty := name.tone() == toneBroken || name.has("unavailable", "unhealthy", "unready", "degraded") || name.negated() && name.has("ready")
	switch value := f[key].(type) {
	case string:
		words := phraseOf(value)
		if name.namesState() {
			return words.saysUnsettled()
		}
		if name.has("ready", "replicas", "healthy") {
			return isProperFraction(value)
		}
		return !vouched && name.endsIn("message", "reason") && words.tone() == toneBroken
	case bool:
		if value {
			// A longer name is more often a setting, such as failOpen.
			return (len(name) == 1 || name[:min(len(name), 1)].is("is") || name.endsIn("progress", "failed")) && (faulty || name.saysUnderWay())
		}
		return name.is("ready", "healthy", "initialized") || !vouched && len(name) > 1 && name.endsIn("ready", "generated", "applied", "created", "synced", "valid")
	case []any:
		return len(value) > 0 && (name.is("problems") || !vouched && (faulty || name.saysUnderWay()))
	}
	count, _ := f.number(key)
	return count > 0 && faulty && !name.has("max", "limit", "threshold", "timeout") && (!vouched || name.has("unavailable") || f["total"] != nil)
}

// namesSettings tells of a part that only repeats what was asked for, such as Crossplane's atProvider.
func (p phrase) namesSettings() bool {
	return p.endsIn("spec", "config", "configuration", "settings", "parameters", "template", "manifest", "provider", "labels", "annotations")
}

func (p phrase) saysUnderWay() bool {
	return p.tone() == toneBusy && !p.has("new", "init", "required", "requires", "requested", "needed", "wait", "unknown")
}

// saysUnsettled leaves out the words that a part which is not in use would have.
func (p phrase) saysUnsettled() bool {
	tone := p.phaseTone()
	return tone > toneGood && tone != tonePaused && !p.soundsOptional() && !p.is("unknown", "inactive", "false", "deleted", "terminated")
}

// rolloutDoubt looks for counts that fall short, and versions that have yet to meet.
func (f looseFields) rolloutDoubt() string {
	if s := f.countSign(nil, false); s.tone > toneGood {
		return s.message
	}
	pairs := [][2]string{{"currentVersion", "targetVersion"}, {"currentVersion", "desiredVersion"}, {"observedVersion", "targetVersion"}}
	if f["updatedReplicas"] == nil {
		// The count is left out while it is zero. Once it is there, it is the better guide.
		pairs = append(pairs, [2]string{"currentRevision", "updateRevision"})
	}
	for _, pair := range pairs {
		if now, next := f.text(pair[0]), f.text(pair[1]); now != "" && next != "" && now != next {
			return fmt.Sprintf("%s is %s and %s is %s", pair[0], now, pair[1], next)
		}
	}
	return f.shortfall("updated", "uptodate")
}

// versionDoubt compares release numbers. One may be more exact than the other, as 16.2 is than 16.
func versionDoubt(spec, status looseFields) string {
	wanted, running := spec.text("version"), status.text("currentVersion", "version")
	a, b := strings.TrimPrefix(wanted, "v"), strings.TrimPrefix(running, "v")
	isRelease := func(s string) bool { return strings.Contains(s, ".") && strings.Trim(s, "0123456789.") == "" }
	if !isRelease(a) || !isRelease(b) || strings.HasPrefix(a+".", b+".") || strings.HasPrefix(b+".", a+".") {
		return ""
	}
	return "its version is " + running + ", not " + wanted
}

// doubt finds a condition that should hold and does not, although the summary passes over it.
func (cs looseConditions) doubt() string {
	for _, c := range cs {
		reason, polarity := phraseOf(c.reason), c.words.polarity()
		if c.status != "False" || polarity > toneGood || reason.soundsOptional() || c.words.has("upgrade", "update", "upgradeable", "backup") {
			continue
		}
		if reason.tone() == toneBroken || polarity == toneGood && reason.tone() == toneBusy ||
			c.words.endsIn("ready", "healthy", "uptodate", "synced", "applied", "reconciled", "stable") && polarity == toneGood {
			return c.sign(toneBusy).message
		}
	}
	return ""
}
