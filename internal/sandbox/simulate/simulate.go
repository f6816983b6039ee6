// Package simulate configures kwok to stand in for kubelets, a storage provisioner and load balancers.
package simulate

import (
	_ "embed" // for kwok's stages
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
)

//go:embed stages.yaml
var otherStages string

// WriteConfig writes kwok's configuration and the simulated logs into dir, and returns the configuration's path.
func WriteConfig(dir string) (string, error) {
	if err := writeLogs(dir); err != nil {
		return "", err
	}
	documents := []string{otherStages, defaultLogs(dir)}
	for _, step := range podSteps {
		document, err := json.Marshal(step.stage(dir))
		if err != nil {
			return "", err
		}
		documents = append(documents, string(document))
	}
	path := filepath.Join(dir, "kwok.yaml")
	return path, os.WriteFile(path, []byte(strings.Join(documents, "\n---\n")), 0o600)
}
