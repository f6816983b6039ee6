package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
)

// fleet is many apps that are alike, dealt out over namespaces.
type fleet struct {
	title            string
	apps, namespaces int
	isChart          bool
}

// dormantApp has the kinds of Flux's benchmark. Its Deployment is scaled to zero, as there, so that no pod's start is timed.
func dormantApp(name string) []object {
	return []object{
		newObject("v1", "ServiceAccount", name, ""),
		newObject("v1", "Service", name, fmt.Sprintf(`,"spec":{"selector":{"app":%q},"ports":[{"port":80}]}`, name)),
		newObject("networking.k8s.io/v1", "Ingress", name, fmt.Sprintf(`,"spec":{"defaultBackend":{"service":{"name":%q,"port":{"number":80}}}}`, name)),
		newObject("apps/v1", "Deployment", name, fmt.Sprintf(`,"spec":{"replicas":0,"selector":{"matchLabels":{"app":%[1]q}},`+
			`"template":{"metadata":{"labels":{"app":%[1]q}},"spec":{"serviceAccountName":%[1]q,"containers":[%s]}}}`, name, container)),
	}
}

func place(app int, namespaces []string) (name, namespace string) {
	return fmt.Sprint("app", app), namespaces[app%len(namespaces)]
}

// objects returns those of all the apps.
func (f fleet) objects(namespaces []string) []object {
	var objects []object
	for i := range f.apps {
		name, namespace := place(i, namespaces)
		for _, o := range dormantApp(name) {
			objects = append(objects, o.in(namespace))
		}
	}
	return objects
}

// asApps returns the Apps, and what must exist before them: an account in each namespace, and a ConfigMap for each.
func (f fleet) asApps(namespaces []string, folder string) (prerequisites, apps []object, _ error) {
	chart, err := packChart(folder, dormantApp("{{ .Release.Name }}"))
	if err != nil {
		return nil, nil, err
	}
	for _, namespace := range namespaces {
		prerequisites = append(prerequisites,
			newObject("v1", "ServiceAccount", "deployer", "").in(namespace),
			newObject("rbac.authorization.k8s.io/v1", "RoleBinding", "deployer",
				`,"roleRef":{"kind":"ClusterRole","name":"edit"},"subjects":[{"kind":"ServiceAccount","name":"deployer"}]`).in(namespace))
	}
	for i := range f.apps {
		name, namespace := place(i, namespaces)
		files := fmt.Sprintf(`,"data":{"app.yaml":%q}`, stream(dormantApp(name)))
		if f.isChart {
			files = fmt.Sprintf(`,"binaryData":{"chart.tgz":%q}`, base64.StdEncoding.EncodeToString(chart))
		}
		prerequisites = append(prerequisites, newObject("v1", "ConfigMap", name, files).in(namespace))
		spec := fmt.Sprintf(`,"spec":{"serviceAccountName":"deployer","source":{"configMapRef":{"name":%q}}}`, name)
		apps = append(apps, newObject("settle.dev/v1alpha1", "App", name, spec).in(namespace))
	}
	return prerequisites, apps, nil
}

func packChart(folder string, objects []object) ([]byte, error) {
	if err := writeChart(folder, objects); err != nil {
		return nil, err
	}
	var packed bytes.Buffer
	compressor := gzip.NewWriter(&packed)
	archive := tar.NewWriter(compressor)
	err := errors.Join(archive.AddFS(os.DirFS(folder)), archive.Close(), compressor.Close())
	return packed.Bytes(), err
}
