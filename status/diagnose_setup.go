package status

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/settle/settle/manifest"
)

// persistentFailures is how many failed mounts, at the kubelet's doubling intervals, take some seconds.
const persistentFailures = 5

// ofSetup explains a pod whose volumes or sandbox cannot be set up. Only events tell of that.
func (d *diagnosis) ofSetup(pod *corev1.Pod) []Trouble {
	if pod.Spec.NodeName == "" || pastSetup(pod) {
		return nil
	}
	events := d.warnings.about(pod.UID)
	// The sandbox is made once every volume is mounted, so its failure outdates theirs.
	if event := latestEvent(events, func(event *corev1.Event) bool { return event.Reason == "FailedCreatePodSandBox" }); event != nil {
		return []Trouble{{Class: Passing, Cause: NetworkFailing, Message: withDetail("pod's sandbox cannot be created", pullDetail(event.Message))}}
	}
	var troubles []Trouble
	for _, event := range events {
		missing, found := missingForMount(pod, event)
		if found && !slices.ContainsFunc(troubles, func(t Trouble) bool { return *t.Missing == missing }) {
			trouble := missingTrouble(missing)
			trouble.Message = "a volume cannot be mounted: " + trouble.Message
			troubles = append(troubles, trouble)
		}
	}
	if len(troubles) > 0 {
		return troubles
	}
	event := latestEvent(events, func(event *corev1.Event) bool {
		switch event.Reason {
		case "FailedMount", "FailedAttachVolume", "FailedMapVolume", "NetworkNotReady":
			// The kubelet's summary after two minutes adds nothing to the error of the volume itself.
			return !strings.Contains(event.Message, "unattached volumes=")
		}
		return false
	})
	switch {
	case event == nil:
		return nil
	case event.Reason == "NetworkNotReady":
		return []Trouble{{Class: Passing, Cause: NetworkFailing, Message: event.Message}}
	case strings.Contains(event.Message, "hostPath type check failed") && event.Count >= persistentFailures:
		return []Trouble{{Class: Suspect, Cause: VolumeFailing, Message: event.Message}}
	}
	return []Trouble{{Class: Passing, Cause: VolumeFailing, Message: event.Message}}
}

// pastSetup reports whether the kubelet has got as far as the containers, which outdates every event about setting up.
func pastSetup(pod *corev1.Pod) bool {
	if podCondition(pod, corev1.PodReadyToStartContainers).Status == corev1.ConditionTrue {
		return true
	}
	for c := range containersOf(pod) {
		if c.status.State.Running != nil || c.status.State.Terminated != nil {
			return true
		}
	}
	return false
}

func missingForMount(pod *corev1.Pod, event *corev1.Event) (Missing, bool) {
	if event.Reason != "FailedMount" {
		return Missing{}, false
	}
	if missing, found := missingIn(event.Message, pod.Namespace); found {
		return missing, true
	}
	// For a missing key, the kubelet names the volume but not the object.
	kind := "ConfigMap"
	_, key, found := strings.Cut(event.Message, "references non-existent config key: ")
	if !found {
		kind = "Secret"
		_, key, found = strings.Cut(event.Message, "references non-existent secret key: ")
	}
	if !found {
		return Missing{}, false
	}
	for _, volume := range pod.Spec.Volumes {
		if name := keySource(volume, kind, key); name != "" && strings.Contains(event.Message, `volume "`+volume.Name+`"`) {
			return Missing{Object: manifest.Ref{Kind: kind, Namespace: pod.Namespace, Name: name}, Key: key}, true
		}
	}
	return Missing{}, false
}

// keySource names the ConfigMap or Secret from which a volume takes a key.
func keySource(volume corev1.Volume, kind, key string) string {
	takes := func(items []corev1.KeyToPath) bool {
		return slices.ContainsFunc(items, func(item corev1.KeyToPath) bool { return item.Key == key })
	}
	switch {
	case kind == "ConfigMap" && volume.ConfigMap != nil:
		return volume.ConfigMap.Name
	case kind == "Secret" && volume.Secret != nil:
		return volume.Secret.SecretName
	case volume.Projected == nil:
		return ""
	}
	for _, source := range volume.Projected.Sources {
		if kind == "ConfigMap" && source.ConfigMap != nil && takes(source.ConfigMap.Items) {
			return source.ConfigMap.Name
		}
		if kind == "Secret" && source.Secret != nil && takes(source.Secret.Items) {
			return source.Secret.Name
		}
	}
	return ""
}
