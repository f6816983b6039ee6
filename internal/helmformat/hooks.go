package helmformat

import (
	"strings"

	"github.com/settle/settle/internal/kube"
	"github.com/settle/settle/manifest"
)

// HookAnnotation lists the events at which a hook runs.
const HookAnnotation = "helm.sh/hook"

// HookEvents returns a hook's events in lower case, or nil for an object that is no hook.
// As in Helm, it does not matter if another annotation is not text, such as a weight without quotes.
func HookEvents(object manifest.Object) []string {
	written, isHook := kube.Of(object.Unstructured).Value("metadata", "annotations", HookAnnotation).(string)
	if !isHook {
		return nil
	}
	var events []string
	for event := range strings.SplitSeq(written, ",") {
		events = append(events, strings.ToLower(strings.TrimSpace(event)))
	}
	return events
}

// IsTestEvent reports whether helm test runs the hooks of an event.
func IsTestEvent(event string) bool { return event == "test" || event == "test-success" }
