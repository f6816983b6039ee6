package status

import (
	"maps"
	"slices"
	"strings"
)

// pauseSwitch names the field or annotation that pauses an object, if one does.
func pauseSwitch(object looseFields) string {
	for _, key := range []string{"paused", "pause", "suspend", "suspended"} {
		if object.child("spec").isTrue(key) {
			return "spec." + key
		}
	}
	annotations := object.child("metadata", "annotations")
	for _, key := range slices.Sorted(maps.Keys(annotations)) {
		// Cluster API looks only at whether its annotation is there.
		if key == "cluster.x-k8s.io/paused" ||
			annotations.isTrue(key) && (strings.HasSuffix(key, "/paused") || strings.HasSuffix(key, "/pause-reconciliation")) {
			return "the annotation " + key
		}
	}
	return ""
}

// mentionsPause reports whether a manifest asks for a pause in any words, such as
// "desiredPhase: Paused". It is asked only of objects whose status says that they are paused.
func mentionsPause(fields looseFields, depth int) bool {
	for key, value := range fields {
		name := phraseOf(key[strings.LastIndex(key, "/")+1:])
		word, _ := value.(string)
		switch {
		case key == "status" && fields["kind"] != nil, key == "name":
		case name.has("pause", "paused", "suspend", "suspended", "stop", "stopped", "hibernate", "hibernation", "shutdown") &&
			!holdsNothing(value) && !phraseOf(word).is("false", "off"):
			return true
		case len(phraseOf(word)) == 1 && phraseOf(word).tone() == tonePaused, key == "running" && value == false:
			return true
		case key == "replicas" && holdsNothing(value):
			return true
		case depth > 0 && mentionsPause(fields.child(key), depth-1):
			return true
		}
	}
	return false
}

func judgePause(message string, wanted bool) Verdict {
	if wanted {
		return Verdict{State: Suspended, Reason: string(Paused), Message: message}
	}
	message += ", which its manifest does not ask for"
	return Verdict{State: Progressing, Reason: string(Paused), Message: message, Troubles: []Trouble{{
		Class: Suspect, Cause: Paused, Message: message, Remedy: "resume it, or pause it in the manifest too",
	}}}
}
