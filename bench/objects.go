package main

import (
	"fmt"
	"strings"
)

// object is one manifest, and what the floor needs to know in order to send it.
type object struct {
	// root is the API's path, and namespace is empty for the run's own.
	root, plural, namespace, name string
	clusterWide                   bool
	json                          string
}

func newObject(apiVersion, kind, name, rest string) object {
	root := "/apis/" + apiVersion
	if apiVersion == "v1" {
		root = "/api/v1"
	}
	plural := strings.ToLower(kind) + "s"
	if strings.HasSuffix(kind, "s") {
		plural = strings.ToLower(kind) + "es"
	}
	return object{root: root, plural: plural, name: name,
		json: fmt.Sprintf(`{"apiVersion":%q,"kind":%q,"metadata":{"name":%q}%s}`, apiVersion, kind, name, rest)}
}

func (o object) in(namespace string) object {
	o.namespace, o.json = namespace, strings.Replace(o.json, `"metadata":{`, fmt.Sprintf(`"metadata":{"namespace":%q,`, namespace), 1)
	return o
}

func global(o object) object {
	o.clusterWide = true
	return o
}

// configs returns ConfigMaps, of which every fifth is a Secret instead.
func configs(prefix string, count int) []object {
	return repeat(count, func(i int) object {
		kind := "ConfigMap"
		if i%5 == 0 {
			kind = "Secret"
		}
		return newObject("v1", kind, fmt.Sprint(prefix, i), fmt.Sprintf(`,"data":{"a":%[1]q,"b":%[1]q,"c":%[1]q,"d":%[1]q,"e":%[1]q}`, fmt.Sprintf("c2V0%08d", i)))
	})
}

const container = `{"name":"main","image":"example/app:1","readinessProbe":{"tcpSocket":{"port":80}}}`

func workload(kind, name string) object {
	return newObject("apps/v1", kind, name, fmt.Sprintf(
		`,"spec":{"selector":{"matchLabels":{"app":%[1]q}},"template":{"metadata":{"labels":{"app":%[1]q}},"spec":{"containers":[%s]}}}`, name, container))
}

// services returns Deployments, each with a Service and a ConfigMap.
func services(count int) []object {
	var objects []object
	for i := range count {
		name := fmt.Sprint("web", i)
		objects = append(objects, newObject("v1", "ConfigMap", name, `,"data":{"key":"value"}`),
			newObject("v1", "Service", name, fmt.Sprintf(`,"spec":{"selector":{"app":%q},"ports":[{"port":80}]}`, name)), workload("Deployment", name))
	}
	return objects
}

func repeat(count int, one func(i int) object) []object {
	objects := make([]object, count)
	for i := range objects {
		objects[i] = one(i)
	}
	return objects
}

func idlePod(i int) object {
	return newObject("v1", "Pod", fmt.Sprint("other", i), `,"spec":{"schedulerName":"none","containers":[`+container+`]}`)
}

func definition(i int) object {
	return global(newObject("apiextensions.k8s.io/v1", "CustomResourceDefinition", fmt.Sprintf("thing%ds.group%d.example.com", i, i/5), fmt.Sprintf(
		`,"spec":{"group":"group%d.example.com","scope":"Namespaced","names":{"kind":"Thing%[2]d","plural":"thing%[2]ds"},`+
			`"versions":[{"name":"v1","served":true,"storage":true,"schema":{"openAPIV3Schema":{"type":"object"}}}]}`, i/5, i)))
}

func stream(objects []object) []byte {
	var text strings.Builder
	for _, o := range objects {
		text.WriteString("---\n" + o.json + "\n")
	}
	return []byte(text.String())
}
