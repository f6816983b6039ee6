package render

import (
	"errors"

	"github.com/settle/settle/manifest"
	"github.com/settle/settle/source"
)

// fault is an error with what callers ask of it: its text, its place in the input, and the errors within it.
type fault struct {
	Message string          `json:",omitempty"`
	Placed  *manifest.Error `json:",omitempty"`
	Joined  []*fault        `json:",omitempty"`
	Cause   *fault          `json:",omitempty"`
	// Unavailable stands for [source.ErrUnavailable] itself.
	Unavailable bool `json:",omitempty"`
}

func faultOf(err error) *fault {
	switch err := err.(type) { //nolint:errorlint // Each level is taken apart in turn.
	case nil:
		return nil
	case *manifest.Error:
		return &fault{Placed: err}
	case interface{ Unwrap() []error }:
		joined := &fault{}
		for _, err := range err.Unwrap() {
			joined.Joined = append(joined.Joined, faultOf(err))
		}
		if message := err.(error).Error(); message != errors.Join(err.Unwrap()...).Error() {
			return &fault{Message: message, Cause: joined}
		}
		return joined
	}
	cause := errors.Unwrap(err)
	return &fault{Message: err.Error(), Cause: faultOf(cause), Unavailable: cause == nil && errors.Is(err, source.ErrUnavailable)}
}

func (f *fault) err() error {
	switch {
	case f == nil:
		return nil
	case f.Placed != nil:
		return f.Placed
	case f.Unavailable:
		return &wrapped{message: f.Message, cause: source.ErrUnavailable}
	case len(f.Joined) > 0:
		var errs []error
		for _, each := range f.Joined {
			errs = append(errs, each.err())
		}
		return errors.Join(errs...)
	}
	return &wrapped{message: f.Message, cause: f.Cause.err()}
}

// wrapped has a cause that its text need not repeat.
type wrapped struct {
	message string
	cause   error
}

func (w *wrapped) Error() string { return w.message }

func (w *wrapped) Unwrap() error { return w.cause }
