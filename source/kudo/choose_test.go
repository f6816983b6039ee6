package kudo_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/settle/settle/source"
	"github.com/settle/settle/source/kudo"
)

var lifecycle = files{
	"operator.yaml": `name: db
operatorVersion: 1.0.0
tasks:
- {name: app, kind: Apply, spec: {resources: [a.yaml]}}
- {name: refuse, kind: Dummy}
plans:
  deploy: ` + oneStep("app") + `
  update: ` + oneStep("app") + `
  upgrade: ` + oneStep("app") + `
  resize: ` + oneStep("app") + `
  backup: ` + oneStep("app") + `
  cleanup: ` + oneStep("app") + `
  not-allowed: ` + oneStep("refuse") + "\n",
	"params.yaml": `parameters:
- {name: PLAIN, default: a}
- {name: SIZE, default: 1, trigger: resize}
- {name: FILE, default: f, trigger: backup}
- {name: DISK, default: 1Gi, trigger: not-allowed}
- {name: ZONE, default: east, immutable: true}
- {name: LIST, type: array, default: [a, b]}
- {name: LOST, default: x, trigger: resise}
`,
	"templates/a.yaml": configMap + "  all: '{{ .Params.PLAIN }} {{ .Params.SIZE }} {{ .Params.ZONE }}'\n",
}

