package app

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/settle/settle/internal/controller/api/v1alpha1"
	"github.com/settle/settle/internal/controller/render"
	"github.com/settle/settle/internal/text"
	"github.com/settle/settle/report"
	"github.com/settle/settle/source"
)

var fluxSources = schema.GroupVersion{Group: "source.toolkit.fluxcd.io", Version: "v1"}

// fluxSource is the part that all of Flux's sources have in common.
type fluxSource struct {
	Status struct {
		Artifact   *fluxArtifact      `json:"artifact"`
		Conditions []metav1.Condition `json:"conditions"`
	} `json:"status"`
}

type fluxArtifact struct {
	URL      string `json:"url"`
	Digest   string `json:"digest"`
	Revision string `json:"revision"`
}

// readFlux takes the last artifact that the source has made, even if it has failed since, as Flux's own controllers do.
func (r *inputReader) readFlux(ctx context.Context, ref v1alpha1.FluxRef) (input, digested, error) {
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(fluxSources.WithKind(ref.Kind))
	if err := r.get(ctx, ref.Kind, ref.Name, object); err != nil {
		return input{}, digested{}, err
	}
	var flux fluxSource
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &flux); err != nil {
		return input{}, digested{}, fmt.Errorf("the status of %s %s: %w", ref.Kind, ref.Name, err)
	}
	artifact := flux.Status.Artifact
	if artifact == nil {
		message := fmt.Sprintf("%s %s has no artifact yet", ref.Kind, ref.Name)
		if ready := meta.FindStatusCondition(flux.Status.Conditions, v1alpha1.Ready); ready != nil && ready.Status == metav1.ConditionFalse {
			message += ": " + text.RedactURLs(ready.Message)
		}
		return input{}, digested{}, unmadeError(message)
	}
	name := strings.ToLower(ref.Kind) + "/" + ref.Name
	job := render.Job{Name: name, From: report.Source{Location: name, Digest: artifact.Digest}}
	found := input{source: text.Excerpt(artifact.Revision), content: &content{job: job, artifact: artifact}}
	return found, digested{Artifact: artifact.Digest}, nil
}

// sourceOf returns the source that renders the content in a worker.
func (r *Reconciler) sourceOf(c *content) source.Source {
	if c.artifact == nil {
		return r.Renderer.Source(c.job)
	}
	return source.Func(func(ctx context.Context, target source.Target) (source.Input, error) {
		fetched, err := r.Fetcher.FetchDigest(ctx, c.artifact.URL, c.artifact.Digest)
		if errors.Is(err, source.ErrUnavailable) {
			return source.Input{}, err
		}
		if err != nil {
			// Flux or the operator must mend this, as by allowing the host, and the input stays the same.
			return source.Input{}, fmt.Errorf("%w: %w", source.ErrUnavailable, err)
		}
		job := c.job
		job.Data = fetched.Data
		return r.Renderer.Source(job).Render(ctx, target)
	})
}
