package status

import (
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/settle/settle/internal/kube"
)

func builtinRules() map[schema.GroupKind]Rule {
	rules := map[schema.GroupKind]Rule{
		{Kind: "Namespace"}:             typedRule(judgeNamespace),
		{Kind: "PersistentVolume"}:      typedRule(judgeVolume),
		{Kind: "PersistentVolumeClaim"}: typedRule(judgeClaim),
		{Kind: "Pod"}:                   typedRule(judgePod),
		{Kind: "ReplicationController"}: typedRule(judgeReplicationController),
		{Kind: "ResourceQuota"}:         typedRule(judgeResourceQuota),
		{Kind: "Service"}:               typedRule(judgeService),

		{Group: "apps", Kind: "DaemonSet"}:   rememberingRule(judgeDaemonSet),
		{Group: "apps", Kind: "Deployment"}:  rememberingRule(judgeDeployment),
		{Group: "apps", Kind: "ReplicaSet"}:  typedRule(judgeReplicaSet),
		{Group: "apps", Kind: "StatefulSet"}: typedRule(judgeStatefulSet),
		{Group: "batch", Kind: "CronJob"}:    judgeCronJob,
		{Group: "batch", Kind: "Job"}:        typedRule(judgeJob),

		{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition"}: typedRule(judgeDefinition),
		{Group: "apiregistration.k8s.io", Kind: "APIService"}:             typedRule(judgeAPIService),
		{Group: "networking.k8s.io", Kind: "Ingress"}:                     typedRule(judgeIngress),
		{Group: "policy", Kind: "PodDisruptionBudget"}:                    typedRule(judgeDisruptionBudget),

		kube.ControllerApp:     typedRule(judgeApp),
		kube.CarvelApp:         judgeCarvel,
		kube.PackageRepository: judgeCarvel,
		kube.PackageInstall:    judgePackageInstall,
	}
	// Saved objects may still come from the group that these kinds began in.
	for kind, group := range map[string]string{"DaemonSet": "apps", "Deployment": "apps", "ReplicaSet": "apps", "Ingress": "networking.k8s.io"} {
		rules[schema.GroupKind{Group: "extensions", Kind: kind}] = rules[schema.GroupKind{Group: group, Kind: kind}]
	}
	return rules
}

// readyOnceStored serves the kinds of Kubernetes that have no readiness worth waiting for.
func readyOnceStored(Subject) Verdict { return Verdict{State: Ready} }

// typedRule decodes the object for a rule. Decoding costs by the fields of T, not by the size of the
// object, so the rules for workloads declare just the fields that they read.
func typedRule[T any](judge func(Subject, *T) Verdict) Rule {
	return func(s Subject) Verdict {
		var object T
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(s.Object.Object, &object); err != nil {
			return awaiting("Unreadable", "this is not a valid "+s.Object.GetKind()+": "+err.Error())
		}
		return judge(s, &object)
	}
}
