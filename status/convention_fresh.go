package status

import (
	"fmt"
	"reflect"
	"slices"
)

// Fresh wraps a rule for a custom resource so that it is not fooled by a status left from an earlier spec.
//
// A paused object is Suspended, and one whose status names an earlier generation is Progressing, without
// asking the rule. If the run changed the object and its status names no generation, a Ready verdict
// is only an assumption, and no trouble is certain, until the status changes.
func Fresh(rule Rule) Rule {
	return func(s Subject) Verdict {
		object := looseFields(s.Object.Object)
		if name := pauseSwitch(object); name != "" {
			return judgePause("paused by "+name, s.Manifest == nil || pauseSwitch(s.Manifest.Object) != "")
		}
		generation, _ := object.child("metadata").number("generation")
		observed, named := object.child("status").observedGeneration(generation)
		if named && observed < generation {
			verdict := awaitingGeneration(generation)
			// Some controllers record the generation only on success, so their errors must show meanwhile.
			if found := object.child("status").sign(nil, 1); (found.tone == toneDown || found.tone == toneBroken) && !statusPredatesWrite(s) {
				verdict.Troubles = []Trouble{{Class: Passing, Cause: Cause(found.reason), Message: statusLine(found.message)}}
			}
			return verdict
		}
		verdict := rule(s)
		if named || !statusPredatesWrite(s) {
			return verdict
		}
		if verdict.State == Ready {
			return Verdict{
				State: Progressing, Reason: "AwaitingStatus", Message: "waiting for its controller to react to the change",
				Assumption: "readiness was assumed: its status names no generation, and is the same as before the change",
			}
		}
		if verdict.State == Failed {
			verdict.State, verdict.Final, verdict.Troubles = Progressing, false, slices.Clone(verdict.Troubles)
			for i := range verdict.Troubles {
				if verdict.Troubles[i].Class == Certain {
					verdict.Troubles[i].Class = Suspect
				}
			}
		}
		return verdict
	}
}

func awaitingGeneration(generation int64) Verdict {
	return Verdict{State: Progressing, Reason: "NotObserved", Message: fmt.Sprintf("waiting for its controller to act on generation %d", generation)}
}

func statusPredatesWrite(s Subject) bool {
	status := s.Object.Object["status"]
	return s.Before != nil && s.Written != nil && !holdsNothing(status) && reflect.DeepEqual(status, s.Written.Object["status"])
}

// observedGeneration returns the oldest generation that the status claims to describe. Zero is a field
// that nothing sets, and a number beyond the object's generation is a hash, so neither names one.
func (f looseFields) observedGeneration(generation int64) (observed int64, named bool) {
	if generation == 0 {
		return 0, false
	}
	claim := func(n int64) {
		if n != 0 && n <= generation && (!named || n < observed) {
			observed, named = n, true
		}
	}
	own, _ := f.number("observedGeneration", "lastObservedGeneration", "reconciledGeneration",
		"lastReconciledGeneration", "lastEvaluatedGeneration", "lastGeneration")
	claim(own)
	conditions := f.conditions()
	if summary, _ := conditions.summary(); summary.generation == generation && !summary.holds() {
		// Flux reports a failure at once, and advances the status's own generation only later.
		return generation, true
	} else if summary.generation != 0 {
		claim(summary.generation)
	} else if !named {
		claim(conditions.newestGeneration())
	}
	// Routes and policies of the Gateway API keep conditions for each thing that they attach to.
	var attached looseConditions
	for _, parent := range slices.Concat(f.list("parents"), f.list("ancestors")) {
		attached = append(attached, parent.conditions()...)
	}
	claim(attached.newestGeneration())
	return observed, named
}

// newestGeneration passes over older ones because controllers leave alone the conditions that did not change.
func (cs looseConditions) newestGeneration() int64 {
	var newest int64
	for _, c := range cs {
		newest = max(newest, c.generation)
	}
	return newest
}
