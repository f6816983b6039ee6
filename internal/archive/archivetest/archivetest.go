// Package archivetest makes archives and folders for tests.
package archivetest

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"testing"
)

// Files maps slash-separated paths to contents.
type Files map[string]string

// With returns a copy of the files to which others are added beneath a folder.
func (f Files) With(folder string, others Files) Files {
	all := Files{}
	maps.Copy(all, f)
	for name, content := range others {
		all[path.Join(folder, name)] = content
	}
	return all
}

// Write puts the files in a temporary folder, and returns its path.
func (f Files) Write(t testing.TB) string {
	t.Helper()
	dir := t.TempDir()
	for name, content := range f {
		file := filepath.Join(dir, name)
		check(t, os.MkdirAll(filepath.Dir(file), 0o755))
		check(t, os.WriteFile(file, []byte(content), 0o600))
	}
	return dir
}

// Pack returns a .tgz of the files, followed by entries that have no content, such as links.
func (f Files) Pack(t testing.TB, extra ...tar.Header) []byte {
	t.Helper()
	var packed bytes.Buffer
	zipper := gzip.NewWriter(&packed)
	writer := tar.NewWriter(zipper)
	for _, name := range slices.Sorted(maps.Keys(f)) {
		check(t, writer.WriteHeader(&tar.Header{Name: name, Mode: 0o644, Size: int64(len(f[name]))}))
		_, err := writer.Write([]byte(f[name]))
		check(t, err)
	}
	for _, header := range extra {
		check(t, writer.WriteHeader(&header))
	}
	check(t, writer.Close())
	check(t, zipper.Close())
	return packed.Bytes()
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
