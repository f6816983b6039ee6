package manifest

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/settle/settle/internal/textfile"
)

// Read parses files, whatever their names, and folders. In a folder it reads the files that end in .yaml, .yml
// or .json in any case, recursively and in order of name. It skips hidden files and folders, and follows
// links, but reads nothing in a folder twice. With an error, Read still returns the objects that were sound.
func Read(paths ...string) ([]Object, error) {
	var files []file
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			w := walker{seen: map[string]bool{}}
			w.folder(path)
			files = append(files, w.files...)
		} else {
			files = append(files, file{path: path})
		}
	}
	inParallel(len(files), func(i int) { files[i].read() })

	var objects []Object
	var faults []error
	for _, f := range files {
		objects = append(objects, f.objects...)
		faults = append(faults, f.faults...)
	}
	return objects, errors.Join(faults...)
}

type file struct {
	path    string
	objects []Object
	faults  []error
}

func (f *file) read() {
	if len(f.faults) > 0 {
		return
	}
	switch data, err := textfile.Read(f.path, MaxFileSize); {
	case errors.Is(err, textfile.TooLargeError(MaxFileSize)):
		f.faults = []error{tooLarge(f.path)}
	case err != nil:
		f.faults = []error{unreadable(f.path, err)}
	default:
		f.objects, f.faults = parse(f.path, data)
	}
}

func unreadable(path string, err error) error {
	return &Error{Origin: Origin{File: path}, Message: "cannot be read: " + textfile.WithoutPath(err).Error()}
}

// walker lists the manifests below a folder.
type walker struct {
	// seen holds absolute paths with no links in them.
	seen  map[string]bool
	files []file
}

func (w *walker) fail(path string, err error) {
	w.files = append(w.files, file{path: path, faults: []error{unreadable(path, err)}})
}

func (w *walker) firstVisit(realPath string) bool {
	seen := w.seen[realPath]
	w.seen[realPath] = true
	return !seen
}

func (w *walker) folder(path string) {
	realPath, err := resolveLinks(path)
	if err != nil {
		w.fail(path, err)
		return
	}
	if !w.firstVisit(realPath) {
		return
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		w.fail(path, err)
	}
	for _, entry := range entries {
		if name := entry.Name(); !strings.HasPrefix(name, ".") {
			w.entry(filepath.Join(path, name), filepath.Join(realPath, name), entry.Type())
		}
	}
}

func (w *walker) entry(path, realPath string, mode fs.FileMode) {
	isManifest := textfile.HasManifestName(path)
	if mode&fs.ModeSymlink != 0 {
		info, err := os.Stat(path)
		if err == nil {
			mode = info.Mode()
			realPath, err = resolveLinks(path)
		}
		if err != nil {
			// Skipping a manifest in silence would have its objects pruned.
			if isManifest {
				w.fail(path, err)
			}
			return
		}
	}
	if mode.IsDir() {
		w.folder(path)
	} else if mode.IsRegular() && isManifest && w.firstVisit(realPath) {
		w.files = append(w.files, file{path: path})
	}
}

func resolveLinks(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}
