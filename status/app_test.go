package status

import (
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/settle/settle/internal/kube"
)

func TestControllerApp(t *testing.T) {
	observed := func(conditions string) string {
		return "status: {observedGeneration: 2, lastHandledRequest: one, observedInputs: [{kind: ConfigMap, name: source, resourceVersion: '7'}], conditions: [" + conditions + "]}"
	}
	ready := observed("{type: Ready, status: 'True'}")
	stalled := observed("{type: Ready, status: 'False', reason: CrashLoop, message: crashing}, {type: Stalled, status: 'True'}")
	for _, c := range []struct {
		fields string
		// source is the ConfigMap's version, and empty if it does not exist.
		source        string
		availability  Availability
		want, message string
	}{
		{"status: {observedGeneration: -1}", "7", Known, "progressing", "settle-controller"},
		{ready, "7", Known, "ready", ""},
		{ready, "8", Known, "progressing", `ConfigMap "source"`},
		{ready, "", Known, "progressing", `ConfigMap "source"`},
		{ready, "", Loading, "progressing", ""},
		{ready, "", Unavailable, "ready", ""},
		{"metadata: {annotations: {settle.dev/requested-at: one}}, " + ready, "7", Known, "ready", ""},
		{"metadata: {annotations: {settle.dev/requested-at: two}}, " + stalled, "7", Known, "progressing", "this change"},
		{stalled, "7", Known, "failed certain", "crashing"},
		{stalled, "8", Known, "progressing", `ConfigMap "source"`},
		{observed("{type: Ready, status: Unknown, message: 1 of 2}"), "7", Known, "progressing", "1 of 2"},
		{observed("{type: Ready, status: 'False', reason: SourceMissing}"), "7", Known, "progressing suspect", ""},
		{observed("{type: Ready, status: 'False', reason: SourceUnavailable}"), "7", Known, "progressing passing", ""},
		{"spec: {suspend: true}, " + stalled, "8", Known, "suspended", "spec.suspend"},
	} {
		object := customResource(t, c.fields)
		object.SetGroupVersionKind(kube.ControllerApp.WithVersion("v1alpha1"))
		lookup := func(Query) ([]metav1.Object, Availability) {
			if c.source == "" {
				return nil, c.availability
			}
			return []metav1.Object{&metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{ResourceVersion: c.source}}}, c.availability
		}
		expectGist(t, NewRegistry().Judge(Subject{Object: object, Lookup: lookup, Now: time.Unix(1, 0)}), c.want, c.message)
	}
}
