package textfile_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/settle/settle/internal/textfile"
)

func TestLimit(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	if _, err := textfile.Read(path, 4); !errors.Is(err, fs.ErrNotExist) || strings.Contains(err.Error(), path) {
		t.Errorf("an absent file: got %v", err)
	}
	if err := os.WriteFile(path, []byte("four"), 0o600); err != nil {
		t.Fatal(err)
	}
	for name, read := range map[string]func(int) ([]byte, error){
		"file":   func(limit int) ([]byte, error) { return textfile.Read(path, limit) },
		"stream": func(limit int) ([]byte, error) { return textfile.ReadAll(strings.NewReader("four"), limit) },
	} {
		if data, err := read(4); string(data) != "four" || err != nil {
			t.Errorf("%s at the limit: got %q, %v", name, data, err)
		}
		if data, err := read(3); data != nil || !errors.Is(err, textfile.TooLargeError(3)) {
			t.Errorf("%s past the limit: got %q, %v", name, data, err)
		}
	}
}
