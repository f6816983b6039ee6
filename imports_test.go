package settle_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/settle/settle"

func TestImportsStayWithinBudget(t *testing.T) {
	otherEngines := []string{"sigs.k8s.io/cli-utils", "k8s.io/kubectl", "github.com/fluxcd", "helm.sh/helm/v4/pkg/action", "k8s.io/client-go/kubernetes/fake"}
	formats := []string{"helm.sh", "sigs.k8s.io/kustomize", module + "/source/auto", module + "/source/kudo"}
	terminal := []string{"charm.land", "github.com/charmbracelet", "github.com/spf13/cobra"}
	cel := []string{"cel.dev", "github.com/google/cel-go", module + "/standard"}
	controller := []string{"sigs.k8s.io/controller-runtime", module + "/internal/controller"}
	heavy := slices.Concat(formats, terminal, cel, controller, []string{"k8s.io/client-go/kubernetes", "filippo.io/age"}, otherEngines)
	noIO := append([]string{"k8s.io/client-go/rest", module + "/internal/cluster"}, heavy...)
	for pkg, banned := range map[string][]string{
		module: heavy, module + "/status": noIO, module + "/manifest": noIO, module + "/internal/graph": noIO, module + "/internal/patience": noIO,
		module + "/cmd/settle":            slices.Concat(controller, otherEngines),
		module + "/cmd/settle-controller": slices.Concat(terminal, otherEngines),
		// Each of these two leaves out what the other brings, and neither has the command's terminal code.
		module + "/standard":    slices.Concat(formats, terminal, otherEngines),
		module + "/source/auto": slices.Concat([]string{module + "/status/cel", module + "/internal/deploy"}, terminal, otherEngines),
	} {
		output, err := exec.CommandContext(t.Context(), "go", "list", "-deps", pkg).Output()
		if err != nil || !strings.HasSuffix(string(output), pkg+"\n") {
			t.Fatalf("listing the imports of %s: %v", pkg, err)
		}
		for _, imported := range strings.Fields(string(output)) {
			for _, prefix := range banned {
				if strings.HasPrefix(imported+"/", prefix+"/") {
					t.Errorf("%s imports %s", pkg, imported)
				}
			}
		}
	}
}

func TestTheControllerUsesOnlyThePublicAPI(t *testing.T) {
	plumbing := []string{"archive", "bundle", "controller", "inputs", "text", "version", "worker"}
	output, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{join .Imports " "}}`, module+"/internal/controller/...").Output()
	if err != nil || !strings.Contains(string(output), module+"/source") {
		t.Fatalf("listing the controller's imports: %v", err)
	}
	for _, imported := range strings.Fields(string(output)) {
		inner, isInternal := strings.CutPrefix(imported, module+"/internal/")
		if top, _, _ := strings.Cut(inner, "/"); isInternal && !slices.Contains(plumbing, top) {
			t.Errorf("the controller imports %s", imported)
		}
	}
}
