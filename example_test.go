package settle_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/settle/settle"
	"github.com/settle/settle/manifest"
	"github.com/settle/settle/status"
)

// A deploy that cannot work returns as soon as that is clear, with the cause as a typed value.
func ExampleClient_Apply() {
	client, err := settle.New(restConfig())
	if err != nil {
		log.Fatal(err)
	}
	objects, err := manifest.Read("examples/broken")
	if err != nil {
		log.Fatal(err)
	}

	result, err := client.Apply(context.Background(), objects, settle.ApplyOptions{App: "checkout", Namespace: "examples", CreateNamespace: true})

	fmt.Println(result.Outcome)
	if failure, ok := errors.AsType[*settle.Failure](err); ok {
		fmt.Println(failure.Object, failure.Cause, failure.Crash.ExitCode)
	}
	// Output:
	// failed
	// Deployment examples/checkout CrashLoop 3
}

// A rule is a pure function. It judges the answer to the apply, and then every change to the object.
func ExampleWithRule() {
	migrated := func(s status.Subject) status.Verdict {
		if version, _, _ := unstructured.NestedString(s.Object.Object, "data", "schema"); version != "" {
			return status.Verdict{State: status.Ready, Message: "at schema " + version}
		}
		return status.Verdict{State: status.Progressing, Reason: "Migrating", Message: "no schema version yet"}
	}
	client, err := settle.New(restConfig(), settle.WithRule(schema.GroupKind{Kind: "ConfigMap"}, migrated))
	if err != nil {
		log.Fatal(err)
	}
	objects, err := manifest.Parse("state.yaml", []byte(`{apiVersion: v1, kind: ConfigMap, metadata: {name: state}, data: {schema: "42"}}`))
	if err != nil {
		log.Fatal(err)
	}

	result, err := client.Apply(context.Background(), objects, settle.ApplyOptions{Namespace: "examples", CreateNamespace: true})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Objects[0].State, result.Objects[0].Message)
	// Output: ready at schema 42
}

// In a Go test, Wait replaces a polling loop: pass t.Context(), and give its error to t.Fatal.
// The objects need not exist yet, and the error says why they did not become ready.
func ExampleClient_Wait() {
	client, err := settle.New(restConfig(), settle.WithNamespace("default"))
	if err != nil {
		log.Fatal(err)
	}

	result, err := client.Wait(context.Background(), settle.WaitOptions{Names: []string{"serviceaccount/default", "service/kubernetes"}})
	if err != nil {
		log.Fatal(err)
	}
	for _, object := range result.Objects {
		fmt.Println(object.Object, object.State)
	}
	// Output:
	// ServiceAccount default/default ready
	// Service default/kubernetes ready
}
