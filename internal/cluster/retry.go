package cluster

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"
)

const (
	firstPause  = 50 * time.Millisecond
	longPause   = 2 * time.Second
	urgentPause = 250 * time.Millisecond
	// A server that has never answered is more likely misnamed than restarting.
	firstContactAttempts = 3
	// A server that has just started refuses everyone until it has loaded the roles.
	warmUp = 5 * time.Second
)

func (s *Session) retry(ctx context.Context, r Request, attempt func() error) error {
	var last error
	for tried := 1; ; tried++ {
		err := attempt()
		if err == nil {
			return nil
		}
		if ctx.Err() != nil {
			return cutShort(ctx, last)
		}
		if r.GiveUp != nil && r.GiveUp(err) || !s.worthRetrying(err, tried) {
			return explainLogin(err)
		}
		last = err
		if _, unanswered := errors.AsType[*ConnectionError](err); unanswered {
			s.noteOutage(err)
		}
		if r.OnRetry != nil && !apierrors.IsTooManyRequests(err) {
			r.OnRetry(err)
		}
		if Pause(ctx, pauseAfter(err, tried, r.Urgent)) != nil {
			return cutShort(ctx, last)
		}
	}
}

func cutShort(ctx context.Context, last error) error {
	if last == nil {
		return context.Cause(ctx)
	}
	return fmt.Errorf("%w; the last attempt gave: %s", context.Cause(ctx), last.Error())
}

func (s *Session) worthRetrying(err error, tried int) bool {
	if _, ok := errors.AsType[*ConnectionError](err); ok {
		s.lastOutage.Store(new(time.Now()))
		return s.reached.Load() || tried < firstContactAttempts && !isSetupFault(err)
	}
	switch code := Code(err); code {
	case http.StatusTooManyRequests, http.StatusRequestTimeout:
		return true
	case http.StatusUnauthorized:
		return tried == 1 // a refusal makes a credential plugin fetch a new token
	case http.StatusForbidden:
		outage := s.lastOutage.Load()
		return outage != nil && time.Since(*outage) < warmUp && IsDenied(err)
	default:
		return code >= http.StatusInternalServerError && code != http.StatusNotImplemented && !isRefusal(err)
	}
}

// isRefusal finds the answers that come as server errors, yet would be the same every time.
func isRefusal(err error) bool {
	return IsStaleVersion(err) || slices.ContainsFunc([]string{
		"failed to create typed", "denied the request", "error decoding", "failed to convert new object",
		"request is too large", "larger than max", "resourceVersion should not be set",
	}, func(words string) bool { return strings.Contains(err.Error(), words) })
}

func pauseAfter(err error, tried int, urgent bool) time.Duration {
	pause := Backoff(tried)
	if urgent {
		return min(pause, urgentPause)
	}
	if seconds, _ := apierrors.SuggestsClientDelay(err); seconds > 0 {
		return wait.Jitter(time.Duration(seconds)*time.Second, 0.5)
	}
	return pause
}

// Backoff is the pause after the nth failure in a row.
func Backoff(n int) time.Duration {
	return wait.Jitter(min(firstPause<<min(max(n-1, 0), 10), longPause), 0.2)
}

// Pause waits, unless ctx ends first.
func Pause(ctx context.Context, d time.Duration) error {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
