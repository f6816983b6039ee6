package render

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/settle/settle/internal/archive"
	"github.com/settle/settle/internal/bundle"
	"github.com/settle/settle/source"
	"github.com/settle/settle/source/auto"
)

// maxInProcess bounds the manifests that are parsed without a worker.
const maxInProcess = 128 << 10

// Source returns the source that renders a job. A job that passes a limit, or crashes its worker, fails with an error
// that trying again will not mend. If no worker can be had, the error wraps [source.ErrUnavailable].
func (p *Pool) Source(job Job) source.Source {
	return source.Func(func(ctx context.Context, target source.Target) (source.Input, error) {
		var from source.Source = source.Func((&task{pool: p, job: job}).render)
		if job.isHarmless() {
			from = job.source()
		}
		input, err := from.Render(ctx, target)
		if len(input.Sources) > 0 {
			first := &input.Sources[0]
			first.Location = cmp.Or(job.From.Location, first.Location)
			first.Version = cmp.Or(first.Version, job.From.Version)
			first.Digest = job.From.Digest
			first.Commit = job.From.Commit
		}
		return input, err
	})
}

func (j Job) source() source.Source {
	if j.Instance != nil {
		return j.Instance.source()
	}
	b := auto.Bundle{Name: j.Name, Files: j.Files, Data: j.Data, Path: j.Path}
	for _, values := range j.Values {
		b.Values = append(b.Values, auto.Values(values))
	}
	return b
}

// isHarmless is true of a few plain manifests, whose cost their size bounds. Parsed here, they wait for no worker,
// and keep their text, so that a fault is placed on the line of its field.
func (j Job) isHarmless() bool {
	size := len(j.Data)
	if len(j.Values) > 0 || size == 0 && len(j.Files) == 0 {
		return false
	}
	for name, data := range j.Files {
		size += len(name) + len(data)
		if slices.ContainsFunc(bundle.Markers, func(marker string) bool { return strings.Contains(name, marker) }) || mayExpand(data) {
			return false
		}
	}
	return size <= maxInProcess && !mayExpand(j.Data)
}

// mayExpand is true of an archive, and of YAML that could have both an anchor and an alias.
func mayExpand(data []byte) bool {
	return archive.Is(data) || bytes.IndexByte(data, '&') >= 0 && bytes.IndexByte(data, '*') >= 0
}
