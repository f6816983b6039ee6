package load

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/settle/settle/internal/download"
	"github.com/settle/settle/internal/text"
	"github.com/settle/settle/internal/textfile"
	"github.com/settle/settle/manifest"
	"github.com/settle/settle/source"
)

func isMarker(entry fs.DirEntry) bool { return slices.Contains(markers, entry.Name()) }

// readFolder reads plain manifests. A chart, kustomization or package beneath them is an error unless it has its own -f:
// rendering them all would deploy every overlay at once, and skipping one would have its objects pruned.
func (l *loader) readFolder(dir string) (source.Input, error) {
	w := folderWalk{seen: map[string]bool{}}
	paths, _ := w.visit(dir)
	var errs []error
	for _, nested := range w.nested {
		if !l.isArgument(nested.name) {
			errs = append(errs, fmt.Errorf("%s holds %s, which is not read as plain manifests; to deploy it, add %s, or else name only the files and folders wanted",
				dir, nested.format, text.Command("-f", nested.name)))
		}
	}
	if len(paths) == 0 {
		return source.Input{}, errors.Join(errs...)
	}
	objects, err := manifest.Read(paths...)
	return source.Input{Objects: objects}, errors.Join(append(errs, err)...)
}

func (l *loader) isArgument(dir string) bool {
	wanted, err := os.Stat(dir)
	return err == nil && slices.ContainsFunc(l.parts, func(p part) bool {
		if p.format == plainManifests || p.versioned || download.IsURL(p.name) {
			return false
		}
		info, err := os.Stat(p.name)
		return err == nil && os.SameFile(info, wanted)
	})
}

// folderWalk goes where [manifest.Read] would, and leaves faults of the file system for that to report.
type folderWalk struct {
	seen   map[string]bool
	nested []part
}

// visit returns paths that cover the folder's plain manifests. It is whole if nothing beneath it has another format.
func (w *folderWalk) visit(dir string) (paths []string, whole bool) {
	realPath, err := filepath.Abs(dir)
	if err == nil {
		realPath, err = filepath.EvalSymlinks(realPath)
	}
	if err != nil {
		return []string{dir}, true
	}
	if w.seen[realPath] {
		// Reading through this link could lead back to what the walk leaves out.
		return nil, false
	}
	w.seen[realPath] = true
	entries, err := os.ReadDir(dir)
	if err != nil {
		return []string{dir}, true
	}
	if slices.ContainsFunc(entries, isMarker) {
		if f := formatOf(os.DirFS(dir)); f != plainManifests {
			w.nested = append(w.nested, part{name: dir, format: f})
			return nil, false
		}
	}
	whole = true
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		switch {
		case strings.HasPrefix(entry.Name(), "."):
		case isFolder(path, entry):
			beneath, wholeBeneath := w.visit(path)
			paths, whole = append(paths, beneath...), whole && wholeBeneath
		case textfile.HasManifestName(path) && entry.Type()&^fs.ModeSymlink == 0:
			paths = append(paths, path)
		}
	}
	if whole {
		return []string{dir}, true
	}
	return paths, false
}

func isFolder(path string, entry fs.DirEntry) bool {
	if entry.Type()&fs.ModeSymlink == 0 {
		return entry.IsDir()
	}
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
