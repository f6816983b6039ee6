package settle_test

import (
	"os/exec"
	"strings"
	"testing"
)

const module = "github.com/settle/settle"

func TestImportsStayWithinBudget(t *testing.T) {
	otherEngines := []string{"sigs.k8s.io/cli-utils", "k8s.io/kubectl", "github.com/fluxcd", "helm.sh/helm/v4/pkg/action", "k8s.io/client-go/kubernetes/fake"}
	heavy := append([]string{"helm.sh", "sigs.k8s.io/kustomize", "cel.dev", "github.com/google/cel-go", "charm.land", "github.com/charmbracelet",
		"github.com/spf13/cobra", "k8s.io/client-go/kubernetes"}, otherEngines...)
	noIO := append([]string{"k8s.io/client-go/rest", module + "/internal/cluster"}, heavy...)
	for pkg, banned := range map[string][]string{
		module: heavy, module + "/status": noIO, module + "/manifest": noIO, module + "/internal/graph": noIO, module + "/internal/patience": noIO,
		module + "/cmd/settle": otherEngines,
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
