package manifest

import (
	"fmt"

	"github.com/settle/settle/internal/text"
)

// Error is one fault in the input. Several are joined with [errors.Join].
type Error struct {
	Origin Origin
	// Object is the zero Ref when the fault is not within one known object.
	Object Ref
	// Message says what is wrong and how to mend it. It never quotes a Secret's value.
	Message string
}

// Error escapes control characters, as names come from the input.
func (e *Error) Error() string {
	message := text.Block(e.Message)
	if e.Object != (Ref{}) {
		message = text.Line(e.Object.String()) + ": " + message
	}
	if e.Origin.File != "" {
		message = text.Line(e.Origin.String()) + ": " + message
	}
	return message
}

// Errorf returns an [Error] about this object.
func (o Object) Errorf(format string, args ...any) error {
	return &Error{Origin: o.Origin, Object: o.Ref(), Message: fmt.Sprintf(format, args...)}
}