func TestPlanChoice(t *testing.T) {
	v2 := lifecycle.edit("operator.yaml", "1.0.0", "2.0.0")
	bare := lifecycle.edit("operator.yaml", "  update:", "  unused:", "  upgrade:", "  spare:")
	edited := lifecycle.edit("templates/a.yaml", "all:", "every:")
	type run struct {
		pkg files
		// set is parameters, with spaces between them.
		set, plan string
		fails     bool
		// want is the plan, and "" when there is nothing to run.
		want, values, warning, err string
	}
	install := run{want: "deploy"}
	for name, runs := range map[string][]run{
		"nothing changed":        {install, {}, {set: "PLAIN=a"}, {set: "LIST=[a,b]"}},
		"values are kept":        {{set: "PLAIN=b", want: "deploy"}, {set: "SIZE=2", want: "resize", values: "b 2 east"}, {set: "PLAIN=b SIZE=2"}},
		"no trigger":             {install, {set: "PLAIN=b", want: "update"}},
		"no update plan":         {{pkg: bare, want: "deploy"}, {pkg: bare, set: "PLAIN=b", want: "deploy"}},
		"no trigger has no say":  {install, {set: "PLAIN=b SIZE=2", want: "resize", warning: "PLAIN reaches only"}, {}},
		"two triggers":           {install, {set: "SIZE=2 FILE=g", err: "backup (FILE), resize (SIZE)"}},
		"unknown trigger":        {install, {set: "LOST=y", err: `params.yaml:8: the parameter LOST triggers "resise", which is no plan; did you mean "resize"?`}},
		"immutable":              {install, {set: "ZONE=west", err: "ZONE is immutable"}, {pkg: v2, set: "ZONE=west", err: "ZONE is immutable"}},
		"pinned default":         {install, {pkg: v2.edit("params.yaml", "east", "west", "default: a}", "default: z}"), want: "upgrade", values: "z 1 east"}},
		"newly immutable":        {install, {pkg: v2.edit("params.yaml", "default: a}", "default: z, immutable: true}"), want: "upgrade", values: "a 1 east"}},
		"pinned value withdrawn": {install, {pkg: v2.edit("params.yaml", "default: east", "enum: [west]"), set: "ZONE=west", want: "upgrade", values: "a 1 west"}},

		"upgrade":                {install, {pkg: v2, set: "PLAIN=b", want: "upgrade"}, {pkg: v2}, {err: "cannot go back to 1.0.0"}},
		"upgrade by update":      {install, {pkg: v2.edit("operator.yaml", "  upgrade:", "  spare:"), want: "update"}},
		"upgrade by deploy":      {install, {pkg: bare.edit("operator.yaml", "1.0.0", "1.10.0"), want: "deploy"}},
		"upgrade without deploy": {{pkg: v2.edit("operator.yaml", "  deploy:", "  spare:"), err: "needs the plan deploy"}, install, {pkg: v2.edit("operator.yaml", "  deploy:", "  spare:"), want: "upgrade"}},
		"upgrade and trigger":    {install, {pkg: v2, set: "SIZE=2", err: "make them in separate runs"}},
		"upgrade adds a trigger": {install, {pkg: v2.edit("params.yaml", "name: FILE", "name: NEW"), set: "NEW=g", want: "upgrade"}},
		"upgrade drops a value":  {{set: "FILE=g", want: "deploy"}, {pkg: v2.edit("params.yaml", "name: FILE", "name: NEW"), want: "upgrade", warning: "no parameter FILE"}},
		"another operator":       {install, {pkg: lifecycle.edit("operator.yaml", "name: db", "name: web"), err: "an instance of db, not of web"}},
		"edited template":        {install, {pkg: edited, want: "update", warning: "still 1.0.0"}, {pkg: edited}},
		"edited with a trigger":  {install, {pkg: edited, set: "SIZE=2", want: "resize"}, {pkg: edited, want: "update"}, {pkg: edited}},
		"edited description":     {install, {pkg: lifecycle.edit("params.yaml", "default: a}", "default: a, description: new} # new")}},
		"saved on Windows":       {install, {pkg: lifecycle.edit("templates/a.yaml", "\n", "\r\n", "apiVersion", "\ufeffapiVersion")}},

		"asked for":              {install, {plan: "backup", want: "backup"}, {plan: "backup", set: "FILE=g", want: "backup"}, {}},
		"asked before install":   {{plan: "backup", err: "not installed"}, {plan: "deploy", want: "deploy"}},
		"asked with a change":    {install, {plan: "backup", set: "PLAIN=b", want: "backup", warning: "runs update"}, {want: "update"}, {}},
		"asked against trigger":  {install, {plan: "backup", set: "SIZE=2", err: "SIZE triggers resize"}},
		"asked before upgrade":   {install, {pkg: v2, plan: "backup", err: "must be upgraded"}},
		"asked for cleanup":      {install, {plan: "cleanup", err: "only when the app is deleted"}},
		"asked for unknown plan": {install, {plan: "bakup", err: `did you mean "backup"?`}},

		"failed install": {
			{set: "ZONE=typo PLAIN=b", want: "deploy", fails: true}, {want: "deploy", fails: true, values: "b 1 typo"},
			{set: "ZONE=west SIZE=2 FILE=g", want: "deploy", values: "b 2 west", warning: "not installed yet"}, {set: "ZONE=east", err: "immutable"},
		},
		"failed install, older version": {{pkg: v2, want: "deploy", fails: true}, install},
		"failed update runs again":      {install, {set: "SIZE=2", want: "resize", fails: true}, {want: "resize", values: "a 2 east"}, {}},
		"failed update is taken back":   {install, {set: "SIZE=2", want: "resize", fails: true}, {set: "SIZE=1", want: "resize", values: "a 1 east"}},
		"failed update is not lost":     {install, {set: "PLAIN=b", want: "update", fails: true}, {set: "FILE=g", want: "backup"}, {want: "update"}, {}},
		"failed backup is given up":     {install, {plan: "backup", want: "backup", fails: true}, {want: "backup", fails: true}, {set: "PLAIN=b", want: "update", warning: "backup of one did not finish"}, {}},
		"failed upgrade is mended":      {install, {pkg: v2, want: "upgrade", fails: true}, {pkg: v2, set: "DISK=2Gi", err: "separate runs"}, {pkg: v2, set: "SIZE=2", want: "upgrade"}, {pkg: v2}},
		"failed upgrade is left":        {install, {pkg: v2, want: "upgrade", fails: true}, {want: "update", warning: "returns to version 1.0.0"}, {}},
		"forbidden change": {
			install, {set: "DISK=2Gi", want: "not-allowed", fails: true}, {want: "not-allowed", fails: true},
			{set: "PLAIN=b", want: "not-allowed", fails: true}, {plan: "deploy", err: "DISK triggers not-allowed"}, {set: "DISK=1Gi", want: "update"}, {},
		},
		"forbidden change is taken back": {install, {set: "DISK=2Gi", want: "not-allowed", fails: true}, {set: "DISK=1Gi"}, {}},
	} {
		t.Run(name, func(t *testing.T) {
			var a app
			for i, r := range runs {
				if r.pkg == nil {
					r.pkg = lifecycle
				}
				in, err := a.render(r.pkg, kudo.Options{Parameters: strings.Fields(r.set), Plan: r.plan})
				if r.err != "" {
					wantError(t, err, r.err)
					continue
				}
				if err != nil {
					t.Fatalf("run %d: %v", i+1, err)
				}
				if in.Plan.Name != r.want || (len(in.Plan.Phases) == 0) != (r.want == "") || in.Cleanup == nil {
					t.Fatalf("run %d: got the plan %q with %d phases and cleanup %v, want %q", i+1, in.Plan.Name, len(in.Plan.Phases), in.Cleanup, r.want)
				}
				if r.values != "" {
					if got := valueAt(applied(t, in.Plan, "ConfigMap"), "data", "all"); got != r.values {
						t.Errorf("run %d: got the values %q, want %q", i+1, got, r.values)
					}
				}
				wantText(t, strings.Join(in.Warnings, "\n"), r.warning)
				a.record(in, !r.fails)
			}
		})
	}
}

