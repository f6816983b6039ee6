package manifest

import "fmt"

// Error is one fault in the input. Several are joined with [errors.Join].
type Error struct {
	Origin Origin
	// Object is the zero Ref when the fault is not within one known object.
	Object Ref
	// Message says what is wrong and how to mend it. It never quotes a Secret's value.
	Message string
}

func (e *Error) Error() string {
	text := e.Message
	if e.Object != (Ref{}) {
		text = e.Object.String() + ": " + text
	}
	if e.Origin.File != "" {
		text = e.Origin.String() + ": " + text
	}
	return text
}

// Errorf returns an [Error] about this object.
func (o Object) Errorf(format string, args ...any) error {
	return &Error{Origin: o.Origin, Object: o.Ref(), Message: fmt.Sprintf(format, args...)}
}
