package manifest_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/settle/settle/manifest"
)

func writeFiles(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, content := range files {
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, []byte(content), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
}

func TestReadFolder(t *testing.T) {
	writeFiles(t, map[string]string{
		"app/a.YAML": object("a"), "app/b/deep.yml": object("b"), "app/c.json": jsonObject("c"), "shared/d.yaml": object("d"),
		"app/.hidden.yaml": "{", "app/.git/x.yaml": "{", "app/README.md": "{", "app/a.yaml~": "{", "any.txt": object("e"),
	})
	for link, target := range map[string]string{"app/b/loop": "..", "app/d": "../shared", "app/z.yaml": "a.YAML", "app/dangling": "absent"} {
		if err := os.Symlink(target, link); err != nil {
			t.Skip("no symbolic links here:", err)
		}
	}
	objects, err := manifest.Read("app", "any.txt")
	if got := summary(objects); err != nil || got != "a:1 b:1 c:1 d:1 e:1" {
		t.Fatalf("got %q, %v", got, err)
	}
	if got := filepath.ToSlash(objects[3].Origin.File); got != "app/d/d.yaml" {
		t.Errorf("got the origin %s", got)
	}

	if err := os.Symlink("absent", "app/lost.yaml"); err != nil {
		t.Fatal(err)
	}
	if _, err := manifest.Read("app"); err == nil || !strings.Contains(err.Error(), "lost.yaml: cannot be read") {
		t.Errorf("a broken link to a manifest gave %v", err)
	}
}

func TestReadReportsEveryFile(t *testing.T) {
	writeFiles(t, map[string]string{"good.yaml": object("a"), "bad.yaml": "{", "huge.yaml": ""})
	if err := os.Truncate("huge.yaml", manifest.MaxFileSize+1); err != nil {
		t.Fatal(err)
	}
	objects, err := manifest.Read("absent.yaml", "bad.yaml", "huge.yaml", "good.yaml")
	if summary(objects) != "a:1" || err == nil {
		t.Fatalf("got %q, %v", summary(objects), err)
	}
	for _, want := range []string{"absent.yaml: cannot be read", "bad.yaml:1: invalid YAML", "huge.yaml: larger than the limit"} {
		if !strings.Contains(err.Error(), want) {
			t.Errorf("%q is not in %v", want, err)
		}
	}
}
