package auto_test

import (
	"archive/tar"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/settle/settle/manifest"
	"github.com/settle/settle/source"
	"github.com/settle/settle/source/auto"
)

func bundleOf(all files, path string, values ...string) auto.Bundle {
	b := auto.Bundle{Name: "oci://host/shop", Files: map[string][]byte{}, Path: path}
	for name, content := range all {
		b.Files[name] = []byte(content)
	}
	for _, layer := range values {
		b.Values = append(b.Values, auto.Values{Name: "given", Data: []byte(layer)})
	}
	return b
}

func packed(t *testing.T, all files, path string) auto.Bundle {
	return auto.Bundle{Name: "oci://host/shop", Data: all.Pack(t), Path: path}
}

// expectRefusal also checks that the message is one that a bundle's owner can act on.
func expectRefusal(t *testing.T, b auto.Bundle, want string) {
	t.Helper()
	_, err := b.Render(t.Context(), source.Target{App: "app", Namespace: "shop"})
	if err == nil || !strings.Contains(err.Error(), want) || errors.Is(err, source.ErrUnavailable) {
		t.Errorf("got %v, want %q", err, want)
		return
	}
	for _, unfit := range []string{"Options", "settle-", "oci:/host", "hunter2", "your keys", "sops --"} {
		if strings.Contains(err.Error(), unfit) {
			t.Errorf("the error holds %q: %v", unfit, err)
		}
	}
}

func TestBundleIsRecognised(t *testing.T) {
	repository := files{}.With("plain", plain).With("apps/chart", chart).With("overlay", overlay).With("operator", operator)
	repository["apps/chart.tgz"] = string(files{}.With("demo", chart).Pack(t))
	for path, want := range map[string]string{
		"plain":                      "a b",
		"./plain/":                   "a b",
		"plain/b.YML":                "b",
		"apps/chart":                 "chart",
		"apps/chart/Chart.yaml":      "chart",
		"apps/chart.tgz":             "chart",
		"overlay":                    "built-a",
		"overlay/kustomization.yaml": "built-a",
	} {
		expect(t, bundleOf(repository, path), want)
		expect(t, packed(t, repository, path), want)
	}
	if input := expect(t, packed(t, repository, "operator"), ""); input.Plan == nil || len(input.EmptySources) > 0 {
		t.Errorf("the package gave %+v", input)
	}
	if input := expect(t, bundleOf(files{"a.txt": "", "b.txt": ""}, ""), ""); len(input.EmptySources) != 1 {
		t.Errorf("files with no manifests gave %+v", input)
	}
	expect(t, packed(t, files{}.With("demo", chart), ""), "chart")
	expect(t, packed(t, files{}.With("only/overlay", overlay), "only/overlay"), "built-a")
	expect(t, bundleOf(files{"any": string(repository.Pack(t))}, "overlay"), "built-a")
	expect(t, bundleOf(files{"chart.tgz": repository["apps/chart.tgz"]}, ""), "chart")
	expect(t, bundleOf(files{"chart.tgz": repository["apps/chart.tgz"]}, "chart.tgz"), "chart")
	expect(t, bundleOf(files{"manifests": configMap("one")}, ""), "one")
	expect(t, auto.Bundle{Data: []byte(configMap("one"))}, "one")

	expectRefusal(t, packed(t, repository, ""), `holds a Helm chart at "apps/chart", below its top; to deploy that, add its folder to the path`)
	expectRefusal(t, packed(t, repository, "absent"), `oci://host/shop has no "absent"`)
	expectRefusal(t, packed(t, files{}.With("shop-1.0/overlay", overlay), "overlay"), `did you mean "shop-1.0/overlay"?`)
	expectRefusal(t, bundleOf(files{"Chart.yaml": chart["Chart.yaml"], "a.yaml": configMap("a")}, ""), "no templates folder")
	expectRefusal(t, auto.Bundle{Data: []byte(configMap("one")), Path: "a"}, "is one file")
	expectRefusal(t, auto.Bundle{Data: []byte("<html>")}, "name a chart if it is a chart repository")
	expectRefusal(t, auto.Bundle{Data: repository.Pack(t)[:99]}, "not a whole .tgz")
	expectRefusal(t, packed(t, repository, "../plain"), "leaves it")
	expectRefusal(t, packed(t, repository, "/plain"), "leaves it")
	expectRefusal(t, bundleOf(files{"../a.yaml": configMap("a")}, ""), "leaves the archive")
	expectRefusal(t, auto.Bundle{Data: plain.Pack(t, tar.Header{Name: "c.yaml", Typeflag: tar.TypeSymlink, Linkname: "../c.yaml"})}, "leaves the archive")
}

