package fault

import (
	"errors"

	"github.com/settle/settle/manifest"
)

// Reword returns err with its text rewritten, and that of each error within it. Joined faults stay apart,
// each keeps its place, and the result matches the same sentinels. An error whose text would not change is returned as it is.
func Reword(err error, reword func(string) string) error {
	if err == nil {
		return nil
	}
	message := reword(err.Error())
	if message == err.Error() {
		return err
	}
	switch e := err.(type) { //nolint:errorlint // This walks the tree one level at a time.
	case *manifest.Error:
		origin := manifest.Origin{File: reword(e.Origin.File), Line: e.Origin.Line}
		return &manifest.Error{Origin: origin, Object: e.Object, Message: reword(e.Message)}
	case interface{ Unwrap() []error }:
		var parts []error
		for _, part := range e.Unwrap() {
			parts = append(parts, Reword(part, reword))
		}
		joined := errors.Join(parts...)
		if joined != nil && joined.Error() == message {
			return joined
		}
		return &reworded{message: message, original: err, cause: joined}
	}
	return &reworded{message: message, original: err, cause: Reword(errors.Unwrap(err), reword)}
}

type reworded struct {
	message  string
	original error
	// cause is what the original wraps, reworded in turn.
	cause error
}

func (e *reworded) Error() string        { return e.message }
func (e *reworded) Unwrap() error        { return e.cause }
func (e *reworded) Is(target error) bool { return errors.Is(e.original, target) }

// As finds the original's marks and types. It leaves the input's faults to be found in the cause, where they are reworded.
func (e *reworded) As(target any) bool {
	_, isPlaced := target.(**manifest.Error)
	return !isPlaced && errors.As(e.original, target)
}
