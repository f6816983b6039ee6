package app

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/settle/settle/internal/controller/render"
	"github.com/settle/settle/report"
	"github.com/settle/settle/source/remote"
)

func (r *inputReader) readURL(ctx context.Context) (input, digested, error) {
	from := r.spec.Source
	credentials, err := r.readCredentials(ctx)
	if err != nil {
		return input{}, digested{}, err
	}
	if r.isFresh {
		return input{source: r.last.version, download: r.last}, digested{Artifact: r.last.digest}, nil
	}
	location := remote.Location{URL: from.URL, Chart: from.Chart, Version: from.Version}
	artifact, err := r.fetcher.Fetch(ctx, location, credentials, r.last.digest)
	if err != nil {
		return input{}, digested{}, fetchError(ctx, err)
	}
	found := input{source: artifact.Version, download: download{digest: artifact.Digest, version: artifact.Version, checkedAt: time.Now()}}
	if artifact.Data != nil || artifact.Digest != r.last.digest {
		found.content = &content{job: render.Job{
			Name: artifact.Name,
			Data: artifact.Data,
			From: report.Source{Location: artifact.Name, Digest: artifact.Digest},
		}}
	}
	return found, digested{Artifact: artifact.Digest}, nil
}

// readCredentials takes the keys that Flux does.
func (r *inputReader) readCredentials(ctx context.Context) (remote.Credentials, error) {
	ref := r.spec.Source.SecretRef
	if ref == nil {
		return remote.Credentials{}, nil
	}
	keys, _, err := r.readKeys(ctx, secret, ref.Name)
	return remote.Credentials{
		Username:     string(keys[corev1.BasicAuthUsernameKey]),
		Password:     string(keys[corev1.BasicAuthPasswordKey]),
		Token:        string(keys["bearerToken"]),
		CA:           keys["ca.crt"],
		DockerConfig: keys[corev1.DockerConfigJsonKey],
	}, err
}