func TestForbiddenChangeIsNamed(t *testing.T) {
	var a app
	a.apply(t, lifecycle, with())
	wantText(t, tasksIn(a.apply(t, lifecycle, with("DISK=2Gi")).Plan)[0].Fail, "can never finish", "the change to DISK")
}

func TestIdleRunKeepsTheMemory(t *testing.T) {
	var a app
	first := a.apply(t, lifecycle, with("PLAIN=b"))
	if second := a.apply(t, lifecycle, with("PLAIN=b")); !bytes.Equal(first.Memory, second.Memory) {
		t.Errorf("the memory changed from\n%s\nto\n%s", first.Memory, second.Memory)
	}
}

func TestUnfinishedCleanupNeedsDeploy(t *testing.T) {
	var a app
	a.apply(t, lifecycle, with())
	a.apply(t, lifecycle, kudo.Options{Plan: "backup"})
	a.past.UnfinishedPlan = "cleanup"
	if got := a.apply(t, lifecycle, with()).Plan.Name; got != "deploy" {
		t.Errorf("got %q, want deploy", got)
	}
}

func TestStoredMemory(t *testing.T) {
	// Records in this form exist, so it must stay readable.
	const format1 = `{"kudoFormat":1,"salt":"S","instance":{"operator":"db","version":"0.9.0","digest":"d",
		"given":{"PLAIN":"kept"},"pinned":{"ZONE":"north"},"defaults":{"PLAIN":"a","SIZE":"1","ZONE":"north"},"begun":"deploy"}}`
	a := app{past: source.Past{Installed: true, Memory: []byte(format1)}}
	in := a.apply(t, lifecycle, with())
	if got := valueAt(applied(t, in.Plan, "ConfigMap"), "data", "all"); in.Plan.Name != "upgrade" || got != "kept 1 north" {
		t.Errorf("got the plan %q with the values %q", in.Plan.Name, got)
	}

	for memory, want := range map[string]string{
		`{"kudoFormat":2,"instance":[]}`:                         "use a newer settle",
		`{"kudoFormat":1}`:                                       "damaged",
		`{"kudoFormat":1,"insta`:                                 "damaged",
		`{"kudoFormat":1,"instance":{"version":"not a number"}}`: "damaged",
	} {
		a.past.Memory = []byte(memory)
		_, err := a.render(lifecycle, with())
		wantError(t, err, want)
	}

	a.past.Memory = []byte(`{"another":"source"}`)
	if got := a.apply(t, lifecycle, with()).Plan.Name; got != "deploy" {
		t.Errorf("after another kind of source: got %q, want deploy", got)
	}
}
