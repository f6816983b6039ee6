package sandbox_test

import (
	"fmt"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/internal/testcluster"
)

const claimYAML = `{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data},
  spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}%s}}`

func field(object *unstructured.Unstructured, path ...string) string {
	value, _, _ := unstructured.NestedString(object.Object, path...)
	return value
}

func TestClaimBindsAndItsVolumeIsReclaimed(t *testing.T) {
	t.Parallel()
	c := testcluster.New(t)
	c.Create(fmt.Sprintf(claimYAML, ""))
	c.Eventually(func() bool { return field(c.Get("PersistentVolumeClaim/data"), "status", "phase") == "Bound" })

	volume := "PersistentVolume/" + field(c.Get("PersistentVolumeClaim/data"), "spec", "volumeName")
	if size := field(c.Get(volume), "spec", "capacity", "storage"); size != "1Gi" {
		t.Errorf("the volume holds %q, want 1Gi", size)
	}
	c.Delete("PersistentVolumeClaim/data")
	c.Eventually(func() bool { return c.Get(volume) == nil })
}

func TestClaimWaitsForItsConsumer(t *testing.T) {
	t.Parallel()
	c := testcluster.New(t)
	c.Create(fmt.Sprintf(claimYAML, ", storageClassName: wait-for-consumer"))
	c.Eventually(func() bool {
		events := c.List("Event")
		return len(events) > 0 && field(&events[0], "reason") == "WaitForFirstConsumer"
	})
	c.Create(podYAML("p", "", "app", ", volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]"))
	c.Eventually(func() bool { return field(c.Get("Pod/p"), "status", "phase") == "Running" })
	if phase := field(c.Get("PersistentVolumeClaim/data"), "status", "phase"); phase != "Bound" {
		t.Errorf("the claim is %s, want Bound", phase)
	}
}

func TestLoadBalancersGetAnAddress(t *testing.T) {
	t.Parallel()
	c := testcluster.New(t)
	for kind, format := range map[string]string{
		"Service": `{apiVersion: v1, kind: Service, metadata: %s, spec: {type: LoadBalancer, ports: [{port: 80}]}}`,
		"Ingress": `{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: %s, spec: {defaultBackend: {service: {name: web, port: {number: 80}}}}}`,
	} {
		hasAddress := func(name string) bool {
			addresses, _, _ := unstructured.NestedSlice(c.Get(kind+"/"+name).Object, "status", "loadBalancer", "ingress")
			return len(addresses) > 0
		}
		c.Create(fmt.Sprintf(format, "{name: bare, annotations: {sandbox.settle.dev/address: none}}"))
		c.Create(fmt.Sprintf(format, "{name: web}"))
		c.Eventually(func() bool { return hasAddress("web") })
		if hasAddress("bare") {
			t.Errorf("the %s that asked for no address has one", kind)
		}
	}
}
