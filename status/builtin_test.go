package status_test

import (
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/status"
)

func TestKindsWithoutPods(t *testing.T) {
	const balancer = `spec: {type: LoadBalancer}`
	definition := func(conditions string) *unstructured.Unstructured {
		return anObject("apiextensions.k8s.io/v1", "CustomResourceDefinition", `status: {conditions: `+conditions+`}`)
	}
	checkScenes(t, []scene{
		{name: "headless Service", object: anObject("v1", "Service", `spec: {clusterIP: None}`), asks: "nothing", want: "ready"},
		{name: "load balancer", object: anObject("v1", "Service", balancer), want: "progressing: waiting for a load balancer's address"},
		{name: "load balancer failing", object: anObject("v1", "Service", balancer), related: objectList{aWarning("web", "SyncLoadBalancerFailed", "no subnets")}, want: "progressing passing NetworkFailing: its load balancer has no address: no subnets"},
		{name: "load balancer with an address", object: anObject("v1", "Service", balancer, `status: {loadBalancer: {ingress: [{hostname: lb.example}]}}`), asks: "nothing", want: "ready: lb.example"},
		{name: "Ingress", object: anObject("networking.k8s.io/v1", "Ingress"), want: "progressing assumable: waiting for an address"},
		{name: "Ingress with an address", object: anObject("networking.k8s.io/v1", "Ingress", `status: {loadBalancer: {ingress: [{ip: 192.0.2.1}]}}`), asks: "nothing", want: "ready: 192.0.2.1"},
		{name: "new CRD", object: definition("null"), want: "progressing: waiting to be established"},
		{name: "established CRD", object: definition(`[{type: Established, status: "True"}]`), want: "ready"},
		{name: "CRD with a taken name", object: definition(`[{type: NamesAccepted, status: "False", message: in use}]`), want: "progressing suspect NameConflict: its names were not accepted: in use"},
		{name: "APIService", object: anObject("apiregistration.k8s.io/v1", "APIService", `status: {conditions: [{type: Available, status: "True"}]}`), want: "ready"},
		{name: "APIService down", object: anObject("apiregistration.k8s.io/v1", "APIService", `status: {conditions: [{type: Available, status: "False", message: no endpoints}]}`), want: "progressing passing APIUnavailable: its backend is not available: no endpoints"},
		{name: "new PDB", object: anObject("policy/v1", "PodDisruptionBudget"), want: "progressing: waiting for its controller to see this generation"},
		{name: "PDB that allows nothing", object: anObject("policy/v1", "PodDisruptionBudget", `status: {observedGeneration: 2, disruptionsAllowed: 0}`), want: "ready"},
		{name: "HPA without metrics", object: anObject("autoscaling/v2", "HorizontalPodAutoscaler", `status: {conditions: [{type: ScalingActive, status: "False"}]}`), asks: "nothing", want: "ready"},
		{name: "CronJob", object: anObject("batch/v1", "CronJob"), asks: "nothing", want: "ready"},
		{name: "suspended CronJob", object: anObject("batch/v1", "CronJob", `spec: {suspend: true}`), want: "suspended: its schedule is suspended"},
		{name: "new quota", object: anObject("v1", "ResourceQuota", `spec: {hard: {cpu: "1"}}`), want: "progressing assumable: waiting for its limits to take effect"},
		{name: "enforced quota", object: anObject("v1", "ResourceQuota", `spec: {hard: {cpu: "1"}}, status: {hard: {cpu: 1000m}}`), want: "ready"},
		{name: "Namespace", object: anObject("v1", "Namespace", `status: {phase: Active}`), want: "ready"},
		{name: "Namespace that cannot go", object: anObject("v1", "Namespace", beingDeleted, `status: {conditions: [{type: NamespaceContentRemaining, status: "True", message: pods remain}]}`), want: "terminating: being deleted: pods remain"},
		{name: "new volume", object: anObject("v1", "PersistentVolume", `status: {phase: Pending}`), want: "progressing: waiting to be available"},
		{name: "available volume", object: anObject("v1", "PersistentVolume", `status: {phase: Available}`), want: "ready"},
		{name: "finalizer", object: anObject("v1", "ConfigMap", beingDeleted, `metadata: {finalizers: [example.com/keep]}`), want: "terminating: being deleted, held by example.com/keep"},
	})
}

func TestAMalformedObjectIsNeverReady(t *testing.T) {
	verdict := status.NewRegistry().Judge(status.Subject{Object: aWorkload("Deployment", oneAvailable, `spec: {replicas: many}`)})
	if verdict.State != status.Progressing || verdict.Reason != "Unreadable" {
		t.Errorf("got %s", summarize(verdict))
	}
}

func TestClaim(t *testing.T) {
	claim := func(layers ...string) *unstructured.Unstructured {
		return anObject("v1", "PersistentVolumeClaim", append([]string{`spec: {storageClassName: fast, resources: {requests: {storage: 2Gi}}}, status: {phase: Pending}`}, layers...)...)
	}
	class := func(mode string) *unstructured.Unstructured {
		return layered(`apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: fast}, volumeBindingMode: ` + mode)
	}
	const (
		unused   = "ready: it will be bound when a pod uses it"
		unbound  = "progressing: waiting for a volume"
		tooSmall = `status: {phase: Bound, capacity: {storage: 1Gi}}`
	)
	told := aWarning("web", "WaitForFirstConsumer", "", "type: Normal")
	checkScenes(t, []scene{
		{name: "bound", object: claim(`status: {phase: Bound, capacity: {storage: 2Gi}}`), asks: "nothing", want: "ready"},
		{name: "unused", object: claim(), related: objectList{class("WaitForFirstConsumer")}, asks: "StorageClass", want: unused},
		{name: "unused, classes denied", object: claim(), denied: "StorageClass", related: objectList{told}, want: unused},
		{name: "classes denied, no word yet", object: claim(), denied: "StorageClass", want: unbound},
		{name: "used", object: claim(`metadata: {annotations: {volume.kubernetes.io/selected-node: a}}`), related: objectList{class("WaitForFirstConsumer"), told}, want: unbound},
		{name: "provisioning fails", object: claim(), related: objectList{class("Immediate"), aWarning("web", "ProvisioningFailed", "disk quota")}, want: "progressing passing VolumeFailing: it has no volume: disk quota"},
		{name: "no such class", object: claim(), want: `progressing suspect DependencyMissing: StorageClass "fast" does not exist`},
		{name: "class that is only a name", object: claim(), related: objectList{layered(`apiVersion: v1, kind: PersistentVolume, metadata: {name: disk}, spec: {storageClassName: fast}`)}, want: unbound},
		{name: "lost", object: claim(`spec: {volumeName: disk}, status: {phase: Lost}`), want: `failed certain VolumeLost: its volume "disk" is lost`},
		{name: "growing", object: claim(tooSmall), want: "progressing assumable: growing from 1Gi to 2Gi"},
		{name: "grown, but for its file system", object: claim(tooSmall, `status: {conditions: [{type: FileSystemResizePending, status: "True"}]}`), want: "ready: its file system will grow when a pod mounts it"},
		{name: "cannot grow", object: claim(tooSmall, `status: {allocatedResourceStatuses: {storage: ControllerResizeInfeasible}}`), want: "progressing suspect VolumeFailing: it cannot grow to 2Gi"},
	})
}