func TestBundleFollowsPathsWithinItself(t *testing.T) {
	all := files{
		"prod/kustomization.yaml":    "resources: [../base]\ntransformers: [suffix.yaml]\nhelmGlobals: {chartHome: ../charts}\nhelmCharts: [{name: demo, valuesFile: values.yaml}]",
		"prod/suffix.yaml":           "{apiVersion: builtin, kind: SuffixTransformer, metadata: {name: s}, suffix: -x, fieldSpecs: [{path: metadata/name}]}",
		"prod/values.yaml":           "name: valued",
		"top/Chart.yaml":             "{apiVersion: v2, name: top, version: 1.0.0, dependencies: [{name: demo, version: 1.x, repository: 'file://../charts/demo'}]}",
		"top/.helmignore":            "ignored.yaml",
		"top/templates/ignored.yaml": configMap("ignored"),
		"parent/params.yaml":         "parameters: []",
		"parent/operator.yaml": `{name: parent, operatorVersion: 1.0.0, tasks: [{name: child, kind: KudoOperator, spec: {package: ../child}}],
  plans: {deploy: {phases: [{name: main, steps: [{name: all, tasks: [child]}]}]}}}`,
	}.With("base", overlay).With("charts/demo", chart).With("child", operator)

	var origins []string
	for _, b := range []auto.Bundle{packed(t, all, "prod"), packed(t, all, "top"), packed(t, all, "parent")} {
		input, err := b.Render(t.Context(), source.Target{App: "app", Namespace: "shop"})
		if err != nil {
			t.Fatal(err)
		}
		for _, task := range input.Plan.Tasks() {
			input.Objects = append(input.Objects, task.Apply...)
		}
		for _, object := range input.Objects {
			origins = append(origins, object.GetName()+" "+strings.ReplaceAll(object.Origin.String(), `\`, "/"))
		}
	}
	want := []string{
		"built-a-x oci://host/shop/base/a.yaml:1",
		"valued-x oci://host/shop/charts/demo/templates/a.yaml",
		"chart oci://host/shop/charts/demo/templates/a.yaml",
		"app-demo oci://host/shop/child/templates/a.yaml:1",
	}
	if !slices.Equal(origins, want) {
		t.Errorf("got %q", origins)
	}
	delete(all, "base/a.yaml")
	expectRefusal(t, packed(t, all, "prod"), "oci://host/shop/base/a.yaml: no such file")
	expectRefusal(t, packed(t, files{}.With("parent", files{"operator.yaml": all["parent/operator.yaml"], "params.yaml": "parameters: []"}), ""), "the path leaves")
}

func TestBundleValues(t *testing.T) {
	expect(t, bundleOf(chart, "", "name: first", `{"name": "second"}`, "other: 1"), "second")
	expect(t, bundleOf(plain, "", "{}", ""), "a b")
	expectRefusal(t, bundleOf(plain, "", "a: b"), "holds manifests, and only a Helm chart or a KUDO package takes values; remove given")
	expectRefusal(t, bundleOf(overlay, "", "a: b"), "holds a kustomization")
	expectRefusal(t, bundleOf(chart, "", "a: b\nc: [hunter2"), "given:2: ")

	named := operator.With("", files{"params.yaml": "parameters: [{name: NAME, required: true}]", "templates/a.yaml": configMap("{{ .Params.NAME }}")})
	expectRefusal(t, bundleOf(named, ""), "add it to the values")
	expectRefusal(t, bundleOf(named, "", "NAME: a\nNAMES: b"), "given:2: ")
	if input := expect(t, bundleOf(named, "", "NAME: a", "NAME: b"), ""); input.Parameters["NAME"] != "b" {
		t.Errorf("got the parameters %v", input.Parameters)
	}

	secret := bundleOf(chart.With("", files{"templates/b.yaml": "{{ fail .Values.db.password }}"}), "", "name: open")
	secret.Values = append(secret.Values, auto.Values{Data: []byte("db: {password: hunter2, tls: true}"), Secret: true})
	expectRefusal(t, secret, "***")
	input, err := secret.Render(t.Context(), source.Target{})
	if !slices.Equal(input.Decrypted, []string{"hunter2"}) {
		t.Errorf("with the error %v, it would mask %q", err, input.Decrypted)
	}
}

func TestBundleKeepsThePlacesOfRewordedFaults(t *testing.T) {
	_, err := bundleOf(files{"a.yaml": encryptedFile, "b.yaml": "kind: ["}, "").Render(t.Context(), source.Target{})
	first, _ := errors.AsType[*manifest.Error](err)
	if first == nil || first.Origin.File != "oci://host/shop/a.yaml" || !strings.Contains(first.Message, "no keys are used") || !strings.Contains(err.Error(), "b.yaml:1") {
		t.Errorf("got %v", err)
	}
}
