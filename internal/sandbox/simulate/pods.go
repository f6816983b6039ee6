package simulate

import (
	_ "embed" // for the pod's state machine and status
	"fmt"
)

// A simulated pod is a state machine. pod.jq reads a pod and names its next step and the delay
// before it; pod.tmpl writes the status that follows a step. kwok runs both.
var (
	//go:embed pod.jq
	nextStep string
	//go:embed pod.tmpl
	podStatus string
)

// podStep is one step that pod.jq can name, with the warning that a kubelet would report at it.
type podStep struct {
	name            string
	reason, message string
}

var podSteps = []podStep{
	{name: "create"},
	{name: "serve"},
	{name: "complete"},
	{name: "crash"},
	{name: "oom"},
	{name: "back-off", reason: "BackOff", message: "Back-off restarting failed container"},
	{name: "fail-probe", reason: "Unhealthy", message: "Readiness probe failed: HTTP probe failed with statuscode: 503"},
	{name: "fail-pull", reason: "Failed", message: "Error: ErrImagePull"},
	{name: "back-off-pull", reason: "Failed", message: "Error: ImagePullBackOff"},
}

// fields is part of a kwok Stage. kwok's own types would bring its whole module into the build.
type fields = map[string]any

func (s podStep) stage(dir string) fields {
	var actions []fields
	if s.name == "crash" {
		actions = append(actions, fields{"apply": fields{"template": crashLogs(dir)}})
	}
	actions = append(actions, fields{"patch": fields{
		"subresource": "status",
		"root":        "status",
		"template":    fmt.Sprintf("{{ $step := %q }}\n%s", s.name, podStatus),
	}})
	if s.reason != "" {
		actions = append(actions, fields{"event": fields{"type": "Warning", "reason": s.reason, "message": s.message}})
	}
	return fields{
		"apiVersion": "kwok.x-k8s.io/v1alpha1",
		"kind":       "Stage",
		"metadata":   fields{"name": "pod-" + s.name},
		"spec": fields{
			"resourceRef": fields{"apiGroup": "v1", "kind": "Pod"},
			"selector": fields{"matchExpressions": []fields{
				{"jq": fields{"key": nextStep + "| .step", "operator": "In", "values": []string{s.name}}},
			}},
			"delay": fields{"durationFrom": fields{"jq": fields{"expression": nextStep + "| .after"}}},
			"steps": actions,
		},
	}
}
