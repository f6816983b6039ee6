package status

import (
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/settle/settle/internal/text"
)

const appRequest = "settle.dev/requested-at"

// appLacks are the reasons for which settle-controller keeps trying although only a person can help.
var appLacks = []string{"ServiceAccountMissing", "SourceMissing", "Forbidden"}

// controllerApp is an App of settle-controller.
type controllerApp struct {
	Spec struct {
		Suspend bool `json:"suspend"`
	} `json:"spec"`
	Status struct {
		ObservedGeneration int64          `json:"observedGeneration"`
		ObservedInputs     []appInput     `json:"observedInputs"`
		LastHandledRequest string         `json:"lastHandledRequest"`
		Conditions         kubeConditions `json:"conditions"`
	} `json:"status"`
}

type appInput struct {
	Kind            string `json:"kind"`
	Name            string `json:"name"`
	ResourceVersion string `json:"resourceVersion"`
}

func judgeApp(s Subject, app *controllerApp) Verdict {
	if app.Spec.Suspend {
		return judgePause("paused by spec.suspend", manifestPauses(s, "suspend"))
	}
	request := s.Object.GetAnnotations()[appRequest]
	ready := app.Status.Conditions.get("Ready")
	if controllerLags(s, app.Status.ObservedGeneration) || request != "" && request != app.Status.LastHandledRequest {
		return awaitingAppController("waiting for settle-controller to see this change")
	}
	// A new ConfigMap is no new generation, so for a moment the conditions are still those of the old one.
	for _, input := range app.Status.ObservedInputs {
		if !isObserved(s, input) {
			return awaitingAppController(fmt.Sprintf("waiting for settle-controller to read %s %q", input.Kind, input.Name))
		}
	}

	trouble := Trouble{Class: Passing, Cause: Cause(ready.Reason), Message: text.Excerpt(ready.Message)}
	switch {
	case ready.holds():
		return Verdict{State: Ready, Reason: ready.Reason, Message: trouble.Message}
	case !ready.fails():
		return awaiting(ready.Reason, trouble.Message)
	case app.Status.Conditions.get("Stalled").holds():
		trouble.Class = Certain
	case slices.Contains(appLacks, ready.Reason):
		trouble.Class = Suspect
	}
	return Verdict{}.troubledBy(trouble)
}

func awaitingAppController(message string) Verdict {
	verdict := awaiting("NotObserved", message)
	verdict.Hint = "check that settle-controller is running, and serves the App's shard"
	return verdict
}

// isObserved is also true where nothing can be known, as for a Secret that the user may not read.
func isObserved(s Subject, input appInput) bool {
	if s.isSaved() {
		return true
	}
	found, availability := Related[metav1.PartialObjectMetadata](s, Query{
		Kind:         schema.GroupVersionKind{Version: "v1", Kind: input.Kind},
		Namespace:    s.Object.GetNamespace(),
		Name:         input.Name,
		MetadataOnly: true,
		Optional:     true,
	})
	var version string
	if len(found) > 0 {
		version = found[0].ResourceVersion
	}
	return availability == Unavailable || availability == Known && version == input.ResourceVersion
}
