package testcluster

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Fault handles a request that a Proxy intercepted. forward sends it on to the API server.
type Fault func(w http.ResponseWriter, r *http.Request, forward http.Handler)

// FirstN returns a hook for Proxy.Intercept that gives a fault to the first n requests that match.
func FirstN(n int, match func(Request) bool, fault Fault) func(Request) Fault {
	var seen atomic.Int64
	return func(r Request) Fault {
		if match(r) && seen.Add(1) <= int64(n) {
			return fault
		}
		return nil
	}
}

// Status answers with an HTTP error code, worded as the API server would.
func Status(code int) Fault {
	return Refuse(apierrors.NewGenericServerResponse(code, "", schema.GroupResource{}, "", "injected by the test", 0, false))
}

// Throttle answers 429 with a Retry-After header.
func Throttle(retryAfterSeconds int) Fault {
	return Refuse(apierrors.NewTooManyRequests("Too many requests, please try again later.", retryAfterSeconds))
}

// Refuse answers with an API error.
func Refuse(err *apierrors.StatusError) Fault {
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		status := statusOf(err)
		if status.Details != nil && status.Details.RetryAfterSeconds > 0 {
			w.Header().Set("Retry-After", strconv.Itoa(int(status.Details.RetryAfterSeconds)))
		}
		writeJSON(w, int(status.Code), status)
	}
}

// ExpireWatch says that a watch's resource version is too old. As from a real server, the 410 comes
// as an event in a stream that opened with 200.
func ExpireWatch(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
	writeJSON(w, http.StatusOK, struct {
		Type   string        `json:"type"`
		Object metav1.Status `json:"object"`
	}{"ERROR", statusOf(apierrors.NewResourceExpired("too old resource version"))})
}

// DropBefore breaks off a request before the API server sees it.
func DropBefore(http.ResponseWriter, *http.Request, http.Handler) { panic(http.ErrAbortHandler) }

// DropAfter lets the API server carry out a request, and loses the response.
func DropAfter(_ http.ResponseWriter, r *http.Request, forward http.Handler) {
	forward.ServeHTTP(httptest.NewRecorder(), r)
	panic(http.ErrAbortHandler)
}

// Delay forwards a request late.
func Delay(latency time.Duration) Fault {
	return func(w http.ResponseWriter, r *http.Request, forward http.Handler) {
		select {
		case <-time.After(latency):
			forward.ServeHTTP(w, r)
		case <-r.Context().Done():
		}
	}
}

func statusOf(err *apierrors.StatusError) metav1.Status {
	status := err.Status()
	status.TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}
	return status
}

func writeJSON(w http.ResponseWriter, code int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
	// An error here means that the client has gone.
	_ = json.NewEncoder(w).Encode(body)
}
