package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/settle/settle/internal/testcluster"
	"github.com/settle/settle/internal/testprogram"
)

// inTerminal runs a shell command from the top row of an 80 by 24 terminal, and returns the screen with all that has scrolled off it.
func inTerminal(t *testing.T, c *testcluster.Cluster, command string) string {
	t.Helper()
	program := testprogram.Find(t, "tmux")
	dir := t.TempDir()
	kubeconfig := c.Kubeconfig(c.Config)
	tmux := func(args ...string) string {
		// A socket's path must be short, so it is given from the working directory.
		cmd := exec.Command(program, append([]string{"-S", "./socket", "-f", os.DevNull, "-u"}, args...)...)
		cmd.Dir = dir
		cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "KUBECONFIG=" + kubeconfig, "SHELL=/bin/sh"}
		output, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("tmux %s: %v\n%s", args[0], err, output)
		}
		return string(output)
	}
	tmux("new-session", "-d", "-x", "80", "-y", "24", command+"; echo THE END; read line")
	defer tmux("kill-server")
	var screen string
	c.Eventually(func() bool {
		screen = tmux("capture-pane", "-p", "-S", "-")
		return strings.Contains(screen, "THE END")
	})
	return screen
}

func TestOnATerminal(t *testing.T) {
	c := testcluster.New(t)
	ledger, err := filepath.Abs("../../examples/ledger")
	if err != nil {
		t.Fatal(err)
	}
	// Standard error would name the cluster, and so push the live view off the top row.
	screen := inTerminal(t, c, "settle apply -a books -f '"+ledger+"' 2>/dev/null; settle list")
	if strings.Contains(screen, "applying") || !strings.HasPrefix(screen, "✓ deploy") {
		t.Errorf("the live view has left something behind:\n%s", screen)
	}
	_, list, _ := strings.Cut(screen, "\nNAMESPACE")
	if lines := strings.Split(list, "\n"); len(lines) < 3 || !strings.Contains(lines[1], "settled") || lines[2] != "THE END" {
		t.Errorf("the list is not a heading and one row:\n%s", screen)
	}
}
