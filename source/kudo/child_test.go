package kudo_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"maps"
	"path/filepath"
	"strings"
	"testing"

	"github.com/settle/settle/plan"
	"github.com/settle/settle/source/kudo"
)

func parent(spec string) files {
	return files{
		"operator.yaml": `name: shop
operatorVersion: 1.0.0
tasks:
- {name: db, kind: KudoOperator, spec: {parameterFile: db.yaml, ` + spec + `}}
- {name: own, kind: Dummy, spec: {done: true}}
plans:
  deploy: ` + oneStep("db, own") + "\n  other: " + oneStep("own") + "\n  cleanup: " + oneStep("own"),
		"params.yaml":       "parameters: [{name: DB_SIZE, default: 1}, {name: OWN, default: a}]",
		"templates/db.yaml": "SIZE: {{ .Params.DB_SIZE }}\nPLAIN: {{ .Name }}",
	}
}

func (f files) holding(folder string, inner files) files {
	out := maps.Clone(f)
	for name, text := range inner {
		out[folder+"/"+name] = text
	}
	return out
}

func (f files) tgz(t *testing.T) string {
	t.Helper()
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	writer := tar.NewWriter(zipped)
	if err := errors.Join(writer.AddFS(f.fs()), writer.Close(), zipped.Close()); err != nil {
		t.Fatal(err)
	}
	return packed.String()
}

func childPlans(p *plan.Plan) string {
	var names []string
	for _, task := range tasksIn(p) {
		if task.Plan != nil {
			names = append(names, task.Plan.Name)
		}
	}
	return strings.Join(names, " ")
}

func TestChildLifecycle(t *testing.T) {
	pkg := parent("package: ./db").holding("db", lifecycle)
	var a app
	for i, r := range []struct {
		pkg   files
		o     kudo.Options
		fails bool
		want  string
	}{
		{pkg: pkg, fails: true, want: "one-db/deploy"},
		{pkg: pkg, o: with("DB_SIZE=2"), want: "one-db/deploy"},
		{pkg: pkg, o: with("OWN=b"), want: ""},
		{pkg: pkg, o: with("DB_SIZE=3"), fails: true, want: "one-db/resize"},
		{pkg: pkg, o: kudo.Options{Plan: "other"}, want: ""},
		{pkg: pkg, want: "one-db/resize"},
		{pkg: pkg, o: kudo.Options{Plan: "deploy"}, want: ""},
		{pkg: pkg.edit("db/operator.yaml", "1.0.0", "1.1.0"), want: "one-db/upgrade"},
	} {
		in, err := a.render(r.pkg, r.o)
		if err != nil {
			t.Fatalf("run %d: %v", i+1, err)
		}
		if got := childPlans(in.Plan); got != r.want {
			t.Fatalf("run %d: got %q, want %q", i+1, got, r.want)
		}
		if got := outline(in.Cleanup) + ": " + childPlans(in.Cleanup); got != "main[all] then children(one-db): one-db/cleanup" {
			t.Errorf("run %d: the cleanup is %q", i+1, got)
		}
		a.record(in, !r.fails)
	}
}

func TestChildObjects(t *testing.T) {
	pkg := parent("package: ./db, instanceName: store").holding("db", lifecycle).edit("templates/db.yaml", "PLAIN:", "SIZ: 1\nPLAIN:")
	in := new(app).apply(t, pkg, with("DB_SIZE=4"))
	object := applied(t, in.Plan, "ConfigMap")
	wantYAML(t, object, `{apiVersion: v1, kind: ConfigMap, data: {all: one 4 east},
  metadata: {name: a, namespace: prod, labels: {heritage: kudo, kudo.dev/operator: db, kudo.dev/instance: store}}}`)
	wantText(t, object.Origin.String(), "pkg/db/templates/a.yaml:1")
	wantText(t, strings.Join(in.Warnings, "\n"), `db.yaml:2: ignored, as db has no parameter SIZ; did you mean "SIZE"?`)
}

