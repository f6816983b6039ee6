// Package docs_test follows the README and the manual as a reader would.
//
// Each page that has commands gets a sandbox, a folder that stands for a clone, and one shell. Every command
// in its sh blocks is run in order, and must exit with 0. A comment on the command's line can ask for more:
//
//	settle diff -a shop   # exits 1, and shows "kubectl-edit"
//
// A block that follows the words "Save this as `FILE`" is written to that file. Other blocks are only shown.
// So a new page needs no change here, unless it runs a program that has to be built: see [builtPrograms].
package docs_test

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const root = "../.."

var (
	fencedBlock = regexp.MustCompile("(?ms)(?:Save this as `([^`]+)`[^\n]*\n\n)?^```(\\w*)\n(.*?)^```$")
	exitNote    = regexp.MustCompile(`\s#.*\bexits (\d+)`)
	showsNote   = regexp.MustCompile(`\s#.*\bshows "([^"]+)"`)
)

// page is a Markdown file. Its name starts at the root of the repository.
type page struct{ name, text string }

// step is a command to run, or else a file to save.
type step struct {
	Command  string
	ExitCode int
	Shows    string

	File, Content string
}

func readPages(t *testing.T) []page {
	t.Helper()
	var pages []page
	for _, pattern := range []string{"*.md", "docs/*.md", "docs/guides/*.md"} {
		names, err := fs.Glob(os.DirFS(root), pattern)
		if err != nil || len(names) == 0 {
			t.Fatalf("found no page that matches %s: %v", pattern, err)
		}
		for _, name := range names {
			text, err := os.ReadFile(path.Join(root, name))
			if err != nil {
				t.Fatal(err)
			}
			pages = append(pages, page{name, strings.ReplaceAll(string(text), "\r\n", "\n")})
		}
	}
	return pages
}

func (p page) steps() []step {
	var steps []step
	for _, block := range fencedBlock.FindAllStringSubmatch(p.text, -1) {
		file, language, content := block[1], block[2], block[3]
		if file != "" {
			steps = append(steps, step{File: file, Content: content})
		} else if language == "sh" {
			steps = append(steps, commandsIn(content)...)
		}
	}
	if path.Dir(p.name) != "." {
		return steps
	}
	// The pages at the top also say how to install settle and run its tests, which a test must not do.
	return slices.DeleteFunc(steps, func(s step) bool { return !strings.HasPrefix(s.Command, "settle ") })
}

func commandsIn(block string) []step {
	var steps []step
	for line := range strings.Lines(strings.ReplaceAll(block, "\\\n", "")) {
		command := strings.Replace(strings.TrimSpace(line), "go run ./cmd/settle ", "settle ", 1)
		if command == "" || strings.HasPrefix(command, "#") {
			continue
		}
		next := step{Command: command}
		if note := exitNote.FindStringSubmatch(command); note != nil {
			next.ExitCode, _ = strconv.Atoi(note[1]) // The pattern matches only digits.
		}
		if note := showsNote.FindStringSubmatch(command); note != nil {
			next.Shows = note[1]
		}
		steps = append(steps, next)
	}
	return steps
}

func TestAPageIsReadAsSteps(t *testing.T) {
	text := strings.ReplaceAll(`Save this as 'a/b.yaml':

'''yaml
a: 1
'''

'''text
settle is only shown
'''

'''sh
# A comment is no command.
go test ./...
go run ./cmd/settle diff \
-a shop # exits 1, and shows "web"
'''
`, "'", "`")
	want := []step{
		{File: "a/b.yaml", Content: "a: 1\n"},
		{Command: "go test ./..."},
		{Command: `settle diff -a shop # exits 1, and shows "web"`, ExitCode: 1, Shows: "web"},
	}
	if diff := cmp.Diff(want, page{"docs/guides/one.md", text}.steps()); diff != "" {
		t.Errorf("in a guide (-want +got):\n%s", diff)
	}
	if diff := cmp.Diff(want[2:], page{"README.md", text}.steps()); diff != "" {
		t.Errorf("in the README (-want +got):\n%s", diff)
	}
}
