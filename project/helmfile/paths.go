package helmfile

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/settle/settle/internal/textfile"
)

// placeStates gives each state its folder. The project will be in dir.
func placeStates(states []*state, dir string) {
	for _, s := range states {
		s.dir = textfile.RealPath(filepath.Dir(textfile.PathFrom(dir, s.FilePath)))
	}
	if slices.ContainsFunc(states, func(s *state) bool { return exists(s.dir) }) {
		return
	}
	// The output is from another machine, where the project would stand beside the helmfiles.
	top := states[0].dir
	for _, s := range states {
		for !contains(top, s.dir) && top != filepath.Dir(top) {
			top = filepath.Dir(top)
		}
	}
	if filepath.Base(top) == "helmfile.d" {
		top = filepath.Dir(top)
	}
	for _, s := range states {
		relative, _ := filepath.Rel(top, s.dir) // It fails only across volumes, and then dir is the best guess.
		s.dir = filepath.Join(dir, relative)
	}
}

func contains(dir, path string) bool {
	relative, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(relative)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// path turns a helmfile's path into the project's.
func (im *importer) path(s *state, path string) string {
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return im.relative(filepath.Join(s.dir, path))
}

func (im *importer) relative(path string) string {
	if relative, err := filepath.Rel(im.dir, path); err == nil {
		return filepath.ToSlash(relative)
	}
	return path
}
