package download

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync"

	"oras.land/oras-go/v2/registry/remote/errcode"

	"github.com/settle/settle/source"
)

// urlError is a failed download.
type urlError struct {
	address string
	cause   error
}

func failure(address string, cause error) error {
	if cause == nil {
		return nil
	}
	if request, ok := errors.AsType[*url.Error](cause); ok {
		cause = request.Err
	}
	return &urlError{address: Redact(address), cause: cause}
}

var urlPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`https?://[^\s"]+`) })

// Error also redacts the URLs that libraries quote, such as a registry's signed link to a blob.
func (e *urlError) Error() string {
	return e.address + ": " + urlPattern().ReplaceAllStringFunc(e.cause.Error(), Redact)
}

func (e *urlError) Unwrap() error { return e.cause }

func (e *urlError) Is(target error) bool { return target == source.ErrUnavailable && isOutage(e.cause) }

// statusError is an answer other than 200 OK.
type statusError int

func (e statusError) Error() string {
	return fmt.Sprintf("the server answered %d %s", int(e), http.StatusText(int(e)))
}

// statusOf returns the status with which a server or a registry refused a request, or 0.
func statusOf(err error) int {
	if refusal, ok := errors.AsType[*errcode.ErrorResponse](err); ok {
		return refusal.StatusCode
	}
	status, _ := errors.AsType[statusError](err)
	return int(status)
}

// IsMissing reports whether a download failed because its file or its host does not exist.
func IsMissing(err error) bool {
	lookup, isLookup := errors.AsType[*net.DNSError](err)
	return statusOf(err) == http.StatusNotFound || isLookup && lookup.IsNotFound
}

// isNotTLS reports whether a server answered https with plain http.
func isNotTLS(err error) bool {
	_, isPlain := errors.AsType[tls.RecordHeaderError](err)
	return isPlain || errors.Is(err, http.ErrSchemeMismatch)
}

func isDenial(status int) bool {
	return status == http.StatusUnauthorized || status == http.StatusForbidden
}

// isOutage reports whether the same request may succeed later.
func isOutage(err error) bool {
	if status := statusOf(err); status != 0 {
		return status >= http.StatusInternalServerError || status == http.StatusTooManyRequests || status == http.StatusRequestTimeout
	}
	if errors.Is(err, context.Canceled) {
		return false
	}
	// A host that does not exist is a slip in the address.
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		return !lookup.IsNotFound
	}
	// A "remote error" is a TLS alert, as from a server that wants a client certificate.
	if operation, ok := errors.AsType[*net.OpError](err); ok {
		return operation.Op != "remote error"
	}
	if timeout, ok := errors.AsType[net.Error](err); ok && timeout.Timeout() {
		return true
	}
	// net/http exports no types for the ways in which an HTTP/2 server hangs up.
	hungUp := strings.Contains(err.Error(), "stream error: ") || strings.Contains(err.Error(), "http2: ")
	return hungUp || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, context.DeadlineExceeded)
}
