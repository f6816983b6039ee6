package cli

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func TestFilterDropsOnlyKustomizesNotices(t *testing.T) {
	var passed bytes.Buffer
	_, err := withoutNotices{&passed}.Write([]byte("one\n# Warning: 'vars' is deprecated. Please use 'replacements' instead.\nCode: "))
	if want := "one\nCode: "; err != nil || passed.String() != want {
		t.Errorf("got %q and %v, want %q", &passed, err, want)
	}
}

func TestCredentialPluginGetsStandardErrorItself(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs a shell")
	}
	server := httptest.NewTLSServer(http.NotFoundHandler())
	defer server.Close()
	dir := t.TempDir()
	kubeconfig := filepath.Join(dir, "kubeconfig")
	err := os.WriteFile(kubeconfig, []byte(`
current-context: test
contexts: [{name: test, context: {cluster: test, user: test}}]
clusters: [{name: test, cluster: {server: "`+server.URL+`", insecure-skip-tls-verify: true}}]
users: [{name: test, user: {exec: {apiVersion: client.authentication.k8s.io/v1, interactiveMode: Never,
  command: sh, args: [-c, "test -p /dev/fd/2 || echo no pipe is in between >&2; exit 1"]}}}]
`), 0o600)
	if err != nil {
		t.Fatal(err)
	}
	stderr, err := os.Create(filepath.Join(dir, "stderr"))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = stderr.Close() }()
	cmd := exec.CommandContext(t.Context(), "settle", "list", "--kubeconfig", kubeconfig)
	cmd.Stderr = stderr
	_ = cmd.Run() // The plugin fails.
	if written, err := os.ReadFile(stderr.Name()); err != nil || !strings.Contains(string(written), "no pipe is in between") {
		t.Errorf("standard error has %q, %v", written, err)
	}
}
