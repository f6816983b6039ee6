// Package switching_test proves that other tools' annotations are honoured, and that their apps can be taken over.
package switching_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle"
	"github.com/settle/settle/e2e/internal/scenario"
	"github.com/settle/settle/report"
	"github.com/settle/settle/status"
)

const (
	kapp   = "kapp.k14s.io/"
	argo   = "argocd.argoproj.io/"
	flux   = "kustomize.toolkit.fluxcd.io/"
	pulumi = "pulumi.com/"
)

func TestMain(m *testing.M) { scenario.Main(m) }

// marked adds annotations, each written "name: value".
func marked(document string, marks ...string) string {
	for _, mark := range marks {
		name, value, _ := strings.Cut(mark, ": ")
		document = scenario.Annotated(document, name, value)
	}
	return document
}

func kappConfig(sections string) string {
	return "{apiVersion: kapp.k14s.io/v1alpha1, kind: Config, " + sections + "}"
}

// field returns the value at a dotted path as text, or "" if there is none.
func field(object *unstructured.Unstructured, path string) string {
	if object == nil {
		return ""
	}
	value, found, _ := unstructured.NestedFieldNoCopy(object.Object, strings.Split(path, ".")...)
	if !found {
		return ""
	}
	return fmt.Sprint(value)
}

func wantField(t *testing.T, s *scenario.Scenario, ref, path, want string) {
	t.Helper()
	if got := field(s.Get(ref), path); got != want {
		t.Fatalf("%s has %s = %q, want %q", ref, path, got, want)
	}
}

func wantPresent(t *testing.T, s *scenario.Scenario, refs ...string) {
	t.Helper()
	for _, ref := range refs {
		if object := s.Get(ref); object == nil || object.GetDeletionTimestamp() != nil {
			t.Fatalf("%s is gone", ref)
		}
	}
}

func wantAbsent(t *testing.T, s *scenario.Scenario, refs ...string) {
	t.Helper()
	for _, ref := range refs {
		if s.Get(ref) != nil {
			t.Fatalf("%s exists", ref)
		}
	}
}

// happening is a kind of event about one object.
type happening func(settle.Event) bool

func about(ref string, match happening) happening {
	return func(e settle.Event) bool { return e.Object.Kind+"/"+e.Object.Name == ref && match(e) }
}

func written(ref string) happening {
	return about(ref, func(e settle.Event) bool { return e.Type == report.ApplyEvent })
}

func deleted(ref string) happening {
	return about(ref, func(e settle.Event) bool { return e.Type == report.DeleteEvent })
}

func in(state status.State, ref string) happening {
	return about(ref, func(e settle.Event) bool { return e.State == state })
}

func wantOrder(t *testing.T, run *scenario.Run, happenings ...happening) {
	t.Helper()
	events, last := run.Wait().Events(), -1
	for i, match := range happenings {
		at := slices.IndexFunc(events, match)
		if at <= last {
			t.Fatalf("happening %d is missing or early\n%s", i+1, run)
		}
		last = at
	}
}

func wantMention(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Fatalf("%q is not in\n%s", phrase, text)
		}
	}
}
