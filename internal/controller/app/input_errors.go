package app

import (
	"context"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle/settle/internal/text"
	"github.com/settle/settle/source"
)

// missingError is for a part of the input that is not there yet. A watch tells when it comes.
type missingError string

func (e missingError) Error() string { return string(e) }

// unmadeError is for an artifact that Flux has yet to make. A watch tells when it has.
type unmadeError string

func (e unmadeError) Error() string { return string(e) }

// refusedError is for a url that will give nothing until it, or the App, is changed.
type refusedError struct{ error }

// get reads an object of the App's namespace, and words its errors.
func (r *inputReader) get(ctx context.Context, kind, name string, into client.Object) error {
	err := r.cluster.Get(ctx, client.ObjectKey{Namespace: r.namespace, Name: name}, into)
	switch {
	case err == nil:
		return nil
	case meta.IsNoMatchError(err):
		return fmt.Errorf("the cluster has no kind %s: install Flux's source-controller, or choose another source", kind)
	case apierrors.IsNotFound(err):
		return missingError(fmt.Sprintf("%s %s does not exist in namespace %s: create it, or name another", kind, name, r.namespace))
	case apierrors.IsForbidden(err):
		return fmt.Errorf("%w; give the ServiceAccount that permission", err)
	}
	return fmt.Errorf("reading %s %s: %w", kind, name, err)
}

// fetchError tells an outage from a url that is wrong.
func fetchError(ctx context.Context, err error) error {
	if errors.Is(err, source.ErrUnavailable) || ctx.Err() != nil {
		return err
	}
	return refusedError{err}
}

// obstacleOfInput also reports whether the read should be tried again with back-off.
func obstacleOfInput(err error) (_ *obstacle, isTransient bool) {
	found := &obstacle{reason: reasonSourceUnavailable, message: text.Excerpt(err.Error()), weight: troubled}
	_, isMissing := errors.AsType[missingError](err)
	_, isUnmade := errors.AsType[unmadeError](err)
	_, isRefused := errors.AsType[refusedError](err)
	switch {
	case isMissing:
		found.reason = reasonSourceMissing
	case isRefused:
		found.reason = reasonSourceRefused
		found.weight = stalled
	case apierrors.IsForbidden(err):
		found.reason = reasonForbidden
	}
	return found, !isMissing && !isUnmade && !isRefused
}
