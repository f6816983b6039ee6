package change

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/internal/fault"
	"github.com/settle/settle/internal/kube"
	"github.com/settle/settle/internal/record"
	"github.com/settle/settle/internal/text"
)

// CheckController says whether a caller may change an app whose record names another controller's object, which exists.
// The caller is zero for a person.
func CheckController(app record.App, marked, caller record.Controller, resource string, object *unstructured.Unstructured) error {
	// An object that can be suspended has the field, as its CRD gives that a default.
	isSuspended, canSuspend := kube.Of(object).Value("spec", "suspend").(bool)
	switch {
	case caller != record.Controller{}:
		return fault.Refusef("app %s is deployed by %s: delete that, or choose another name", app, marked)
	case isSuspended:
		return nil
	case canSuspend:
		command := text.Command("kubectl", "-n", app.Namespace, "patch", resource, marked.Name, "--type=merge", "-p", `{"spec":{"suspend":true}}`)
		return fault.Refusef("app %s is deployed by %s, which would undo this: change that instead, or suspend it first with %s", app, marked, command)
	}
	return fault.Refusef("app %s is deployed by %s: change or delete that instead", app, marked)
}
