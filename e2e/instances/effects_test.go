package instances_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/uuid"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/settle/settle/internal/controller/api/kudo"
)

// hasConfig asserts the version, SIZE, COLOUR and NOTE that are in effect.
func (i *instance) hasConfig(want string) *instance {
	i.t.Helper()
	if got := i.valueOf(i.name + "-config"); got != want {
		i.t.Errorf("the configuration is %q, want %q", got, want)
	}
	return i
}

// valueOf is empty for a ConfigMap that does not exist.
func (s *tenant) valueOf(configMap string) string {
	object := s.Get("ConfigMap/" + configMap)
	if object == nil {
		return ""
	}
	value, _, _ := unstructured.NestedString(object.Object, "data", "value")
	return value
}

// hasRun asserts how often each plan has done its first step, as in "backup=2 deploy=1". A child's plan reads "db/deploy".
func (i *instance) hasRun(want string) {
	i.t.Helper()
	// Once the watch has told of this one, it has told of all before it.
	fence := "fence-" + string(uuid.NewUUID())
	i.Create("{apiVersion: v1, kind: ConfigMap, metadata: {name: " + fence + ", labels: {heritage: kudo}}}")
	for event := range i.marks.ResultChan() {
		made, isConfigMap := event.Object.(*corev1.ConfigMap)
		if !isConfigMap {
			i.t.Fatalf("the watch ended with %v", event.Object)
		}
		if made.Name == fence {
			break
		}
		owner, plan, isMark := strings.Cut(made.Name, "-mark-")
		if child, isChild := strings.CutPrefix(owner, i.name+"-"); isChild {
			owner = i.name
			plan = child + "/" + plan
		}
		if event.Type == watch.Added && isMark && owner == i.name {
			i.counts[plan]++
		}
	}
	var got []string
	for _, plan := range slices.Sorted(maps.Keys(i.counts)) {
		got = append(got, fmt.Sprintf("%s=%d", plan, i.counts[plan]))
	}
	if got := strings.Join(got, " "); got != want {
		i.t.Errorf("%s has run %q, want %q", i.name, got, want)
	}
}

// steps returns the statuses of a plan's steps.
func steps(plan kudo.PlanStatus) string {
	var all []string
	for _, phase := range plan.Phases {
		for _, step := range phase.Steps {
			all = append(all, string(step.Status))
		}
	}
	return strings.Join(all, " ")
}
