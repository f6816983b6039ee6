package instance

import (
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/uuid"

	"github.com/settle/settle/internal/controller/api/kudo"
)

// accept begins a plan, or with no name a change that needs none. The clock stands still.
func accept(u *update, plan string) *change {
	root := version("db", "1")
	c := &change{id: uuid.NewUUID(), generation: u.ObservedGeneration + 1, packages: packages{root: &root}, isEdit: true}
	u.takeJudgement(c, judgement{plan: plan})
	return c
}

func lastPlan(u *update) kudo.PlanStatus {
	return latestPlan(u.PlanStatus, func(kudo.PlanStatus) bool { return true })
}

func readyReason(u *update) string {
	u.setReady()
	return meta.FindStatusCondition(u.Conditions, kudo.Ready).Reason
}

func TestPlansWithinOneSecondKeepTheirOrder(t *testing.T) {
	u := &update{now: time.Now()}
	for _, plan := range []string{"deploy", "update", "backup", "deploy", "backup", "backup", "update"} {
		accept(u, plan)
		u.take(progress{status: kudo.Complete})
		for name, other := range u.PlanStatus {
			if at := other.LastUpdatedTimestamp; name != plan && at != nil && at.Unix() >= u.PlanStatus[plan].LastUpdatedTimestamp.Unix() {
				t.Fatalf("after %s, %s is no older", plan, name)
			}
		}
	}
}

func TestAnotherPlanDoesNotMendAFailedUpdate(t *testing.T) {
	u := &update{now: time.Now()}
	for _, run := range []struct {
		plan string
		end  kudo.Status
		want string
	}{
		{"deploy", kudo.Complete, reasonReady},
		{"backup", kudo.FatalError, reasonFatal},
		{"backup", kudo.Complete, reasonReady},
		{"update", kudo.FatalError, reasonFatal},
		{"backup", kudo.Complete, reasonFatal},
		{"deploy", kudo.Complete, reasonReady},
	} {
		accept(u, run.plan)
		u.take(progress{status: run.end})
		if got := readyReason(u); got != run.want {
			t.Fatalf("after %s is %s, Ready has the reason %s, want %s", run.plan, run.end, got, run.want)
		}
	}
}

func TestAPlanThatIsReplacedDoesNotStayUnfinished(t *testing.T) {
	u := &update{now: time.Now()}
	accept(u, "backup")
	u.take(progress{status: kudo.Error})
	accept(u, "update")
	if got := u.PlanStatus["backup"].Status; got != kudo.FatalError || lastPlan(u).Name != "update" {
		t.Errorf("backup is %s, and the last plan is %s", got, lastPlan(u).Name)
	}
}

func TestAChangeWithNoPlanStandsBehindTheLastDeploy(t *testing.T) {
	u := &update{now: time.Now()}
	accept(u, "deploy")
	u.take(progress{status: kudo.Complete})
	accept(u, "backup")
	u.take(progress{status: kudo.FatalError})

	c := accept(u, "")
	u.take(progress{status: kudo.Complete})
	if last := lastPlan(u); last.Name != "deploy" || last.UID != c.id || last.Status != kudo.Complete || readyReason(u) != reasonReady {
		t.Errorf("got %+v", u.InstanceStatus)
	}
}

func TestAJudgementThatIsStoredTwiceBeginsOnePlan(t *testing.T) {
	u := &update{now: time.Now()}
	c := accept(u, "deploy")
	u.takeJudgement(c, judgement{plan: "deploy"})
	if len(u.notices) != 1 || u.Execution.Status != kudo.InProgress {
		t.Errorf("got %v and %+v", u.notices, u.Execution)
	}
}

func TestWording(t *testing.T) {
	parameters := map[string]string{"HOST": "db.example.test", "NODES": "3", "TLS": "true", "PIN_TOKEN": "42", "ALIAS": "books"}
	words := newWording(types.NamespacedName{Namespace: "prod", Name: "books"}, packages{}, parameters)
	for message, want := range map[string]string{
		`cannot reach "db.example.test" with 42`:                    `cannot reach "***" with ***`,
		"StatefulSet books: 0 of 3 are ready, which is true":        "StatefulSet books: 0 of 3 are ready, which is true",
		"kudo.Options.Values: no parameter X\nand another":          "spec.parameters: no parameter X; and another",
		"it is not this app's; set ApplyOptions.Adopt\nand another": "it is not this app's; and another",
	} {
		if got := words.line(message); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
