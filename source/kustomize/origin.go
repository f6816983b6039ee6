package kustomize

import (
	"bytes"
	"cmp"
	"path/filepath"
	"strings"

	"sigs.k8s.io/kustomize/api/resource"

	"github.com/settle/settle/internal/kube"
	"github.com/settle/settle/manifest"
)

const originAnnotation = "config.kubernetes.io/origin"

// originOf falls back on the kustomization itself.
func (f *files) originOf(r *resource.Resource) manifest.Origin {
	origin, err := r.GetOrigin()
	if err != nil || origin == nil || origin.Path == "" && origin.ConfiguredIn == "" {
		return manifest.Origin{File: f.kustomization()}
	}
	path := cmp.Or(origin.Path, origin.ConfiguredIn)
	if origin.Repo != "" {
		return manifest.Origin{File: origin.Repo + "//" + filepath.ToSlash(path)}
	}
	if strings.Contains(path, ":/") { // A file from a URL, whose slashes kustomize has cleaned.
		return manifest.Origin{File: f.kustomization()}
	}
	file := filepath.Join(f.root, path)
	objects := f.resources[f.realPath(file)]
	return manifest.Origin{File: f.shown(file), Line: objects.lineOf(r.GetKind(), r.GetName())}
}

// fileObjects holds the line of each object of a file by kind and name, or 0 where two share both.
type fileObjects map[[2]string]int

func indexObjects(objects []manifest.Object) fileObjects {
	lines := make(fileObjects, len(objects))
	for _, object := range objects {
		key := [2]string{object.GetKind(), object.GetName()}
		if _, repeated := lines[key]; repeated {
			lines[key] = 0
		} else {
			lines[key] = object.Origin.Line
		}
	}
	return lines
}

// lineOf takes the longest name within the final one, which may have gained a prefix and a suffix.
func (lines fileObjects) lineOf(kind, name string) int {
	const longestName = 253
	for size := min(len(name), longestName); size > 0; size-- {
		for start := 0; start+size <= len(name); start++ {
			if line, found := lines[[2]string{kind, name[start : start+size]}]; found {
				return line
			}
		}
	}
	return 0
}

func removeOrigin(object manifest.Object) {
	metadata := kube.Of(object.Unstructured).Map("metadata")
	annotations := metadata.Map("annotations")
	delete(annotations, originAnnotation)
	if len(annotations) == 0 {
		delete(metadata, "annotations")
	}
}

func mentionsOrigin(object manifest.Object) bool {
	data, err := object.MarshalJSON()
	return err != nil || bytes.Contains(data, []byte(originAnnotation))
}
