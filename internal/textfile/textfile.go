// Package textfile reads files as people save them: in any Unicode encoding, and within a limit of size.
package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
)

// Clean is [ToUTF8] with Unix line ends, so that how a file was saved changes no object and no digest.
func Clean(data []byte) ([]byte, error) {
	data, err := ToUTF8(data)
	return UnixLines(data), err
}

// UnixLines returns text with every CRLF as LF.
func UnixLines(text []byte) []byte { return bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")) }

// TooLargeError holds the limit, in bytes, that the input passed.
type TooLargeError int

func (e TooLargeError) Error() string { return fmt.Sprintf("larger than the limit of %d MiB", e>>20) }

// Read is [ReadAll] for a path, which may name a pipe.
func Read(path string, limit int) ([]byte, error) {
	return ReadOpened(func() (fs.File, error) { return os.Open(path) }, limit)
}

// ReadRegular is [Read] for a file that the user did not ask to have read. It opens no pipe, which could block for ever, or lose its content.
func ReadRegular(path string, limit int) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, errors.New("not a regular file")
	}
	return Read(path, limit)
}

// ReadOpened is [ReadAll] for the file that open returns.
func ReadOpened(open func() (fs.File, error), limit int) ([]byte, error) {
	file, err := open()
	if err != nil {
		return nil, WithoutPath(err)
	}
	defer func() { _ = file.Close() }()
	var size int64
	if info, err := file.Stat(); err == nil {
		size = info.Size()
	}
	return read(file, size, limit)
}

// ReadAll stops past limit bytes. Its errors name no path, as callers have a better name for the input.
func ReadAll(r io.Reader, limit int) ([]byte, error) { return read(r, 0, limit) }

func read(r io.Reader, expected int64, limit int) ([]byte, error) {
	if expected > int64(limit) {
		return nil, TooLargeError(limit)
	}
	data := bytes.NewBuffer(make([]byte, 0, max(expected, 0)+bytes.MinRead))
	if _, err := data.ReadFrom(io.LimitReader(r, int64(limit)+1)); err != nil {
		return nil, WithoutPath(err)
	}
	if data.Len() > limit {
		return nil, TooLargeError(limit)
	}
	return data.Bytes(), nil
}

// WithoutPath returns what a file system's error says is wrong, without the operation and the path.
func WithoutPath(err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return pathError.Err
	}
	return err
}
