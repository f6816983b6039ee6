package instances_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/uuid"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/settle/settle/e2e/internal/controllertest"
	"github.com/settle/settle/internal/controller/api/kudo"
)

var kudoFlags = []string{"--kudo-service-account", controllertest.Account}

// tenant is a namespace that has the OperatorVersion db-1.0.0.
type tenant struct {
	*controllertest.Scenario
	t testing.TB
}

func newTenant(t *testing.T) *tenant {
	s := &tenant{Scenario: controllertest.New(t), t: t}
	s.Create(database("1.0.0"))
	return s
}

// served is newTenant with a controller.
func served(t *testing.T) *tenant {
	s := newTenant(t)
	s.start()
	return s
}

func (s *tenant) start() *controllertest.Process { return s.StartController(kudoFlags...) }

func (s *tenant) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

// instance makes the requests that kubectl kudo does, and reads the status as it does.
type instance struct {
	*tenant
	name string
	// before is the status when the last change was sent, or nil after the install.
	before *kudo.InstanceStatus
	// marks has the creation of each ConfigMap since the install.
	marks  watch.Interface
	counts map[string]int
}

// install creates an Instance. Its parameters are the entries of a YAML map.
func (s *tenant) install(name, version, parameters string) *instance {
	s.t.Helper()
	marks, err := s.Client.CoreV1().ConfigMaps(s.Namespace).Watch(s.t.Context(), metav1.ListOptions{LabelSelector: "heritage=kudo", ResourceVersion: "0"})
	s.check(err)
	s.t.Cleanup(marks.Stop)
	s.Create(fmt.Sprintf(`{apiVersion: kudo.dev/v1beta1, kind: Instance, metadata: {name: %s, labels: {kudo.dev/operator: db, settle.dev/shard: %s}},
  spec: {operatorVersion: {name: %s}, parameters: {%s}, planExecution: {}}, status: {}}`, name, s.Namespace, version, parameters))
	return &instance{tenant: s, name: name, marks: marks, counts: map[string]int{}}
}

// installed returns the Instance "one" of db-1.0.0, once it is deployed.
func (s *tenant) installed(parameters string) *instance {
	s.t.Helper()
	return s.install("one", "db-1.0.0", parameters).completes("deploy")
}

func (i *instance) ref() string { return "Instance.kudo.dev/" + i.name }

// get returns nil once the Instance is gone.
func (i *instance) get() *kudo.Instance {
	i.t.Helper()
	object := i.Get(i.ref())
	if object == nil {
		return nil
	}
	typed := &kudo.Instance{}
	i.check(runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, typed))
	return typed
}

// change sends a merge patch of the spec.
func (i *instance) change(spec string) *instance {
	i.t.Helper()
	i.before = &i.get().Status
	i.Patch(i.ref(), "spec: {"+spec+"}")
	return i
}

func (i *instance) update(parameters string) *instance {
	return i.change("operatorVersion: {}, planExecution: {}, parameters: {" + parameters + "}")
}

func (i *instance) upgrade(version string) *instance {
	return i.change("operatorVersion: {name: " + version + "}, planExecution: {}")
}

func (i *instance) trigger(plan string) *instance {
	return i.change(fmt.Sprintf("operatorVersion: {}, planExecution: {planName: %s, uid: %q}", plan, uuid.NewUUID()))
}

func (i *instance) uninstall() *instance {
	i.before = &i.get().Status
	i.Delete(i.ref())
	return i
}

// lastPlan is the one that the client would show and wait for. It is zero until the last change has given a plan a new uid.
func (i *instance) lastPlan(status kudo.InstanceStatus) kudo.PlanStatus {
	if i.before != nil {
		isRenewed := func(old kudo.PlanStatus) bool { return old.UID != status.PlanStatus[old.Name].UID }
		if !slices.ContainsFunc(slices.Collect(maps.Values(i.before.PlanStatus)), isRenewed) {
			return kudo.PlanStatus{}
		}
	}
	var last kudo.PlanStatus
	for _, plan := range status.PlanStatus {
		switch {
		case plan.Status == kudo.Pending || plan.Status == kudo.InProgress || plan.Status == kudo.Error:
			return plan
		case plan.Status == kudo.NeverRun:
		case last.Name == "" || last.LastUpdatedTimestamp.Before(plan.LastUpdatedTimestamp):
			last = plan
		case last.LastUpdatedTimestamp.Equal(plan.LastUpdatedTimestamp):
			i.t.Errorf("the plans %s and %s have the same time", last.Name, plan.Name)
		}
	}
	return last
}

// await returns the first status of the current generation that matches. A test that fails shows the last that was seen.
func (i *instance) await(matches func(kudo.InstanceStatus) bool) kudo.InstanceStatus {
	i.t.Helper()
	var seen kudo.InstanceStatus
	isMatched := false
	defer func() {
		if !isMatched {
			shown, _ := json.Marshal(seen)
			i.t.Logf("the status of Instance %s: %s", i.name, shown)
		}
	}()
	i.Eventually(func() bool {
		now := i.get()
		if now == nil {
			i.t.Fatal("the Instance is gone")
			return false
		}
		seen = now.Status
		isMatched = seen.ObservedGeneration == now.Generation && matches(seen)
		return isMatched
	})
	return seen
}

// reaches waits until the client would see this plan with this status.
func (i *instance) reaches(plan string, status kudo.Status) kudo.PlanStatus {
	i.t.Helper()
	return i.lastPlan(i.await(func(s kudo.InstanceStatus) bool {
		last := i.lastPlan(s)
		return last.Name == plan && last.Status == status
	}))
}

// completes is the client's --wait.
func (i *instance) completes(plan string) *instance {
	i.t.Helper()
	i.reaches(plan, kudo.Complete)
	return i
}

// isHeld waits until a plan that HOLD names has come to its gate.
func (i *instance) isHeld(plan string) *instance {
	i.t.Helper()
	i.await(func(s kudo.InstanceStatus) bool {
		return steps(s.PlanStatus[plan]) == "COMPLETE COMPLETE IN_PROGRESS PENDING"
	})
	i.Eventually(func() bool { return i.Get("ConfigMap/"+i.name+"-gate-"+plan) != nil })
	return i
}

// setGate makes a plan's gate "open" or "broken".
func (i *instance) setGate(plan, state string) *instance {
	i.Patch("ConfigMap/"+i.name+"-gate-"+plan, "data: {state: "+state+"}")
	return i
}

// says waits until Ready has this reason, and a message with these words.
func (i *instance) says(reason, words string) kudo.InstanceStatus {
	i.t.Helper()
	return i.await(func(s kudo.InstanceStatus) bool {
		ready := meta.FindStatusCondition(s.Conditions, kudo.Ready)
		return ready != nil && ready.Reason == reason && strings.Contains(ready.Message, words) &&
			(ready.Status == metav1.ConditionTrue) == (reason == "ResourcesReady")
	})
}

func (i *instance) isGone() {
	i.t.Helper()
	i.Eventually(func() bool { return i.get() == nil })
}
