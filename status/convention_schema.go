package status

import "slices"

const (
	skipWaitHint  = `if no controller reports on this object, the annotation settle.dev/wait: "false" skips the wait`
	readyWhenHint = `the annotation ` + ReadyWhenAnnotation + ` says what to wait for, and settle.dev/wait: "false" skips the wait`
)

// SchemaOf classifies a kind by its root schema: the openAPIV3Schema of one version
// of a CRD, or the kind's entry under components.schemas in an /openapi/v3 document.
func SchemaOf(openAPIV3Schema map[string]any) Schema {
	root := looseFields(openAPIV3Schema)
	status := root.child("properties", "status")
	if status == nil {
		if root.isTrue("x-kubernetes-preserve-unknown-fields") || len(root.child("properties")) == 0 {
			return OpaqueStatus
		}
		return NoStatus
	}
	fields := status.child("properties")
	for _, name := range []string{"conditions", "phase", "state"} {
		if fields[name] != nil {
			return ReadinessStatus
		}
	}
	// Scaffolding leaves an empty status struct, from which the server prunes whatever is written.
	if status.text("type") == "object" && len(fields) == 0 &&
		!status.isTrue("x-kubernetes-preserve-unknown-fields") && status["additionalProperties"] == nil {
		return NoStatus
	}
	return OpaqueStatus
}

// judgeBySchema is for a status that says nothing about readiness, or none at all.
func judgeBySchema(s Subject, status looseFields) Verdict {
	declared, availability := OpaqueStatus, Unavailable
	if s.Schema != nil {
		declared, availability = s.Schema()
	}
	waiting := Verdict{State: Progressing, Reason: "AwaitingStatus", Message: "waiting for its controller to write a status"}
	written := status.hasNews()
	if written {
		waiting.Message = "its status does not say yet whether it is ready"
	}
	switch known := availability == Known; {
	case availability == Loading:
	case known && declared == NoStatus:
		return Verdict{State: Ready, Reason: "Exists"}
	case known && declared == ReadinessStatus && len(status.conditions()) == 0:
		waiting.Hint = skipWaitHint
	case written && !status.isUnfinished():
		return Verdict{State: Ready, Reason: "StatusWritten", Message: "assumed ready: it has a status, which says nothing about readiness"}
	case !known && s.Now.IsZero():
	case written:
		waiting.Assumption, waiting.Hint = "readiness was assumed: its status does not say whether it is ready", readyWhenHint
	default:
		waiting.Assumption, waiting.Hint = "readiness was assumed: no controller wrote a status", skipWaitHint
	}
	return waiting
}

// hasNews reports whether a status holds more than zeroes and the time at which it was written.
func (f looseFields) hasNews() bool {
	for key, value := range f {
		if !holdsNothing(value) && !slices.Contains([]string{"lastUpdated", "lastUpdateTime", "lastTransitionTime"}, key) {
			return true
		}
	}
	return false
}

// isUnfinished tells of a status that has a place for readiness with nothing
// in it yet. A count of ready replicas is left out while it is zero.
func (f looseFields) isUnfinished() bool {
	total, _ := f.number("replicas", "desiredReplicas", "expectedNodes", "desiredNumberScheduled")
	for key, value := range f {
		if phraseOf(key).endsIn("state", "phase") && holdsNothing(value) {
			return true
		}
	}
	return total > 0 || slices.ContainsFunc([]string{"conditions", "ancestors", "parents"}, func(key string) bool {
		_, present := f[key]
		return present
	})
}
