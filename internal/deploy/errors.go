package deploy

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/settle/settle/internal/cluster"
	"github.com/settle/settle/internal/record"
	"github.com/settle/settle/internal/takeover"
	"github.com/settle/settle/internal/text"
	"github.com/settle/settle/report"
)

// The kinds of error that callers can tell apart. Package settle documents them.
var (
	ErrRefused = errors.New("refused")
	ErrTimeout = errors.New("timed out")
	ErrNoApp   = errors.New("no such app")
)

// Past this many faults of one sort, more would only bury the first.
const maxFaults = 20

// tagged reads as its error, and also matches its tags.
type tagged struct {
	error
	tags []error
}

func (t tagged) Unwrap() []error { return append([]error{t.error}, t.tags...) }

func tag(err error, tags ...error) error {
	if err == nil {
		return nil
	}
	return &tagged{err, tags}
}

// refuse marks an error as the input's fault, with nothing changed.
func refuse(err error) error { return tag(err, ErrRefused) }

func refusef(format string, args ...any) error { return refuse(fmt.Errorf(format, args...)) }

func timeout(err error) error { return tag(err, ErrTimeout, context.DeadlineExceeded) }

func noApp(app record.App) error {
	return tag(fmt.Errorf("there is no app %q in namespace %s: %s shows those that there are", app.Name, app.Namespace, text.Command("settle", "list", "-A")), ErrNoApp, ErrRefused)
}

// joinSome joins the first faults, and counts the rest.
func joinSome(faults []error) error {
	if len(faults) > maxFaults {
		faults = append(faults[:maxFaults:maxFaults], fmt.Errorf("and %d more", len(faults)-maxFaults))
	}
	return errors.Join(faults...)
}

// withFailures returns the error of a run that ended with these failures, and was cut short by cause if that is not nil.
func withFailures(cause error, failures []*report.Failure) error {
	if len(failures) == 0 {
		return cause
	}
	tags := make([]error, len(failures))
	for i, failure := range failures {
		tags[i] = failure
	}
	err := tag(joinSome(tags), tags...)
	if slices.ContainsFunc(failures, func(f *report.Failure) bool { return !f.TimedOut }) {
		return err
	}
	return timeout(err)
}

// interpret gives an error its kind, and its remedy if it has none.
func interpret(caller context.Context, err error) error {
	_, unreadable := errors.AsType[*record.UnreadableError](err)
	_, busy := errors.AsType[*takeover.BusyError](err)
	switch {
	case err == nil:
		return nil
	case errors.Is(caller.Err(), context.Canceled) && errors.Is(err, context.Cause(caller)):
		return tag(errors.New("interrupted"), context.Canceled, context.Cause(caller))
	case errors.Is(err, record.ErrLocked), errors.Is(caller.Err(), context.DeadlineExceeded) && errors.Is(err, context.Cause(caller)):
		return timeout(err)
	case unreadable, busy:
		return refuse(err)
	case cluster.IsDenied(err) && !strings.Contains(err.Error(), "administrator"):
		return fmt.Errorf("%w; ask the cluster's administrator for that permission", err)
	}
	return err
}

func outcomeOf(err error) report.Outcome {
	switch {
	case err == nil:
		return report.Settled
	case errors.Is(err, context.Canceled):
		return report.Interrupted
	case errors.Is(err, ErrTimeout):
		return report.TimedOut
	case errors.Is(err, ErrRefused):
		return report.Refused
	}
	return report.Failed
}

// ofOneKind has the error match only the kind that is its outcome, and never ErrRefused after a change.
func ofOneKind(err error, changed bool) error {
	outcome := outcomeOf(err)
	if errors.Is(err, ErrRefused) && (changed || outcome != report.Refused) {
		err = &untagged{err, ErrRefused}
	}
	if errors.Is(err, ErrTimeout) && outcome != report.TimedOut {
		err = &untagged{err, ErrTimeout}
	}
	return err
}

// untagged matches all that its error does, but for one tag. It has no Unwrap, which would give that away.
type untagged struct {
	error
	tag error
}

func (u *untagged) Is(target error) bool {
	return !errors.Is(u.tag, target) && errors.Is(u.error, target)
}
func (u *untagged) As(target any) bool { return errors.As(u.error, target) }
