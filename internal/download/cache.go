package download

import (
	"cmp"
	"encoding/hex"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/settle/settle/internal/textfile"
)

// EnvCache names the folder of the cache.
const EnvCache = "SETTLE_CHART_CACHE"

const (
	cachePrefix = "chart-sha256-"
	// maxUnused is how long an archive stays after its last use.
	maxUnused = 30 * 24 * time.Hour
)

// Cache is a folder of charts' archives, each named by its digest. The zero value keeps nothing.
// It only spares downloads, so its faults count as misses, and processes share it without a lock.
type Cache struct{ dir string }

// CacheIn returns the cache in a folder, or in the user's own for "".
func CacheIn(dir string) Cache {
	dir = cmp.Or(dir, os.Getenv(EnvCache))
	if dir != "" {
		return Cache{dir}
	}
	home, err := os.UserCacheDir()
	if err != nil {
		return Cache{}
	}
	return Cache{filepath.Join(home, "settle", "charts")}
}

// file returns "" for a digest that is not one, as a server's word must not choose a path.
func (c Cache) file(digest string) string {
	sum, isSHA256 := strings.CutPrefix(digest, "sha256:")
	if _, err := hex.DecodeString(sum); err != nil || !isSHA256 || sum == "" || c.dir == "" {
		return ""
	}
	return filepath.Join(c.dir, cachePrefix+sum)
}

// through returns the content with a digest from the cache, or else from fetch, which must check it.
func (c Cache) through(digest string, fetch func() ([]byte, error)) ([]byte, error) {
	file := c.file(digest)
	if file == "" {
		return fetch()
	}
	if data, err := textfile.ReadRegular(file, MaxSize); err == nil && ArchiveOf(data).Digest == digest {
		now := time.Now()
		_ = os.Chtimes(file, now, now)
		return data, nil
	}
	data, err := fetch()
	if err == nil && c.store(file, data) == nil {
		c.removeUnused()
	}
	return data, err
}

// store renames a finished file into place, so that another run never reads a part of it.
func (c Cache) store(file string, data []byte) error {
	if err := os.MkdirAll(c.dir, 0o700); err != nil {
		return err
	}
	partial, err := os.CreateTemp(c.dir, filepath.Base(file)+".*")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(partial.Name()) }()
	_, err = partial.Write(data)
	if err := errors.Join(err, partial.Close()); err != nil {
		return err
	}
	return os.Rename(partial.Name(), file)
}

// removeUnused also removes the partial files of runs that were killed.
func (c Cache) removeUnused() {
	entries, _ := os.ReadDir(c.dir)
	for _, entry := range entries {
		info, err := entry.Info()
		if err == nil && strings.HasPrefix(entry.Name(), cachePrefix) && time.Since(info.ModTime()) > maxUnused {
			_ = os.Remove(filepath.Join(c.dir, entry.Name()))
		}
	}
}
