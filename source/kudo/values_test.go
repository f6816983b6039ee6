package kudo_test

import (
	"io/fs"
	"testing"

	"github.com/settle/settle/source/kudo"
)

type values = map[string]string

var colours = files{
	"operator.yaml": "name: db\noperatorVersion: 1.0.0\ntasks:\n- {name: app, kind: Apply, spec: {resources: [a.yaml]}}\n" +
		"plans:\n  deploy: " + oneStep("app") + "\n  paint: " + oneStep("app") + "\n",
	"params.yaml": `parameters:
- {name: COLOUR, default: red, trigger: paint}
- {name: SIZE, default: small, immutable: true}
- {name: OLD, required: false}
`,
	"templates/a.yaml": configMap + `  look: "{{ .Params.SIZE }} {{ .Params.COLOUR }}"`,
}

func TestValuesAreTheCompleteSet(t *testing.T) {
	var a app
	for _, run := range []struct {
		values     values
		plan, look string
	}{
		{values{"COLOUR": "blue", "SIZE": "big"}, "deploy", "big blue"},
		{values{"COLOUR": "blue", "SIZE": "big"}, "", ""},
		{values{"COLOUR": "", "SIZE": "big"}, "paint", "big "},
		{values{"SIZE": "big"}, "paint", "big red"},
		{values{"COLOUR": "green"}, "paint", "big green"},
		{nil, "", ""},
		{values{}, "paint", "big red"},
	} {
		in := a.apply(t, colours, kudo.Options{Values: run.values})
		if in.Plan.Name != run.plan {
			t.Fatalf("%v runs the plan %q, want %q", run.values, in.Plan.Name, run.plan)
		}
		if run.plan == "" {
			continue
		}
		if look := valueAt(applied(t, in.Plan, "ConfigMap"), "data", "look"); look != run.look {
			t.Errorf("%v gives %q, want %q", run.values, look, run.look)
		}
	}
}

func TestValuesMayKeepAParameterThatAnUpgradeRemoved(t *testing.T) {
	var a app
	a.apply(t, colours, kudo.Options{Values: values{"OLD": "x"}})
	next := colours.edit("operator.yaml", "1.0.0", "2.0.0").edit("params.yaml", "- {name: OLD, required: false}\n", "")
	a.apply(t, next, kudo.Options{Values: values{"OLD": "x"}})
	a.apply(t, next, kudo.Options{Values: values{"OLD": "x", "COLOUR": "blue"}})

	_, err := a.render(next, kudo.Options{Values: values{"OLD": "y"}})
	wantError(t, err, "kudo.Options.Values: db has no parameter OLD")
}

func TestValuesThatLackARequiredParameter(t *testing.T) {
	var a app
	pkg := single("- {name: HOST}", configMap)
	a.apply(t, pkg, kudo.Options{Values: values{"HOST": "x"}})
	_, err := a.render(pkg, kudo.Options{Values: values{}})
	wantError(t, err, "HOST is required; add it to kudo.Options.Values")
}

func TestChildrenThatAreOffered(t *testing.T) {
	parent := files{"operator.yaml": "name: shop\noperatorVersion: 1.0.0\n" +
		"tasks:\n- {name: db, kind: KudoOperator, spec: {package: db, operatorVersion: 1.0.0}}\nplans:\n  deploy: " + oneStep("db")}
	newer := colours.edit("operator.yaml", "1.0.0", "2.0.0").edit("params.yaml", "red", "grey")

	in, err := offline(parent, kudo.Options{Children: map[string]fs.FS{"db-1": colours.fs(), "db-2": newer.fs()}})
	if err != nil {
		t.Fatal(err)
	}
	if object := applied(t, in.Plan, "ConfigMap"); valueAt(object, "data", "look") != "small red" || object.Origin.File != "db-1/templates/a.yaml" {
		t.Errorf("got %v from %s", object.Object["data"], object.Origin)
	}

	_, err = offline(parent, kudo.Options{Children: map[string]fs.FS{"db-2": newer.fs()}})
	wantError(t, err, "asks for 1.0.0, and kudo.Options.Children has only 2.0.0")
}
