package status_test

import (
	"fmt"
	"log"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/settle/settle/status"
)

func ExampleRegistry_Check() {
	var pod unstructured.Unstructured
	err := pod.UnmarshalJSON([]byte(`{
		"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web"},
		"spec": {"containers": [{"name": "web", "image": "shop/web:2"}]},
		"status": {"phase": "Running", "containerStatuses": [{
			"name": "web", "restartCount": 2,
			"state": {"waiting": {"reason": "CrashLoopBackOff"}},
			"lastState": {"terminated": {"exitCode": 3}}
		}]}
	}`))
	if err != nil {
		log.Fatal(err)
	}

	verdict := status.NewRegistry().Check([]*unstructured.Unstructured{&pod})[0]
	fmt.Println(verdict.State, verdict.Troubles[0].Class)
	fmt.Println(verdict.Message)
	// Output:
	// progressing suspect
	// container "web" keeps crashing (exit code 3)
}

func ExampleRegistry_Register() {
	registry := status.NewRegistry()
	registry.Register(schema.GroupKind{Group: "example.com", Kind: "Widget"}, func(s status.Subject) status.Verdict {
		if url, _, _ := unstructured.NestedString(s.Object.Object, "status", "url"); url != "" {
			return status.Verdict{State: status.Ready, Message: url}
		}
		return status.Verdict{State: status.Progressing, Reason: "NoURL", Message: "waiting for a URL"}
	})

	var widget unstructured.Unstructured
	widget.SetAPIVersion("example.com/v1")
	widget.SetKind("Widget")
	fmt.Println(registry.Judge(status.Subject{Object: &widget}).Message)
	// Output: waiting for a URL
}
