package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"syscall"

	"github.com/settle/settle"
	"github.com/settle/settle/internal/ui"
	"github.com/settle/settle/report"
	"github.com/settle/settle/status"
)

const (
	exitSettled     = 0
	exitFailed      = 1
	exitRefused     = 2
	exitUnsettled   = 3
	exitInterrupted = 130

	// diff follows kubectl's.
	exitDifferent = 1
	exitDiffError = 2
)

// different is the outcome of a diff that found changes.
const different report.Outcome = "different"

// refusal is bad usage or input that the command line finds by itself.
type refusal struct{ error }

func (r refusal) Is(target error) bool { return target == settle.ErrRefused }
func (r refusal) Unwrap() error        { return r.error }

func refuse(err error) error { return refusal{err} }

func refusef(format string, args ...any) error { return refusal{fmt.Errorf(format, args...)} }

// conclude is the one place that chooses outcomes and exit codes.
func conclude(command string, e ui.Ending, err error) ui.Ending {
	e.Err, e.Outcome = err, outcome(e, err)
	if e.Outcome == report.Interrupted && e.Run == nil {
		e.Err = errors.New(string(report.Interrupted))
	}
	e.Unexplained = unexplained(e.Err, e.Run != nil && len(e.Run.Failures) > 0)
	if e.Outcome == report.Interrupted && e.Run != nil && len(e.Run.Objects) > 0 {
		// The summary says as much.
		e.Unexplained = slices.DeleteFunc(e.Unexplained, func(err error) bool { return err.Error() == string(report.Interrupted) })
	}
	switch {
	case e.Outcome == report.Settled:
		e.ExitCode = exitSettled
	case e.Outcome == report.Interrupted:
		e.ExitCode = exitInterrupted
	case e.Outcome == different:
		e.ExitCode = exitDifferent
	case command == "diff":
		e.ExitCode = exitDiffError
	case e.Outcome == report.Refused:
		e.ExitCode = exitRefused
	case e.Outcome == report.TimedOut || e.Outcome == report.Running:
		e.ExitCode = exitUnsettled
	default:
		e.ExitCode = exitFailed
	}
	return e
}

func outcome(e ui.Ending, err error) report.Outcome {
	switch {
	case e.Run != nil:
		return e.Run.Outcome
	case errors.Is(err, context.Canceled):
		return report.Interrupted
	case errors.Is(err, settle.ErrRefused):
		return report.Refused
	case errors.Is(err, settle.ErrTimeout) || errors.Is(err, context.DeadlineExceeded):
		return report.TimedOut
	case err != nil:
		return report.Failed
	case e.Status != nil:
		return e.Status.Outcome
	case e.Diff != nil && len(e.Diff.Changes) > 0:
		return different
	}
	worst := report.Settled
	for _, object := range e.Checked {
		if object.State == status.Failed {
			return report.Failed
		}
		if !object.State.Settled() {
			worst = report.Running
		}
	}
	return worst
}

// unexplained returns the parts of err that the failures, when they are shown, do not cover.
func unexplained(err error, failuresShown bool) []error {
	var failure *report.Failure
	switch {
	case err == nil:
		return nil
	case !failuresShown || !errors.As(err, &failure):
		return []error{err}
	}
	var parts, rest []error
	switch e := err.(type) { //nolint:errorlint // This walks the tree one level at a time.
	case interface{ Unwrap() []error }:
		parts = e.Unwrap()
	case interface{ Unwrap() error }:
		parts = []error{e.Unwrap()}
	}
	if len(parts) > 1 && errors.As(parts[0], &failure) && !slices.ContainsFunc(parts[1:], isNoFailure) {
		return nil // It is a digest of the failures, which may end in "and 5 more".
	}
	for _, part := range parts {
		// These only mark the kind of error.
		if !slices.Contains([]error{settle.ErrRefused, settle.ErrTimeout, context.DeadlineExceeded, context.Canceled}, part) {
			rest = append(rest, unexplained(part, true)...)
		}
	}
	return rest
}

func isNoFailure(err error) bool {
	_, is := err.(*report.Failure) //nolint:errorlint // An error that wraps one may say more.
	return !is
}

// isClosedPipe is true when the reader has had enough, as head does.
func isClosedPipe(err error) bool { return errors.Is(err, syscall.EPIPE) }
