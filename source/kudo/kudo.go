// Package kudo reads KUDO operator packages and turns them into plans.
package kudo

import (
	"context"
	"errors"
	"io/fs"

	"github.com/settle/settle/source"
)

// Options say how to run a package.
type Options struct {
	Parameters     []string
	ParameterFiles []string
	Plan           string
	Packages       string
	PipeImage      string
	Dir            string
}

// Is reports whether fsys holds a package.
func Is(fsys fs.FS) bool { return false }

// New returns a source for the package in fsys.
func New(fsys fs.FS, name string, o Options) source.Source {
	return source.Func(func(context.Context, source.Target) (source.Input, error) {
		return source.Input{}, errors.ErrUnsupported
	})
}
