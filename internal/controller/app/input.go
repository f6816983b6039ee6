package app

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle/settle/internal/controller/api/v1alpha1"
	"github.com/settle/settle/internal/controller/render"
	"github.com/settle/settle/manifest"
	"github.com/settle/settle/source/remote"
)

// input is what a read of an App's source and values has found.
type input struct {
	isFor  version
	readAt time.Time

	digest string
	// source is the version or revision that the source has, if any.
	source string
	// observed are the ConfigMaps and Secrets that were read, also by a read that failed.
	observed []v1alpha1.Input
	download download
	// content is nil once it has been dropped, as a thousand Apps cannot all keep their charts in memory.
	content *content

	// obstacle says why there is no input. Failures counts the reads in a row that trying again may mend.
	obstacle *obstacle
	failures int
}

// download is what a url has last given. It is zero for other sources.
type download struct {
	digest, version string
	checkedAt       time.Time
}

// content is what to render.
type content struct {
	job render.Job
	// artifact is Flux's, which is downloaded only by a run that needs it.
	artifact *fluxArtifact
}

func (c *content) size() int {
	size := len(c.job.Data)
	for _, file := range c.job.Files {
		size += len(file)
	}
	for _, values := range c.job.Values {
		size += len(values.Data)
	}
	return size
}

// digested is what the digest of an input covers.
type digested struct {
	Account    string
	Files      map[string][]byte
	Artifact   string
	Path       string
	Values     []render.Values
	Adopt      bool
	AllowEmpty bool
	AllowLoss  bool
	// Secrets are the UIDs of those that gave values, so that someone who can read only the status cannot test guesses at them.
	Secrets []types.UID
}

func (d digested) digest() (string, error) {
	encoded, err := json.Marshal(d)
	return fmt.Sprintf("sha256:%x", sha256.Sum256(encoded)), err
}

// inputReader reads one App's input as its account.
type inputReader struct {
	cluster   client.Reader
	fetcher   *remote.Fetcher
	namespace string
	spec      v1alpha1.AppSpec
	// last is not downloaded again, so the input then has no content. If it isFresh, the url is not even asked.
	last    download
	isFresh bool

	observed []v1alpha1.Input
}

func (r *inputReader) read(ctx context.Context) (input, error) {
	values, secrets, err := r.readValues(ctx)
	if err != nil {
		return input{}, err
	}
	found, parts, err := r.readSource(ctx)
	if err != nil {
		return input{}, err
	}
	if found.content != nil {
		found.content.job.Path = r.spec.Source.Path
		found.content.job.Values = values
	}
	parts.Account = r.spec.ServiceAccountName
	parts.Path = r.spec.Source.Path
	parts.Values = values
	parts.Secrets = secrets
	parts.Adopt = r.spec.Adopt
	parts.AllowEmpty = r.spec.AllowEmpty
	parts.AllowLoss = r.spec.AllowDataLoss
	found.digest, err = parts.digest()
	return found, err
}

func (r *inputReader) readSource(ctx context.Context) (input, digested, error) {
	switch from := r.spec.Source; {
	case from.FluxRef != nil:
		return r.readFlux(ctx, *from.FluxRef)
	case from.ConfigMapRef != nil:
		files, _, err := r.readKeys(ctx, configMap, from.ConfigMapRef.Name)
		job := render.Job{Name: "configmap/" + from.ConfigMapRef.Name, Files: files}
		job.From.Location = job.Name
		return input{content: &content{job: job}}, digested{Files: files}, err
	}
	return r.readURL(ctx)
}

func (r *inputReader) readValues(ctx context.Context) (layers []render.Values, secrets []types.UID, err error) {
	for _, ref := range r.spec.ValuesFrom {
		keys, uid, err := r.readKeys(ctx, ref.Kind, ref.Name)
		if err != nil {
			return nil, nil, err
		}
		data, found := keys[ref.Key]
		if !found {
			return nil, nil, missingError(fmt.Sprintf("%s %s has no key %q: add it, or change spec.valuesFrom", ref.Kind, ref.Name, ref.Key))
		}
		layers = append(layers, render.Values{Name: fmt.Sprintf("%s %s, key %s", ref.Kind, ref.Name, ref.Key), Data: data, Secret: ref.Kind == secret})
		if ref.Kind == secret {
			secrets = append(secrets, uid)
		}
	}
	if r.spec.Values != nil {
		layers = append(layers, render.Values{Name: "spec.values", Data: r.spec.Values.Raw})
	}
	return layers, secrets, nil
}

// The kinds that hold files.
const (
	configMap = "ConfigMap"
	secret    = "Secret"
)

// readKeys returns the data of a ConfigMap or a Secret.
func (r *inputReader) readKeys(ctx context.Context, kind, name string) (map[string][]byte, types.UID, error) {
	if kind == secret {
		object := &corev1.Secret{}
		err := r.observe(ctx, kind, name, object)
		return object.Data, object.UID, err
	}
	object := &corev1.ConfigMap{}
	err := r.observe(ctx, kind, name, object)
	keys := map[string][]byte{}
	maps.Copy(keys, object.BinaryData)
	for key, value := range object.Data {
		keys[key] = []byte(value)
	}
	return keys, object.UID, err
}

// observe notes the version that it has read, or that there is none.
func (r *inputReader) observe(ctx context.Context, kind, name string, into client.Object) error {
	err := r.get(ctx, kind, name, into)
	if _, isMissing := errors.AsType[missingError](err); err == nil || isMissing {
		r.observed = append(r.observed, v1alpha1.Input{Kind: kind, Name: name, ResourceVersion: into.GetResourceVersion()})
	}
	return err
}

// inputRefs returns the objects that the input is read from.
func inputRefs(app *v1alpha1.App) []manifest.Ref {
	var refs []manifest.Ref
	add := func(group, kind, name string) {
		refs = append(refs, manifest.Ref{Group: group, Kind: kind, Namespace: app.Namespace, Name: name})
	}
	from := app.Spec.Source
	if from.ConfigMapRef != nil {
		add("", configMap, from.ConfigMapRef.Name)
	}
	if from.SecretRef != nil {
		add("", secret, from.SecretRef.Name)
	}
	if from.FluxRef != nil {
		add(fluxSources.Group, from.FluxRef.Kind, from.FluxRef.Name)
	}
	for _, ref := range app.Spec.ValuesFrom {
		add("", ref.Kind, ref.Name)
	}
	return refs
}
