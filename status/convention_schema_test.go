package status

import (
	"strings"
	"testing"
)

func TestSchemaOf(t *testing.T) {
	for root, want := range map[string]Schema{
		"properties: {spec: {}}":               NoStatus,
		"properties: {status: {type: object}}": NoStatus,
		"type: object":                         OpaqueStatus,
		"properties: {spec: {}}, x-kubernetes-preserve-unknown-fields: true":               OpaqueStatus,
		"properties: {status: {type: object, x-kubernetes-preserve-unknown-fields: true}}": OpaqueStatus,
		"properties: {status: {type: object, additionalProperties: {type: string}}}":       OpaqueStatus,
		"properties: {status: {allOf: [{$ref: elsewhere}]}}":                               OpaqueStatus,
		"properties: {status: {type: object, properties: {url: {}}}}":                      OpaqueStatus,
		"properties: {status: {type: object, properties: {conditions: {}}}}":               ReadinessStatus,
		"properties: {status: {type: object, properties: {phase: {}}}}":                    ReadinessStatus,
	} {
		if got := SchemaOf(customResource(t, root).Object); got != want {
			t.Errorf("%s: got %d, want %d", root, got, want)
		}
	}
}

func TestSchemaDecidesWhileTheStatusSaysNothing(t *testing.T) {
	for _, c := range []struct {
		status       string
		declared     Schema
		availability Availability
		want         string
		hinted       bool
	}{
		{"null", NoStatus, Known, "ready", false},
		{"null", ReadinessStatus, Known, "progressing", true},
		{"{url: x, observedGeneration: 2}", ReadinessStatus, Known, "progressing", true},
		{"{networkState: Purple}", ReadinessStatus, Known, "progressing", true},
		{"{networkState: Purple}", OpaqueStatus, Known, "progressing assumed", true},
		{"null", OpaqueStatus, Known, "progressing assumed", true},
		{"{count: 0, parts: []}", OpaqueStatus, Known, "progressing assumed", true},
		{"{url: x}", OpaqueStatus, Known, "ready", false},
		{"null", NoStatus, Unavailable, "progressing assumed", true},
		{"null", NoStatus, Loading, "progressing", false},
	} {
		v := Convention(Subject{
			Object: customResource(t, "status: "+c.status), Now: liveClock,
			Schema: func() (Schema, Availability) { return c.declared, c.availability },
		})
		if gist(v) != c.want || strings.Contains(v.Hint, `settle.dev/wait: "false"`) != c.hinted {
			t.Errorf("%+v: got %s with hint %q", c, gist(v), v.Hint)
		}
	}
}

func TestSavedResourceWithNoStatusIsNotAssumedReady(t *testing.T) {
	expectGist(t, Convention(Subject{Object: customResource(t, "")}), "progressing", "write a status")
}

func TestSchemaIsNotAskedForWhenTheStatusSpeaks(t *testing.T) {
	Convention(Subject{Object: customResource(t, "status: {phase: Pending}"), Schema: func() (Schema, Availability) {
		t.Error("the schema was asked for")
		return NoStatus, Known
	}})
}
