package journal

import (
	"errors"

	"github.com/settle/settle/manifest"
)

// Error returns err with a text that is safe to show. So are the errors within it, as callers show those one by one.
func (j *Journal) Error(err error) error {
	if err == nil {
		return nil
	}
	safe := j.Block(err.Error())
	if safe == err.Error() {
		return err
	}
	var parts []error
	switch e := err.(type) { //nolint:errorlint // This walks the tree one level at a time.
	case *manifest.Error:
		return &manifest.Error{Origin: e.Origin, Object: e.Object, Message: j.Mask(e.Message)}
	case interface{ Unwrap() []error }:
		parts = e.Unwrap()
	case interface{ Unwrap() error }:
		parts = []error{e.Unwrap()}
	}
	masked := &maskedError{text: safe, cause: err}
	for _, part := range parts {
		if part != nil {
			masked.parts = append(masked.parts, j.Error(part))
		}
	}
	return masked
}

type maskedError struct {
	text  string
	cause error
	parts []error
}

func (e *maskedError) Error() string        { return e.text }
func (e *maskedError) Unwrap() []error      { return e.parts }
func (e *maskedError) Is(target error) bool { return errors.Is(e.cause, target) }

// As leaves the input's faults to be found among the parts, where they are masked.
func (e *maskedError) As(target any) bool {
	_, isFault := target.(**manifest.Error)
	return !isFault && errors.As(e.cause, target)
}
