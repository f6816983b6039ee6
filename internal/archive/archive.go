// Package archive unpacks a gzipped tar file in memory.
package archive

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
)

const (
	// MaxSize bounds the unpacked bytes. A link counts as a copy of its target.
	MaxSize = 100 << 20
	// MaxEntries bounds the files, folders and links.
	MaxEntries = 20_000
	// MaxDepth bounds the folders in one path.
	MaxDepth = 64

	maxLinkChain = 16
)

var (
	errTooLarge = fmt.Errorf("the archive unpacks to more than the limit of %d MiB", MaxSize>>20)
	errTooMany  = fmt.Errorf("the archive has more than the limit of %d entries", MaxEntries)
)

// Is reports whether data starts as a gzip file does.
func Is(data []byte) bool { return bytes.HasPrefix(data, []byte{0x1f, 0x8b}) }

// Open returns the files of a .tgz. If one folder holds them all, that folder is the root.
// A link becomes a copy of its target. Paths and links that leave the archive are refused.
func Open(data []byte) (fs.FS, error) {
	entries, err := unpack(data)
	if err != nil {
		return nil, err
	}
	return entries.fileSystem(topFolder(slices.Sorted(maps.Keys(entries))))
}

// OpenWhole is [Open] with the archive's own root, even if one folder holds all the files.
func OpenWhole(data []byte) (fs.FS, error) {
	entries, err := unpack(data)
	if err != nil {
		return nil, err
	}
	return entries.fileSystem("")
}

// Of returns a file system of files by their paths, within the limits of an archive.
func Of(files map[string][]byte) (fs.FS, error) {
	if len(files) > MaxEntries {
		return nil, errTooMany
	}
	entries := entryMap{}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if err := entries.add(&tar.Header{Name: name, Typeflag: tar.TypeReg}, files[name]); err != nil {
			return nil, err
		}
	}
	return entries.fileSystem("")
}

// fileSystem takes the top folder, which may be "", off each name.
func (m entryMap) fileSystem(top string) (fs.FS, error) {
	// An uncompressed zip is the standard library's indexed file system in memory.
	var packed bytes.Buffer
	writer := zip.NewWriter(&packed)
	size := 0
	for _, name := range slices.Sorted(maps.Keys(m)) {
		content, err := m.content(name)
		if err != nil {
			return nil, err
		}
		size += len(content)
		if size > MaxSize {
			return nil, errTooLarge
		}
		file, err := writer.CreateHeader(&zip.FileHeader{Name: strings.TrimPrefix(name, top), Method: zip.Store})
		if err != nil {
			return nil, err
		}
		if _, err := file.Write(content); err != nil {
			return nil, err
		}
	}
	if err := writer.Close(); err != nil {
		return nil, err
	}
	return zip.NewReader(bytes.NewReader(packed.Bytes()), int64(packed.Len()))
}

// entry is a file, or a link to another path of the archive.
type entry struct {
	data []byte
	link string
}

type entryMap map[string]entry

func unpack(data []byte) (entryMap, error) {
	unzipped, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, fmt.Errorf("not a .tgz archive: %w", err)
	}
	// Headers and padding take room too, and tar skips over them unasked.
	stream := &io.LimitedReader{R: unzipped, N: MaxSize + MaxEntries*2048}
	damaged := func(err error) error {
		if stream.N == 0 {
			return errTooLarge
		}
		return fmt.Errorf("not a whole .tgz archive: %w", err)
	}
	reader := tar.NewReader(stream)
	entries := entryMap{}
	room := int64(MaxSize)
	for count := 1; ; count++ {
		header, err := reader.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil && !errors.Is(err, tar.ErrInsecurePath) {
			return nil, damaged(err)
		}
		if count > MaxEntries {
			return nil, errTooMany
		}
		if header.Size > room {
			return nil, errTooLarge
		}
		content, err := io.ReadAll(reader)
		if err != nil {
			return nil, damaged(err)
		}
		room -= int64(len(content))
		if err := entries.add(header, content); err != nil {
			return nil, err
		}
	}
	// gzip checks its checksum only at the end of the stream.
	if _, err := io.Copy(io.Discard, stream); err != nil || stream.N == 0 {
		return nil, damaged(err)
	}
	if len(entries) == 0 {
		return nil, errors.New("the archive holds no files")
	}
	return entries, nil
}

func (m entryMap) add(header *tar.Header, content []byte) error {
	if header.Typeflag == tar.TypeXGlobalHeader {
		return nil
	}
	name, ok := within(".", header.Name)
	switch {
	case !ok:
		return fmt.Errorf("the path %q leaves the archive", header.Name)
	case strings.Count(name, "/") > MaxDepth:
		return fmt.Errorf("the archive nests folders deeper than the limit of %d", MaxDepth)
	case header.Typeflag == tar.TypeDir:
		return nil
	case strings.HasPrefix(path.Base(name), "._"):
		// macOS's tar stores extended attributes in such files.
		return nil
	case name == ".":
		return errors.New("the archive holds a file with no name")
	}
	switch header.Typeflag {
	case tar.TypeReg, tar.TypeGNUSparse:
		m[name] = entry{data: content}
	case tar.TypeSymlink, tar.TypeLink:
		from := "."
		if header.Typeflag == tar.TypeSymlink {
			from = path.Dir(name)
		}
		target, ok := within(from, header.Linkname)
		if !ok {
			return fmt.Errorf("the link %q leaves the archive", name)
		}
		m[name] = entry{link: target}
	default:
		return fmt.Errorf("%q is not a file, folder or link", name)
	}
	return nil
}

// within resolves name from a folder of the archive, and reports whether it stays inside.
func within(folder, name string) (string, bool) {
	name = strings.ReplaceAll(name, `\`, "/")
	if path.IsAbs(name) || len(name) > 1 && name[1] == ':' {
		return "", false
	}
	name = path.Join(folder, name)
	return name, fs.ValidPath(name)
}

func (m entryMap) content(name string) ([]byte, error) {
	for folder := path.Dir(name); folder != "."; folder = path.Dir(folder) {
		if _, ok := m[folder]; ok {
			return nil, fmt.Errorf("%q is both a folder and a file or link", folder)
		}
	}
	current := name
	for range maxLinkChain {
		found, ok := m[current]
		if !ok {
			break
		}
		if found.link == "" {
			return found.data, nil
		}
		current = found.link
	}
	return nil, fmt.Errorf("the link %q leads to no file of the archive; pack it with tar -h", name)
}

// topFolder returns the folder, with its slash, that holds all the sorted names, if there is one.
func topFolder(names []string) string {
	folder, _, nested := strings.Cut(names[0], "/")
	if nested && strings.HasPrefix(names[len(names)-1], folder+"/") {
		return folder + "/"
	}
	return ""
}
