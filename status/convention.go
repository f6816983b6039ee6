package status

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/settle/settle/internal/text"
)

// Convention judges a custom resource that has no rule of its own: by its observedGeneration, its
// conditions, its phase or state, its replica counts and its error fields. While the status says
// nothing, the kind's schema decides whether there is anything to wait for.
func Convention(s Subject) Verdict {
	return Fresh(func(s Subject) Verdict { return doubted(readConventions(s), s.Object.Object) })(s)
}

// sign is what one part of a status says.
type sign struct {
	tone            tone
	reason, message string
	// phase is set when the sign comes from a phase or a state.
	phase phrase
}

// gravestSign returns the first of the gravest signs.
func gravestSign(signs ...sign) sign {
	var gravest sign
	for _, s := range signs {
		if s.tone > gravest.tone {
			gravest = s
		}
	}
	return gravest
}

func readConventions(s Subject) Verdict {
	object := looseFields(s.Object.Object)
	if isFrameworkSettings(s.Object) {
		return Verdict{State: Ready, Reason: "Exists"}
	}
	status := object.child("status")
	if word := object.text("status"); word != "" {
		status = looseFields{"status": word}
	}
	found := status.sign(object.child("spec"), 3)
	if awaited := awaitedCondition(object); awaited != "" && found.tone <= toneGood && !status.conditions().hold(awaited) {
		return Verdict{State: Progressing, Reason: "AwaitingStatus", Message: "waiting for its controller to report " + awaited, Hint: skipWaitHint}
	}
	if found.tone == toneSilent {
		return judgeBySchema(s, status)
	}
	if found.tone == toneEarly && len(status.conditions()) == 0 && status.text("phase", "state") == "" && s.Schema != nil {
		// A stray word is no reason to stop waiting for the conditions or phase that the kind declares.
		if declared, availability := s.Schema(); availability == Loading || availability == Known && declared == ReadinessStatus {
			return judgeBySchema(s, status)
		}
	}
	if runsOnce(s.Object.GetKind()) {
		return judgeRun(s, status, found)
	}
	return found.verdict(s)
}

// sign sums up a status. Unless its own fields show that it is unready, its parts are read too, down to the given depth.
func (f looseFields) sign(spec looseFields, depth int) sign {
	conditions := f.conditions()
	phase := gravestSign(f.phaseSigns(spec)...)
	condition := gravestSign(conditions.signs(phase.tone == toneGood)...)
	stated := gravestSign(condition, phase)
	if phase.tone > condition.tone && condition.tone > toneGood {
		// A phase seldom says why.
		stated.message += "; " + condition.message
	}
	if stated.tone <= toneEarly {
		stated = gravestSign(append(f.namedPhaseSigns(), stated)...)
	}
	// Error fields are often left behind after a recovery.
	if problem := f.errorText(); problem != "" && stated.tone != toneGood {
		stated = gravestSign(stated, sign{tone: toneDown, reason: "Error", message: problem})
	}
	found := gravestSign(stated, f.countSign(spec, conditions.hold("Ready")))
	if depth == 0 || found.tone > toneGood {
		return found
	}
	read := func(part looseFields) sign { return part.sign(nil, depth-1) }
	if found.tone == toneGood && (conditions.hasSummary() || f.text("phase", "state") != "") {
		// Ready may mean no more than "reconciled", so a part that is plainly unwell still counts.
		read = looseFields.plainSign
	}
	parts := f.partsSign(read)
	switch {
	case parts.tone <= toneGood && (found.tone != toneSilent || len(conditions) > 0):
		return found
	case parts.tone > toneDown && found.tone == toneGood:
		// One part is not enough to condemn or pause a whole that looks well.
		parts.tone = toneDown
	}
	return parts
}

func (f looseFields) partsSign(read func(looseFields) sign) sign {
	var found sign
	for _, key := range slices.Sorted(maps.Keys(f)) {
		parts := f.parts(key)
		if len(parts) == 0 || key == "conditions" || phraseOf(key).isAboutAnotherTime() {
			continue
		}
		for _, part := range parts {
			if inner := read(part); inner.tone > found.tone {
				found = inner
				found.message = key + ": " + inner.message
			}
		}
	}
	return found
}

func (found sign) verdict(s Subject) Verdict {
	verdict := Verdict{State: Progressing, Reason: found.reason, Message: statusLine(found.message)}
	switch found.tone {
	case toneSilent, toneEarly:
		verdict.Assumption = "readiness was assumed: its status says only that " + verdict.Message
		verdict.Hint = readyWhenHint
	case toneGood:
		verdict.State = Ready
	case toneBusy:
	case tonePaused:
		return judgePause(verdict.Message, s.Manifest == nil || mentionsPause(s.Manifest.Object, 4))
	case toneDown:
		verdict.Troubles = []Trouble{{Class: Passing, Cause: Cause(found.reason), Message: verdict.Message}}
	case toneBroken:
		verdict.Troubles = []Trouble{{Class: Suspect, Cause: Cause(found.reason), Message: verdict.Message}}
	}
	return verdict
}

// runsOnce guesses from a kind's name whether its objects do some work and then end.
func runsOnce(kind string) bool {
	name := phraseOf(kind)
	return name.endsIn("job", "run", "workflow", "build", "backup", "restore", "snapshot", "migration", "experiment", "analysis",
		"promotion", "upload", "download", "execution") &&
		!name.has("cron", "scheduled", "scaled", "periodic", "recurring")
}

// judgeRun is for work that ends: running is not yet done, and a failure is final once an end time is recorded.
func judgeRun(s Subject, status looseFields, found sign) Verdict {
	conditions := status.conditions()
	ended := status.text("completionTime", "completionTimestamp", "completedAt", "finishedAt", "finishTime", "endTime", "stoppedAt") != ""
	if outcome, _ := conditions.find("Succeeded"); ended && outcome.status == "False" {
		found = outcome.sign(toneBroken)
	}
	if found.tone <= toneGood && !ended && !conditions.hold("Ready", "Succeeded", "Complete", "Completed") {
		phase := cmp.Or(status.text("phase", "state"), strings.Join(found.phase, " "))
		if phraseOf(phase).has("running", "started", "created", "submitted", "scheduled", "accepted", "prepared") || conditions.hold("Running", "Created") {
			found = sign{tone: toneBusy, reason: "Running", message: "has not finished"}
		}
	}
	verdict := found.verdict(s)
	if ended && found.tone == toneBroken {
		verdict.State, verdict.Troubles[0].Class = Failed, Certain
	}
	verdict.Final = ended && (verdict.State == Ready || verdict.State == Failed)
	return verdict
}

// statusLine makes an operator's words one safe line. Some write whole stack traces.
func statusLine(message string) string {
	const limit = 1000
	if len(message) > limit {
		message = strings.ToValidUTF8(message[:limit], "") + "…"
	}
	return text.Line(message)
}
