package cluster

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"math"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilnet "k8s.io/apimachinery/pkg/util/net"
)

const (
	jsonType      = "application/json"
	maxErrorBytes = 1 << 20
)

// ErrTooMuch is for an answer that is longer than its request allows.
var ErrTooMuch = errors.New("the answer is too long")

// Request is one call to the server.
type Request struct {
	Method, Path        string
	Query               url.Values
	Accept, ContentType string
	Body                []byte

	// MaxBytes, if set, bounds the answer. A longer one is [ErrTooMuch].
	MaxBytes int
	// Urgent requests, which keep the lock, neither queue nor ask the guard.
	Urgent bool
	// GiveUp picks errors that are not to be retried, though they would be otherwise.
	GiveUp func(error) bool
	// OnRetry hears of each failure that will be tried again, throttling aside.
	OnRetry func(error)
}

// Response is a successful answer.
type Response struct {
	Code int
	Body []byte
}

// Do sends the request, and tries again through passing faults until ctx ends.
func (s *Session) Do(ctx context.Context, r Request) (response Response, err error) {
	err = s.retry(ctx, r, func() error {
		response, err = s.attempt(ctx, r)
		return err
	})
	return response, err
}

func (s *Session) attempt(ctx context.Context, r Request) (Response, error) {
	if !r.Urgent {
		if err := s.limiter.acquire(ctx); err != nil {
			return Response{}, err
		}
		defer s.limiter.release()
		if guard := s.guard.Load(); guard != nil && *guard != nil && r.Method != http.MethodGet {
			if err := (*guard)(); err != nil {
				return Response{}, err
			}
		}
	}
	ctx, cancel := context.WithTimeout(ctx, s.attemptTimeout)
	defer cancel()
	response, err := s.open(ctx, r)
	if err != nil {
		return Response{}, err
	}
	defer func() { _ = response.Body.Close() }()
	body := bytes.NewBuffer(make([]byte, 0, min(max(response.ContentLength, 0), maxErrorBytes)+bytes.MinRead))
	limit := cmp.Or(int64(r.MaxBytes), math.MaxInt64-1)
	size, err := body.ReadFrom(io.LimitReader(response.Body, limit+1))
	if err != nil {
		return Response{}, s.connectionError(err)
	}
	if size > limit {
		return Response{}, ErrTooMuch
	}
	return Response{Code: response.StatusCode, Body: body.Bytes()}, nil
}

// open returns a response whose body is still to be read.
func (s *Session) open(ctx context.Context, r Request) (_ *http.Response, err error) {
	defer func() {
		if outdatesCatalogue(r, err) {
			s.catalogues.drop()
		}
	}()
	address := *s.server
	address.Path = strings.TrimSuffix(address.Path, "/") + r.Path
	address.RawQuery = r.Query.Encode()
	request, err := http.NewRequestWithContext(ctx, r.Method, address.String(), bytes.NewReader(r.Body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept", cmp.Or(r.Accept, jsonType))
	if r.Body != nil {
		request.Header.Set("Content-Type", cmp.Or(r.ContentType, jsonType))
	}
	response, err := s.http.Do(request)
	if err != nil {
		return nil, s.connectionError(err)
	}
	s.reached.Store(true)
	s.outage.Store(nil)
	s.noteClock(response.Header)
	warnings, _ := utilnet.ParseWarningHeaders(response.Header["Warning"])
	for _, warning := range warnings {
		s.warn(warning.Text)
	}
	s.limiter.observe(response.StatusCode == http.StatusTooManyRequests)
	if response.StatusCode < http.StatusMultipleChoices {
		return response, nil
	}
	defer func() { _ = response.Body.Close() }()
	return nil, statusError(r.Method, response)
}

func (s *Session) connectionError(err error) error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	return &ConnectionError{Server: s.server.Redacted(), Err: err}
}

func statusError(method string, response *http.Response) error {
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxErrorBytes))
	retryAfter, _ := strconv.ParseInt(response.Header.Get("Retry-After"), 10, 32)
	var status metav1.Status
	if json.Unmarshal(body, &status) != nil || status.Kind != "Status" {
		text := strings.TrimSpace(string(body[:min(len(body), 200)]))
		return apierrors.NewGenericServerResponse(response.StatusCode, method, schema.GroupResource{}, "", text, int(retryAfter), true)
	}
	status.Code = cmp.Or(status.Code, int32(response.StatusCode))
	if retryAfter > 0 {
		status.Details = cmp.Or(status.Details, &metav1.StatusDetails{})
		status.Details.RetryAfterSeconds = int32(retryAfter)
	}
	return &apierrors.StatusError{ErrStatus: status}
}
