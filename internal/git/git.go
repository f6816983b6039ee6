// Package git finds the commit that is checked out around a path. It reads the repository's files, since
// the git program may be missing, and refuses a checkout that another user owns, as in many CI containers.
package git

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/settle/settle/internal/textfile"
)

// maxFileSize is ample for the packed references of a large repository.
const maxFileSize = 32 << 20

var objectName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^([0-9a-f]{40}|[0-9a-f]{64})$`) })

// Commit returns "" if the path is in no repository, or if that has no commit or keeps its references in a reftable.
func Commit(path string) string {
	dir := repositoryAround(path)
	if dir == "" {
		return ""
	}
	head := read(filepath.Join(dir, "HEAD"))
	if branch, isSymbolic := strings.CutPrefix(head, "ref: "); isSymbolic {
		// A linked worktree has its own HEAD, and shares the branches.
		head = resolve(textfile.PathFrom(dir, read(filepath.Join(dir, "commondir"))), branch)
	}
	if !objectName().MatchString(head) {
		return ""
	}
	return head
}

// repositoryAround returns the folder that holds HEAD.
func repositoryAround(path string) string {
	path, err := filepath.Abs(path)
	if err == nil {
		path, err = filepath.EvalSymlinks(path)
	}
	if err != nil {
		return ""
	}
	for {
		marker := filepath.Join(path, ".git")
		if info, err := os.Stat(marker); err == nil && info.IsDir() {
			return marker
		}
		// In a linked worktree or a submodule, it is a file.
		if dir, isLink := strings.CutPrefix(read(marker), "gitdir: "); isLink {
			return textfile.PathFrom(path, dir)
		}
		if filepath.Dir(path) == path {
			return ""
		}
		path = filepath.Dir(path)
	}
}

func resolve(dir, branch string) string {
	if loose := read(filepath.Join(dir, branch)); loose != "" {
		return loose
	}
	for line := range strings.Lines(read(filepath.Join(dir, "packed-refs"))) {
		if commit, name, _ := strings.Cut(strings.TrimSpace(line), " "); name == branch {
			return commit
		}
	}
	return ""
}

// read returns "" for what is not a readable regular file.
func read(file string) string {
	data, err := textfile.ReadRegular(file, maxFileSize)
	if err != nil {
		return ""
	}
	return strings.TrimSpace(string(data))
}
