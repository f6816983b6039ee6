package download

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2"
	"oras.land/oras-go/v2/registry/remote"
)

const (
	chartLayer = "application/vnd.cncf.helm.chart.content.v1.tar+gzip"
	// Early versions of Helm 3 pushed this type.
	legacyChartLayer = "application/tar+gzip"
	// maxIndexEntries bounds the manifests that are read behind one tag.
	maxIndexEntries = 64
)

// ociDocument is an artifact's manifest, or an index of manifests. An index can put a chart and its images under one tag.
type ociDocument struct {
	ocispec.Manifest
	Manifests []ocispec.Descriptor `json:"manifests"`
}

// candidate is an artifact that can be deployed.
type candidate struct {
	layer   ocispec.Descriptor
	isChart bool
	// layers are all those of its manifest.
	layers []ocispec.Descriptor
	// title is the chart's name, if the manifest says. The digest is the manifest's.
	title, digest string
}

// findContent returns what to download for a tag's document. Of several charts, it takes the one with this name.
func (c Client) findContent(ctx context.Context, repo *remote.Repository, name string, data []byte) (candidate, error) {
	found, err := c.findCandidates(ctx, repo, data)
	if err != nil {
		return candidate{}, err
	}
	found = prefer(found, func(c candidate) bool { return c.isChart })
	found = prefer(found, func(c candidate) bool { return c.title == name })
	switch len(found) {
	case 0:
		return candidate{}, errors.New("neither a chart nor an artifact of one layer; is it a container image?")
	case 1:
		return found[0], nil
	}
	var choices []string
	for _, c := range found {
		choices = append(choices, strings.TrimSpace(c.title+" @"+c.digest))
	}
	return candidate{}, fmt.Errorf("its index has several artifacts; add the digest of one to the URL: %s", strings.Join(choices, ", "))
}

// prefer narrows the candidates to those that match, if any does.
func prefer(all []candidate, matches func(candidate) bool) []candidate {
	if !slices.ContainsFunc(all, matches) {
		return all
	}
	return slices.DeleteFunc(all, func(c candidate) bool { return !matches(c) })
}

// findCandidates reads the document and, if it is an index, all that it leads to.
func (c Client) findCandidates(ctx context.Context, repo *remote.Repository, data []byte) ([]candidate, error) {
	var found []candidate
	var entries []string
	digest := ""
	for read := 0; ; read++ {
		var document ociDocument
		err := json.Unmarshal(data, &document)
		if err != nil {
			return nil, fmt.Errorf("the registry's manifest: %w", err)
		}
		next, usable := document.candidate(digest)
		if usable && !slices.ContainsFunc(found, func(other candidate) bool { return other.layer.Digest == next.layer.Digest }) {
			found = append(found, next)
		}
		for _, entry := range document.Manifests {
			if !isImage(entry) {
				entries = append(entries, entry.Digest.String())
			}
		}
		if len(entries) > maxIndexEntries {
			return nil, fmt.Errorf("its index has more than %d entries; add the digest of one to the URL", maxIndexEntries)
		}
		if read == len(entries) {
			return found, nil
		}
		digest = entries[read]
		_, data, err = c.fetchManifest(ctx, repo, digest)
		if err != nil {
			return nil, err
		}
	}
}

func (c Client) fetchManifest(ctx context.Context, repo *remote.Repository, reference string) (ocispec.Descriptor, []byte, error) {
	options := oras.DefaultFetchBytesOptions
	if c.Guest != nil {
		options.MaxBytes = maxParsed
	}
	return oras.FetchBytes(ctx, repo, reference, options)
}

// isImage spares the request for an entry that is built for a platform. Some tools give a chart the platform "unknown".
func isImage(entry ocispec.Descriptor) bool {
	isHelms := strings.Contains(entry.ArtifactType, ".helm.")
	return entry.Platform != nil && entry.Platform.OS != "" && entry.Platform.OS != "unknown" && !isHelms
}

func (d ociDocument) candidate(digest string) (candidate, bool) {
	c := candidate{title: d.Annotations[ocispec.AnnotationTitle], digest: digest, layers: d.Layers}
	for _, layer := range d.Layers {
		c.layer = layer
		c.isChart = layer.MediaType == chartLayer || layer.MediaType == legacyChartLayer
		if c.isChart {
			return c, true
		}
	}
	config := d.Config.MediaType
	return c, len(d.Layers) == 1 && config != ocispec.MediaTypeImageConfig && !strings.HasPrefix(config, "application/vnd.docker.")
}
