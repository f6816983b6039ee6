package app

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/settle/settle"
	"github.com/settle/settle/internal/controller/api/v1alpha1"
	"github.com/settle/settle/internal/controller/runs"
	"github.com/settle/settle/internal/text"
	"github.com/settle/settle/manifest"
	"github.com/settle/settle/report"
)

// mostListed bounds the failures and the warnings in a status. The record has more.
const mostListed = 10

// beginAttempt notes that a run is starting. A retry goes on showing its last fault until it has got past that.
func (s *state) beginAttempt(revision v1alpha1.Revision, message string) {
	if s.status.Attempted.Outcome == v1alpha1.Retrying && s.status.Attempted.Digest == revision.Digest {
		return
	}
	s.status.Attempted = v1alpha1.Attempt{Revision: revision, Outcome: v1alpha1.Running, Reason: reasonProgressing, Message: message}
	s.status.Progress = v1alpha1.Progress{}
	s.status.Failures = nil
	s.status.Warnings = nil
	s.failures = 0
	s.retryAt = time.Time{}
}

// endAttempt notes how a deploy or a delete has ended. The result is nil if the run could not begin.
func (s *state) endAttempt(ctx context.Context, result *settle.Result, err error) {
	if result == nil {
		result = &settle.Result{}
	}
	attempt := &s.status.Attempted
	attempt.Revision.Revision = result.Revision
	s.showResult(result, err)
	switch {
	case err == nil:
		s.status.Applied = attempt.Revision
		s.failures = 0
	case runs.ShouldRetry(result, err):
		attempt.Outcome = v1alpha1.Retrying
		s.backOff()
	default:
		attempt.Outcome = v1alpha1.Failed
		if errors.Is(err, settle.ErrTimeout) {
			attempt.Message += "; to try again, with a longer spec.timeout if need be, set the annotation " + v1alpha1.RequestAnnotation
		}
	}
	log.FromContext(ctx).Info("run ended", "outcome", attempt.Outcome, "revision", result.Revision, "took", result.Took.String(), "message", attempt.Message)
}

// showResult leaves the outcome of a run that has failed to the caller.
func (s *state) showResult(result *settle.Result, err error) {
	s.status.Failures = listed(result.Failures)
	s.status.Warnings = nil
	for _, warning := range result.Warnings[:min(len(result.Warnings), mostListed)] {
		s.status.Warnings = append(s.status.Warnings, about(warning.Object, warning.Message))
	}
	s.status.Progress = v1alpha1.Progress{}
	for _, object := range result.Objects {
		s.status.Progress.Total++
		if isDone(object.State) {
			s.status.Progress.Done++
		}
	}

	attempt := &s.status.Attempted
	if err == nil {
		attempt.Outcome = v1alpha1.Settled
		attempt.Reason = reasonSettled
		attempt.Message = fmt.Sprintf("revision %d has settled", attempt.Revision.Revision)
		return
	}
	attempt.Reason = reasonOf(err)
	attempt.Message = headline(err)
	if result.RolledBackTo != 0 {
		attempt.Message += "; rolled back to the last good revision"
	}
}

func (s *state) backOff() {
	s.failures++
	s.retryAt = time.Now().Add(runs.Backoff(s.failures))
}

// reasonOf returns the cause of the first failure, or else says how the run ended.
func reasonOf(err error) string {
	if failure, ok := errors.AsType[*settle.Failure](err); ok {
		return reasonOfCause(failure.Cause)
	}
	switch {
	case runs.IsForbidden(err):
		return reasonForbidden
	case errors.Is(err, settle.ErrRefused):
		return reasonRefused
	case errors.Is(err, settle.ErrTimeout):
		return reasonTimedOut
	}
	return reasonFailed
}

// headline is the first line of an error, which has its first cause.
func headline(err error) string {
	first, rest, hasMore := strings.Cut(err.Error(), "\n")
	first = text.Excerpt(withFields(first))
	if hasMore {
		first += fmt.Sprintf(" (and %d more)", strings.Count(rest, "\n")+1)
	}
	return first
}

func listed(failures []*report.Failure) v1alpha1.Failures {
	var list v1alpha1.Failures
	for _, failure := range failures[:min(len(failures), mostListed)] {
		shown := *failure
		shown.Message = text.Excerpt(withFields(shown.Message))
		shown.Remedy = withFields(shown.Remedy)
		list = append(list, shown)
	}
	return list
}

func about(object manifest.Ref, message string) string {
	if object != (manifest.Ref{}) {
		message = object.String() + ": " + message
	}
	return text.Excerpt(withFields(message))
}

func isInterruption(err error) bool { return errors.Is(err, context.Canceled) }
