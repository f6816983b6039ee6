package cli

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// libraryStrings returns the string literals of each file that a user of the library may link.
func libraryStrings(t *testing.T) map[string][]string {
	t.Helper()
	notLibrary := []string{"bench", "cmd", "e2e", "examples", "internal/cli", "internal/ui", "internal/sandbox", "internal/testcluster"}
	// An import writes a file for the command, and says how to run it.
	notLibrary = append(notLibrary, "project/helmfile")
	// The controller is a program with flags of its own, and its statuses suggest whole commands.
	notLibrary = append(notLibrary, "internal/controller")
	literals := map[string][]string{}
	err := fs.WalkDir(os.DirFS("../.."), ".", func(name string, _ fs.DirEntry, err error) error {
		switch {
		case slices.Contains(notLibrary, name):
			return fs.SkipDir
		case err != nil || path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go"):
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), "../../"+name, nil, 0)
		if err != nil {
			return err
		}
		for node := range ast.Preorder(file) {
			if literal, ok := node.(*ast.BasicLit); ok && literal.Kind == token.STRING {
				literals[name] = append(literals[name], unquote(literal.Value))
			}
		}
		return nil
	})
	if err != nil || len(literals["manifest/parse.go"]) == 0 {
		t.Fatalf("cannot read the library's source: %v", err)
	}
	return literals
}

func TestTheLibraryNamesOptionsAndNoFlags(t *testing.T) {
	flags := flagNames()
	// These also stand in the commands of kubectl and tar that messages suggest.
	for _, shared := range []string{"-n", "-o", "-h"} {
		delete(flags, shared)
	}
	flagWord := regexp.MustCompile(`(?:^|[ (])(--[a-z-]+|-[a-zA-Z]\b)`)
	// These are words of "settle history", "settle list" and "kubectl patch", which are suggested whole.
	allowed := map[string][]string{"internal/change/revision.go": {"-a", "-A"}, "internal/change/controller.go": {"-p"}}
	// A message names one of these only if it was set, and the command sets neither.
	notInCommand := []string{"kudo.Options.Values", "kudo.Options.Children"}
	option := regexp.MustCompile(optionPattern)
	for file, literals := range libraryStrings(t) {
		for _, literal := range literals {
			for _, name := range option.FindAllString(literal, -1) {
				if flagOf[name] == "" && !slices.Contains(notInCommand, name) {
					t.Errorf("%s: %q names %s, which has no row in flagOf", file, literal, name)
				}
			}
			for _, match := range flagWord.FindAllStringSubmatch(literal, -1) {
				if flags[match[1]] && !slices.Contains(allowed[file], literal) {
					t.Errorf("%s: %q names the flag %s; name the Go option", file, literal, match[1])
				}
			}
		}
	}
}
