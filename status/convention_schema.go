package status

import (
	"github.com/settle/settle/internal/convention"
	"github.com/settle/settle/internal/kube"
)

// SchemaOf classifies a kind by its root schema: the openAPIV3Schema of one version
// of a CRD, or the kind's entry under components.schemas in an /openapi/v3 document.
func SchemaOf(openAPIV3Schema map[string]any) Schema {
	root := kube.Fields(openAPIV3Schema)
	status := root.Map("properties", "status")
	if status == nil {
		if root.Bool("x-kubernetes-preserve-unknown-fields") || len(root.Map("properties")) == 0 {
			return OpaqueStatus
		}
		return NoStatus
	}
	fields := status.Map("properties")
	for _, name := range []string{"conditions", "phase", "state"} {
		if fields[name] != nil {
			return ReadinessStatus
		}
	}
	// Scaffolding leaves an empty status struct, from which the server prunes whatever is written.
	if status.Text("type") == "object" && len(fields) == 0 &&
		!status.Bool("x-kubernetes-preserve-unknown-fields") && status["additionalProperties"] == nil {
		return NoStatus
	}
	return OpaqueStatus
}

func mayDeclareReadiness(s Subject) bool {
	if s.Schema == nil {
		return false
	}
	declared, availability := s.Schema()
	return availability == Loading || availability == Known && declared == ReadinessStatus
}

// judgeBySchema is for a status that says nothing about readiness, or none at all.
func judgeBySchema(s Subject, result convention.Result) Verdict {
	status := kube.Of(s.Object).Map("status")
	declared, availability := OpaqueStatus, Unavailable
	if s.Schema != nil {
		declared, availability = s.Schema()
	}
	waiting := awaiting("AwaitingStatus", "waiting for its controller to write a status")
	written := isWritten(status)
	if written {
		waiting.Message = "its status does not say yet whether it is ready"
	}
	switch known := availability == Known; {
	case availability == Loading:
	case known && declared == NoStatus:
		return Verdict{State: Ready, Reason: "Exists"}
	case known && declared == ReadinessStatus && !result.Reported:
		waiting.Hint = skipWaitHint
	case written && !convention.IsIncomplete(status):
		return Verdict{State: Ready, Reason: "StatusWritten", Message: "assumed ready: it has a status, which says nothing about readiness"}
	case !known && s.isSaved():
	case written:
		waiting.Assumption, waiting.Hint = "readiness was assumed: its status does not say whether it is ready", readyWhenHint
	default:
		waiting.Assumption, waiting.Hint = "readiness was assumed: no controller wrote a status", skipWaitHint
	}
	return waiting
}

// isWritten reports whether a status holds more than zeroes and the time at which it was written.
func isWritten(status kube.Fields) bool {
	for key, value := range status {
		if !convention.IsZero(value) && key != "lastUpdated" && key != "lastUpdateTime" && key != "lastTransitionTime" {
			return true
		}
	}
	return false
}
