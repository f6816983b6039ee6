package auto

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/settle/settle/internal/bundle"
	"github.com/settle/settle/internal/download"
	"github.com/settle/settle/internal/textfile"
	"github.com/settle/settle/source"
)

// readFolder reads plain manifests. A chart, kustomization or package beneath them is an error unless it is a source
// too: rendering them all would deploy every overlay at once, and skipping one would have its objects pruned.
func (l *loader) readFolder(ctx context.Context, target source.Target, root string) (source.Input, error) {
	var errs []error
	files := textfile.ManifestsInFolder(root, func(dir string, entries []fs.DirEntry) bool {
		if !slices.ContainsFunc(entries, isMarker) {
			return false
		}
		f := formatOf(os.DirFS(dir))
		if f != plainManifests && !l.isSource(dir) {
			errs = append(errs, fmt.Errorf("%s holds %s, which is not read as plain manifests; "+
				"to deploy it, add the source %q, or else name only the files and folders wanted", root, f, dir))
		}
		return f != plainManifests
	})
	objects, err := readManifests(ctx, target, files)
	return source.Input{Objects: objects}, errors.Join(append(errs, err)...)
}

func isMarker(entry fs.DirEntry) bool { return slices.Contains(bundle.Markers, entry.Name()) }

func (l *loader) isSource(dir string) bool {
	wanted, err := os.Stat(dir)
	l.mu.Lock()
	defer l.mu.Unlock()
	return err == nil && slices.ContainsFunc(l.parts, func(p part) bool {
		if p.format == plainManifests || p.versioned || download.IsURL(p.name) {
			return false
		}
		info, err := os.Stat(p.name)
		return err == nil && os.SameFile(info, wanted)
	})
}
