package effects

import (
	"fmt"
	"math"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/internal/kube"
	"github.com/settle/settle/internal/policy"
	"github.com/settle/settle/internal/text"
	"github.com/settle/settle/manifest"
	"github.com/settle/settle/report"
)

// config is a ConfigMap or Secret whose data changes, with the place of its edit.
type config struct {
	policy.Item
	index int
}

func changedConfigs(edits []Edit) []config {
	var configs []config
	for i, e := range edits {
		isConfig := e.Ref.GroupKind() == kube.ConfigMap || e.Ref.GroupKind() == kube.Secret
		if isConfig && e.Before != nil && e.After != nil && (e.differs("data") || e.differs("binaryData") || e.differs("stringData")) {
			configs = append(configs, config{Item: itemOf(e.After), index: i})
		}
	}
	return configs
}

func itemOf(object *unstructured.Unstructured) policy.Item {
	return policy.Item{Object: manifest.Object{Unstructured: object}}
}

// reloadedFor returns those of the configs for which Reloader or Wave gives the workload a new pod template.
func reloadedFor(workload *unstructured.Unstructured, configs []config) []manifest.Ref {
	reload, reloads := itemOf(workload).Reload()
	var causes []manifest.Ref
	for _, config := range configs {
		if reloads && reload.Follows(config.Item) {
			causes = append(causes, config.Ref())
		}
	}
	return causes
}

// hold is how many of a workload's pods its controller leaves on an old template, and why.
type hold struct {
	pods   int
	reason string
}

const allPods = math.MaxInt32

func holdOf(workload *unstructured.Unstructured) hold {
	spec := kube.Of(workload).Map("spec")
	partition, _ := spec.Int("updateStrategy", "rollingUpdate", "partition")
	switch kind := workload.GetKind(); {
	case kind == "ReplicaSet" || kind == "ReplicationController":
		return hold{allPods, "only new pods get its template"}
	case spec.Bool("paused"):
		return hold{allPods, "it is paused"}
	case spec.Text("updateStrategy", "type") == "OnDelete":
		return hold{allPods, "its update strategy is OnDelete"}
	case partition > 0:
		return hold{int(partition), fmt.Sprintf("its partition is %d", partition)}
	}
	return hold{}
}

// restartOf says which pods restart. If none does although the pod template changes, it says why.
func restartOf(e Edit, configs []config) (restart []report.Consequence, whyNone string) {
	switch {
	case e.Before == nil || e.After == nil || e.IsHook:
		return nil, ""
	case e.Ref.GroupKind() == kube.Pod:
		return podRestart(e), ""
	case e.Ref.GroupKind() == kube.CronJob && e.differs("spec", "jobTemplate"):
		return nil, "no pod restarts, as only later Jobs get the change"
	case !kube.IsWorkload(e.After):
		return nil, ""
	}
	causes := reloadedFor(e.After, configs)
	goesWithPods := e.Action == report.Replaced && !keepsPods(e)
	hasNewTemplate := e.differs("spec", "template") || len(causes) > 0
	held := holdOf(e.After)
	pods, known := podsThatStay(e)

	var message string
	switch {
	case goesWithPods:
		message = restartMessage(pods, known) + ", all at once"
	case hasNewTemplate && (held.pods == allPods || known && pods > 0 && held.pods >= pods):
		return nil, "no pod restarts, as " + held.reason
	case hasNewTemplate:
		pods = max(pods-held.pods, 0)
		message = restartMessage(pods, known) + manner(e, held, causes)
	case held.pods < holdOf(e.Before).pods && known:
		// An earlier change of the template has waited for this.
		pods = max(pods-held.pods-updatedPods(e.Before, pods), 0)
		message = restartMessage(pods, known) + ", for an earlier change that was held back"
	default:
		return nil, ""
	}
	if known && pods == 0 {
		return nil, ""
	}
	return []report.Consequence{{Effect: report.RestartsPods, Message: message, Pods: pods, Causes: causes}}, ""
}

// podsThatStay leaves out those that scaling adds or removes, as they do not restart.
func podsThatStay(e Edit) (int, bool) {
	before, known := podCount(e.Before)
	after, isSet := kube.Of(e.After).Int("spec", "replicas")
	if isSet && (known || after == 0) {
		return min(before, int(after)), true
	}
	return before, known
}

func restartMessage(pods int, known bool) string {
	if !known {
		return "restarts its pods"
	}
	return "restarts " + text.Count(pods, "pod")
}

// manner qualifies a rollout.
func manner(e Edit, held hold, causes []manifest.Ref) string {
	var words string
	if kube.Of(e.After).Text("spec", "strategy", "type") == "Recreate" {
		words += ", all at once"
	}
	if held.pods > 0 {
		words += ", and no more as " + held.reason
	}
	var names []string
	for _, cause := range causes {
		names = append(names, cause.String())
	}
	switch {
	case !e.differs("spec", "template"):
		words += ", to reload " + text.Some(names)
	case kube.IsCustom(kube.KindOf(e.After)):
		words += ", if its controller rolls out a new pod template"
	}
	return words
}

// podRestart is for a bare Pod, whose containers the kubelet restarts in place for a new image.
func podRestart(e Edit) []report.Consequence {
	sameImage := func(a, b kube.Fields) bool { return a.Text("image") == b.Text("image") }
	keepsImages := slices.EqualFunc(kube.Of(e.Before).Maps("spec", "containers"), kube.Of(e.After).Maps("spec", "containers"), sameImage)
	if runsOnce(e.After) || e.Action == report.Configured && keepsImages {
		return nil
	}
	return []report.Consequence{{Effect: report.RestartsPods, Message: "restarts", Pods: 1}}
}
