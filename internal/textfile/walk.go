package textfile

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// HasManifestName reports whether a file that is found in a folder is read as manifests.
func HasManifestName(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(name)))
}

// Skip reports whether a walk leaves out a folder, with all that is beneath it. A nil Skip leaves out none.
type Skip func(dir string, entries []fs.DirEntry) bool

// ManifestsInFolder lists the manifests beneath a folder, in order of name. It leaves out hidden files and folders,
// and follows links, but lists nothing twice.
//
// A folder or manifest that cannot be looked at is listed too, so that reading it reports the fault.
// Leaving it out would have its objects pruned.
func ManifestsInFolder(dir string, skip Skip) []string {
	w := walker{readDir: os.ReadDir, join: filepath.Join, skip: skip, seen: map[string]bool{}}
	w.folder(dir, RealPath(dir))
	return w.found
}

// ManifestsInArchive is [ManifestsInFolder] for a file system that has no links.
func ManifestsInArchive(fsys fs.FS, skip Skip) []string {
	readDir := func(dir string) ([]fs.DirEntry, error) { return fs.ReadDir(fsys, dir) }
	w := walker{readDir: readDir, join: path.Join, skip: skip, seen: map[string]bool{}}
	w.folder(".", ".")
	return w.found
}

type walker struct {
	readDir func(dir string) ([]fs.DirEntry, error)
	join    func(...string) string
	skip    Skip
	// seen holds real paths, which have no links in them.
	seen  map[string]bool
	found []string
}

func (w *walker) folder(dir, realDir string) {
	if !w.isFirstVisit(realDir) {
		return
	}
	entries, err := w.readDir(dir)
	if err != nil {
		w.found = append(w.found, dir)
		return
	}
	if w.skip != nil && w.skip(dir, entries) {
		return
	}
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), ".") {
			w.entry(w.join(dir, entry.Name()), w.join(realDir, entry.Name()), entry.Type())
		}
	}
}

func (w *walker) entry(name, realName string, mode fs.FileMode) {
	if mode&fs.ModeSymlink != 0 {
		mode = 0 // A broken link counts as a regular file.
		if info, err := os.Stat(name); err == nil {
			mode = info.Mode()
			realName = RealPath(name)
		}
	}
	if mode.IsDir() {
		w.folder(name, realName)
	} else if mode.IsRegular() && HasManifestName(name) && w.isFirstVisit(realName) {
		w.found = append(w.found, name)
	}
}

func (w *walker) isFirstVisit(realName string) bool {
	seen := w.seen[realName]
	w.seen[realName] = true
	return !seen
}
