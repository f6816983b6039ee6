package kustomize

import (
	"io/fs"
	"os"
	"path/filepath"

	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/settle/settle/internal/bundle"
	"github.com/settle/settle/internal/textfile"
	"github.com/settle/settle/manifest"
)

// location is the folder that a build starts from.
type location struct {
	// dir is the folder as the user wrote it, and root its real path.
	dir, root string
	// held is nil for a folder on disk.
	held *held
}

func onDisk(dir string) location { return location{dir: dir, root: textfile.RealPath(dir)} }

func inBundle(folder bundle.Folder) location {
	h := hold(folder)
	return location{dir: folder.String(), root: filepath.Join(h.mount, folder.Dir), held: h}
}

func (l location) fileSystem() filesys.FileSystem {
	if l.held != nil {
		return l.held
	}
	return filesys.MakeFsOnDisk()
}

func (l location) folder() fs.FS {
	if l.held != nil {
		folder, _ := l.held.at(l.root)
		return folder
	}
	return os.DirFS(filepath.Clean(l.dir))
}

func (l location) stat(path string) (fs.FileInfo, error) {
	if l.held != nil {
		return l.held.stat(path)
	}
	return os.Stat(path)
}

// realPath follows links, of which a bundle has none.
func (l location) realPath(path string) string {
	if l.held != nil {
		return filepath.Clean(path)
	}
	return textfile.RealPath(path)
}

// isWithin follows links.
func (l location) isWithin(dir, path string) bool {
	relative, err := filepath.Rel(dir, l.realPath(path))
	return err == nil && filepath.IsLocal(relative)
}

func (l location) read(path string) ([]byte, error) {
	if l.held != nil {
		return l.held.ReadFile(path)
	}
	return textfile.Read(path, manifest.MaxFileSize)
}

// shown returns a real path as seen from where the user stands.
func (l location) shown(path string) string {
	if l.held != nil {
		if place, isInside := l.held.at(path); isInside {
			return place.String()
		}
		return path
	}
	if relative, err := filepath.Rel(l.root, path); err == nil {
		return filepath.Join(l.dir, relative)
	}
	return path
}

// kustomization names the folder's kustomization in messages.
func (l location) kustomization() string {
	return l.shown(filepath.Join(l.root, kustomizationName(l.folder())))
}
