package kustomize

import (
	"errors"
	"io/fs"
	"path/filepath"

	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/settle/settle/internal/bundle"
)

// held shows a bundle to kustomize as a disk that has nothing else on it.
type held struct {
	// FileSystem is empty. It answers the calls that a build does not make.
	filesys.FileSystem
	// top is the bundle's root, and mount the absolute path at which kustomize finds it.
	top   bundle.Folder
	mount string
}

func hold(folder bundle.Folder) *held {
	// Windows needs a drive, and its only fault is a working directory that has gone.
	mount, _ := filepath.Abs("/settle-bundle")
	return &held{FileSystem: filesys.MakeFsInMemory(), top: bundle.Folder{All: folder.All, Name: folder.Name, Dir: "."}, mount: mount}
}

// at returns the place in the bundle of one of kustomize's paths, if it has one.
func (h *held) at(path string) (bundle.Folder, bool) {
	relative, err := filepath.Rel(h.mount, path)
	place, isInside := h.top.At(filepath.ToSlash(relative))
	return place, isInside && err == nil
}

func (h *held) stat(path string) (fs.FileInfo, error) {
	place, isInside := h.at(path)
	if !isInside {
		return nil, fs.ErrNotExist
	}
	return fs.Stat(h.top, place.Dir)
}

// ReadFile implements [filesys.FileSystem].
func (h *held) ReadFile(path string) ([]byte, error) {
	place, isInside := h.at(path)
	if !isInside {
		return nil, fs.ErrNotExist
	}
	return fs.ReadFile(h.top, place.Dir)
}

// CleanedAbs implements [filesys.FileSystem].
func (h *held) CleanedAbs(path string) (filesys.ConfirmedDir, string, error) {
	path = filepath.Clean(path)
	info, err := h.stat(path)
	switch {
	case err != nil:
		return "", "", errors.New(path + ": no such file or folder")
	case info.IsDir():
		return filesys.ConfirmedDir(path), "", nil
	}
	return filesys.ConfirmedDir(filepath.Dir(path)), filepath.Base(path), nil
}
