package archive_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/settle/settle/internal/archive"
	"github.com/settle/settle/internal/archive/archivetest"
)

type files = archivetest.Files

func symlink(name, target string) tar.Header {
	return tar.Header{Typeflag: tar.TypeSymlink, Name: name, Linkname: target}
}

func TestOpen(t *testing.T) {
	for name, c := range map[string]struct {
		data []byte
		want files
	}{
		"one top folder":  {files{"top/a": "1", "top/b/c": "2"}.Pack(t), files{"a": "1", "b/c": "2"}},
		"two top folders": {files{"x/a": "1", "y/a": "2"}.Pack(t), files{"x/a": "1", "y/a": "2"}},
		"similar names":   {files{"x/a": "1", "xy": "2"}.Pack(t), files{"x/a": "1", "xy": "2"}},
		"tar -C dir .":    {files{"./a": "1", "./b/c": "2"}.Pack(t, tar.Header{Typeflag: tar.TypeDir, Name: "./"}), files{"a": "1", "b/c": "2"}},
		"from macOS":      {files{"._top": "x", "top/._a": "x", "top/a": "1"}.Pack(t), files{"a": "1"}},
		"from Windows":    {files{`top\b\c`: "1"}.Pack(t), files{"b/c": "1"}},
		"from git archive": {
			files{"top/a": "1"}.Pack(t, tar.Header{Typeflag: tar.TypeXGlobalHeader, PAXRecords: map[string]string{"comment": "abc"}}),
			files{"a": "1"},
		},
		"links": {
			files{"top/a": "1"}.Pack(t, symlink("top/b/soft", "../hard"), tar.Header{Typeflag: tar.TypeLink, Name: "top/hard", Linkname: "top/a"}),
			files{"a": "1", "hard": "1", "b/soft": "1"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			fsys, err := archive.Open(c.data)
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(c.want, contents(t, fsys)); diff != "" {
				t.Error(diff)
			}
			if err := fstest.TestFS(fsys, slices.Collect(maps.Keys(c.want))...); err != nil {
				t.Error(err)
			}
		})
	}
}

func contents(t *testing.T, fsys fs.FS) files {
	found := files{}
	err := fs.WalkDir(fsys, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(fsys, name)
		found[name] = string(data)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func TestOpenRefuses(t *testing.T) {
	sound := files{"a": "1"}
	whole := sound.Pack(t)
	badChecksum := slices.Clone(whole)
	badChecksum[len(whole)-8] ^= 1
	many := make([]tar.Header, archive.MaxEntries+1)
	for i := range many {
		many[i] = tar.Header{Typeflag: tar.TypeDir, Name: fmt.Sprint(i)}
	}
	copies := make([]tar.Header, archive.MaxSize>>20)
	for i := range copies {
		copies[i] = symlink(fmt.Sprint(i), "big")
	}
	var announced bytes.Buffer
	zipper := gzip.NewWriter(&announced)
	if err := tar.NewWriter(zipper).WriteHeader(&tar.Header{Name: "big", Size: archive.MaxSize + 1}); err != nil || zipper.Close() != nil {
		t.Fatal("cannot make the archive", err)
	}

	for name, c := range map[string]struct {
		data []byte
		want string
	}{
		"parent":         {files{"top/../../a": ""}.Pack(t), "leaves the archive"},
		"absolute":       {files{"/a": ""}.Pack(t), "leaves the archive"},
		"drive":          {files{`C:\a`: ""}.Pack(t), "leaves the archive"},
		"link upward":    {sound.Pack(t, symlink("b", "../a")), "leaves the archive"},
		"absolute link":  {sound.Pack(t, symlink("b", "/a")), "leaves the archive"},
		"hard link":      {sound.Pack(t, tar.Header{Typeflag: tar.TypeLink, Name: "b/c", Linkname: "../a"}), "leaves the archive"},
		"link loop":      {sound.Pack(t, symlink("b", "c"), symlink("c", "b")), "leads to no file"},
		"file as folder": {files{"a": "", "a/b": ""}.Pack(t), "both a folder"},
		"pipe":           {sound.Pack(t, tar.Header{Typeflag: tar.TypeFifo, Name: "b"}), "not a file"},
		"empty":          {files{}.Pack(t), "no files"},
		"text":           {[]byte("kind: ConfigMap"), "not a .tgz"},
		"cut short":      {whole[:len(whole)-4], "not a whole"},
		"bad checksum":   {badChecksum, "not a whole"},
		"too deep":       {files{strings.Repeat("d/", archive.MaxDepth+1) + "a": ""}.Pack(t), "limit of 64"},
		"too many":       {sound.Pack(t, many...), "limit of 20000"},
		"too large":      {announced.Bytes(), "limit of 100 MiB"},
		"many copies":    {files{"big": strings.Repeat("x", 1<<20)}.Pack(t, copies...), "limit of 100 MiB"},
	} {
		if _, err := archive.Open(c.data); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
	}
}
