// Package bundle marks files that come from someone who is not trusted with this machine.
//
// A source that is given a [Folder] as its file system may read the files around that folder, and nothing else:
// no disk, no network, and no configuration of the user who runs it.
package bundle

import (
	"io/fs"
	"path"
)

// KustomizationFiles are the names that a kustomization may have.
var KustomizationFiles = []string{"kustomization.yaml", "kustomization.yml", "Kustomization"}

// Markers are the files that can make a folder something other than plain manifests.
var Markers = append([]string{"Chart.yaml", "operator.yaml"}, KustomizationFiles...)

// Folder is one folder of a bundle. As a file system, it has that folder at its root.
type Folder struct {
	// All are the bundle's files, and Name stands for their root in messages.
	All  fs.FS
	Name string
	// Dir is the folder's path among them.
	Dir string
	// IsPackaged is true if the folder is all that an archive holds, as helm package makes one.
	IsPackaged bool
}

// Open implements [fs.FS].
func (f Folder) Open(name string) (fs.File, error) {
	if !fs.ValidPath(name) {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrInvalid}
	}
	return f.All.Open(path.Join(f.Dir, name))
}

// At returns the folder at a relative path, which need not exist. It reports false if the path leaves the bundle.
func (f Folder) At(relative string) (Folder, bool) {
	dir := path.Join(f.Dir, relative)
	return Folder{All: f.All, Name: f.Name, Dir: dir}, !path.IsAbs(relative) && fs.ValidPath(dir)
}

// String names the folder in messages.
func (f Folder) String() string {
	if f.Dir == "." {
		return f.Name
	}
	return f.Name + "/" + f.Dir
}
