package runs

import (
	"errors"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/settle/settle"
	"github.com/settle/settle/report"
)

const longestBackoff = 5 * time.Minute

// Backoff is how long to wait after this many failures in a row: a second, and then twice as long each time.
func Backoff(failures int) time.Duration {
	const mostDoublings = 16
	return min(time.Second<<min(max(failures-1, 0), mostDoublings), longestBackoff)
}

// IsForbidden reports whether a call ended only for want of permissions. Someone may
// grant those with no change to the input, and a new RoleBinding takes a moment to count.
func IsForbidden(err error) bool {
	ended, ok := errors.AsType[*settle.Error](err)
	if !ok || len(ended.Failures) == 0 {
		return apierrors.IsForbidden(err)
	}
	return !slices.ContainsFunc(ended.Failures, func(f *settle.Failure) bool { return f.Cause != report.CauseForbidden })
}

// ShouldRetry reports whether a call that returned this result and error is to be made again with the same input.
//
// Objects that were only slow are waited for again, unless that would repeat hooks, the steps of a plan, or a rollback.
func ShouldRetry(result *settle.Result, err error) bool {
	// The credentials are the controller's own, so their refusal says nothing of the input.
	if IsForbidden(err) || apierrors.IsUnauthorized(err) {
		return true
	}
	ended, ok := errors.AsType[*settle.Error](err)
	if !ok || !ended.Retryable {
		return false
	}
	onlySlow := len(ended.Failures) > 0 &&
		!slices.ContainsFunc(ended.Failures, func(f *settle.Failure) bool { return f.Cause == report.CauseUnreachable })
	return !onlySlow || !hasSideEffects(result)
}

func hasSideEffects(result *settle.Result) bool {
	ranHook := slices.ContainsFunc(result.Objects, func(o report.Object) bool { return o.Hook && o.Action != "" })
	return ranHook || len(result.Steps) > 0 || result.RolledBackTo != 0
}