func TestChildTwiceInOnePlan(t *testing.T) {
	pkg := parent("package: ./db").holding("db", lifecycle).
		edit("operator.yaml", "[db, own]", "[db, grow, grow]", "plans:", "- {name: grow, kind: KudoOperator, spec: {package: ./db, parameterFile: grow.yaml}}\nplans:")
	pkg["templates/grow.yaml"] = "SIZE: 9"
	var a app
	// The first attempt fails, so the second must not take the child as installed.
	for range 2 {
		in, err := a.render(pkg, with())
		if err != nil {
			t.Fatal(err)
		}
		if got, want := childPlans(in.Plan), "one-db/deploy one-db/resize"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
		a.record(in, false)
	}
}

func TestFindingChildren(t *testing.T) {
	version := func(v string) files {
		return single("- {name: SIZE}\n- {name: PLAIN}", configMap+"  v: {{ .OperatorVersion }}").edit("operator.yaml", "1.0.0", `"`+v+`"`)
	}
	shelf := files{"db-1.9.0.tgz": version("1.9.0").tgz(t), "junk.tgz": "junk"}.
		holding("db/old/operator", version("1.0.0")).holding("newest", version("1.10.0")).holding(".hidden", version("9.0.0")).write(t, t.TempDir())
	onShelf := kudo.Options{Packages: shelf}
	onDisk := kudo.Options{Dir: filepath.Join(shelf, "db")}
	for _, c := range []struct {
		spec      string
		o         kudo.Options
		want, err string
	}{
		{spec: "package: db", o: onShelf, want: "1.10.0"},
		{spec: "package: db, operatorVersion: 1.0.0, appVersion: 5.10", o: onShelf, want: "1.0.0"},
		{spec: "package: db, operatorVersion: 1.9.0", o: onShelf, want: "1.9.0"},
		{spec: "package: 'https://example.invalid/db-1.9.0.tgz'", o: onShelf, want: "1.9.0"},
		{spec: "package: ../newest", o: onDisk, want: "1.10.0"},
		{spec: "package: ../db-1.9.0.tgz", o: onDisk, want: "1.9.0"},
		{spec: "package: db, operatorVersion: 2.0.0", o: onShelf, err: "has only 1.10.0 (app 5.10), 1.9.0 (app 5.10), 1.0.0 (app 5.10)"},
		{spec: "package: dbs", o: onShelf, err: `did you mean "db"?`},
		{spec: "package: 'https://example.invalid/db.tgz'", err: "put db.tgz in a folder"},
		{spec: "package: ../newest", err: "operator.yaml:4: the child package ../newest: the path leaves pkg"},
		{spec: "package: '" + filepath.ToSlash(shelf) + "/newest'", err: "the path leaves pkg"},
		{spec: "package: ./old", o: onDisk, err: "holds no KUDO package"},
		{spec: "package: db, instanceName: shop-instance", o: onShelf, err: "already has an instance named shop-instance"},
		{spec: "package: ./", err: "shop -> shop"},
	} {
		t.Run(c.spec, func(t *testing.T) {
			in, err := offline(parent(c.spec), c.o)
			if c.err != "" {
				wantError(t, err, c.err)
			} else if err != nil {
				t.Fatal(err)
			} else if got := valueAt(applied(t, in.Plan, "ConfigMap"), "data", "v"); got != c.want {
				t.Errorf("got version %v, want %s", got, c.want)
			}
		})
	}
}

func TestCycleOfChildren(t *testing.T) {
	shelf := files{}.holding("shop", parent("package: db")).
		holding("db", parent("package: shop").edit("operator.yaml", "name: shop", "name: db")).write(t, t.TempDir())
	_, err := offline(parent("package: db"), kudo.Options{Packages: shelf})
	wantError(t, err, "shop -> db -> shop")
}
