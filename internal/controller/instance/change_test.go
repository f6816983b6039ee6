package instance

import (
	"maps"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/settle/settle/internal/controller/api/kudo"
)

func version(operator, number string, children ...kudo.TaskSpec) kudo.OperatorVersion {
	v := kudo.OperatorVersion{
		ObjectMeta: metav1.ObjectMeta{Name: operator + "-" + number},
		Spec: kudo.OperatorVersionSpec{
			Operator: kudo.Reference{Name: operator},
			Version:  number,
			Plans:    map[string]kudo.Plan{"deploy": {}, "update": {}, "backup": {}},
		},
	}
	for _, child := range children {
		v.Spec.Tasks = append(v.Spec.Tasks, kudo.Task{Name: "child", Kind: childTask, Spec: child})
	}
	return v
}

func TestConflicts(t *testing.T) {
	for _, c := range []struct {
		name                       string
		running, trigger, editPlan string
		upgrades                   bool
		want                       string
	}{
		{name: "an edit", editPlan: "update"},
		{name: "a trigger", trigger: "backup"},
		{name: "a trigger of the edit's own plan", trigger: "update", editPlan: "update"},
		{name: "a trigger with an edit", trigger: "backup", editPlan: "update", want: "trigger update first"},
		{name: "a trigger with an upgrade", trigger: "backup", editPlan: "upgrade", upgrades: true, want: "trigger upgrade first"},
		{name: "an edit for the running plan", running: "update", editPlan: "update"},
		{name: "an edit with no effect", running: "backup"},
		{name: "the running plan again", running: "backup", trigger: "backup"},
		{name: "an edit for another plan", running: "backup", editPlan: "update", want: "came while backup was running; once that has ended, trigger update"},
		{name: "another plan", running: "deploy", trigger: "backup", want: "backup was triggered while deploy was running"},
		{name: "an upgrade by the running plan", running: "deploy", editPlan: "deploy", upgrades: true, want: "the upgrade came while"},
	} {
		wanted := version("db", "1")
		if c.upgrades {
			wanted = version("db", "2")
		}
		proposed := change{packages: packages{root: &wanted}, trigger: c.trigger}
		if c.running != "" {
			proposed.running = &kudo.Execution{Plan: c.running, OperatorVersion: "db-1"}
		}
		if got := proposed.conflict(c.editPlan); (got == "") != (c.want == "") || !strings.Contains(got, c.want) {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestFindPackages(t *testing.T) {
	versions := []kudo.OperatorVersion{
		version("shop", "1", kudo.TaskSpec{Package: "db", OperatorVersion: "1"}),
		version("shop", "2", kudo.TaskSpec{Package: "db"}),
		version("shop", "3", kudo.TaskSpec{Package: "db", OperatorVersion: "3"}),
		version("shop", "4", kudo.TaskSpec{Package: "../db"}),
		version("db", "1"),
		version("db", "2", kudo.TaskSpec{Package: "disk"}),
		version("disk", "1"),
		version("loop", "1", kudo.TaskSpec{Package: "loop"}),
	}
	for name, want := range map[string]string{
		"shop-1": "db-1 shop-1",
		"shop-2": "db-1 db-2 disk-1 shop-2",
		"loop-1": "loop-1",
		"shop-3": `the task "child" of shop-3 needs an OperatorVersion for db-3, and this namespace has none; create it`,
		"shop-4": `the task "child" of shop-4 needs an OperatorVersion for ../db, and this namespace has none; create it`,
		"shop-5": "there is no OperatorVersion shop-5 in this namespace; create it, or name another",
	} {
		found, err := findPackages(versions, name)
		got := strings.Join(slices.Sorted(maps.Keys(found.byName)), " ")
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}
