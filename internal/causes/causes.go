// Package causes tells which objects are in trouble for one and the same reason, so that it can be told once.
package causes

import (
	"fmt"
	"regexp"

	"github.com/settle/settle/manifest"
	"github.com/settle/settle/status"
)

var (
	// What follows a webhook's name differs from one attempt to the next, with the address that was dialled.
	deadWebhook = regexp.MustCompile(`failed calling webhook "([^"]+)"`)
	// The server begins a refusal with the object's own name.
	refusedObject = regexp.MustCompile(`^\S+ "[^"]*" is forbidden: `)
)

// DeadWebhook names the admission webhook that a message says could not be called, or returns "".
func DeadWebhook(message string) string {
	match := deadWebhook.FindStringSubmatch(message)
	if match == nil {
		return ""
	}
	return match[1]
}

// Key is equal for troubles that have one cause. It is empty for a trouble that is the object's own.
func Key(object manifest.Ref, trouble status.Trouble) string {
	if trouble.Crash != nil || trouble.Message == "" || object == (manifest.Ref{}) {
		return ""
	}
	// A name in the message, such as a quota's, means something else in another namespace.
	namespace := object.Namespace
	// Package report, which imports this one, defines the causes that are written out.
	switch trouble.Cause {
	case "NotReady", status.ProbeFailing, status.JobFailed, status.PodFailed, status.DeadlineExceeded:
		// These name a symptom, which two objects can have for different reasons.
		return ""
	case "Unreachable", status.ImageMissing, status.ImageInvalid:
		namespace = ""
	}
	if webhook := DeadWebhook(trouble.Message); webhook != "" {
		return "webhook " + webhook
	}
	message := refusedObject.ReplaceAllString(trouble.Message, "")
	return fmt.Sprintf("%q %q %q %q", namespace, trouble.Cause, message, trouble.Remedy)
}

// OfFailure is [Key] for an object that has failed or timed out. One with more to tell, such as logs, stands alone.
func OfFailure(object manifest.Ref, trouble status.Trouble, timedOut, hasMore bool) string {
	key := Key(object, trouble)
	if key == "" || hasMore {
		return ""
	}
	return fmt.Sprint(timedOut, key)
}

// Group gathers the items of equal keys, in the order of the first of each. An item with an empty key stays alone.
func Group[T any](items []T, keyOf func(T) string) [][]T {
	var groups [][]T
	places := map[string]int{}
	for _, item := range items {
		key := keyOf(item)
		place, found := places[key]
		if !found || key == "" {
			place = len(groups)
			places[key] = place
			groups = append(groups, nil)
		}
		groups[place] = append(groups[place], item)
	}
	return groups
}
