package simulate

import "fmt"

// Object is something to create in the cluster before kwok starts.
type Object struct {
	// Collection is the API path to post it to.
	Collection string
	YAML       string
}

// Objects returns the nodes, the storage classes and the definition that kwok needs. dir is as for WriteConfig.
func Objects(dir string, nodes int) []Object {
	objects := []Object{
		logsDefinition(dir),
		storageClass("standard", "Immediate", true),
		storageClass("wait-for-consumer", "WaitForFirstConsumer", false),
	}
	for i := range nodes {
		objects = append(objects, node(i))
	}
	return objects
}

func storageClass(name, bindingMode string, isDefault bool) Object {
	return Object{"/apis/storage.k8s.io/v1/storageclasses", fmt.Sprintf(`
metadata:
  name: %s
  annotations: {storageclass.kubernetes.io/is-default-class: "%t"}
provisioner: sandbox.settle.dev/volumes
volumeBindingMode: %s
`, name, isDefault, bindingMode)}
}

func node(index int) Object {
	return Object{"/api/v1/nodes", fmt.Sprintf(`
metadata:
  name: node-%[1]d
  labels:
    kubernetes.io/hostname: node-%[1]d
    kubernetes.io/os: linux
    kubernetes.io/arch: amd64
    topology.kubernetes.io/zone: zone-%[2]d
`, index, index%3)}
}
