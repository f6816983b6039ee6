package simulate

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// LogsPath is served once the API server knows kwok's Logs kind.
const LogsPath = "/apis/kwok.x-k8s.io/v1alpha1/logs"

const (
	healthyLog = "container-healthy.log"
	crashLog   = "container-crash.log"
)

// writeLogs writes what containers appear to print, in the format that container runtimes use.
func writeLogs(dir string) error {
	for name, lines := range map[string][]string{
		healthyLog: {"starting (simulated container)"},
		crashLog:   {"starting (simulated container)", "cannot open database: connection refused"},
	} {
		var log strings.Builder
		for _, line := range lines {
			log.WriteString(time.Now().UTC().Format(time.RFC3339Nano) + " stdout F " + line + "\n")
		}
		if err := os.WriteFile(filepath.Join(dir, name), []byte(log.String()), 0o600); err != nil {
			return err
		}
	}
	return nil
}

func defaultLogs(dir string) string {
	return fmt.Sprintf(`
apiVersion: kwok.x-k8s.io/v1alpha1
kind: ClusterLogs
metadata: {name: healthy}
spec:
  logs: [{logsFile: %[1]q, previousLogsFile: %[1]q}]
`, filepath.Join(dir, healthyLog))
}

// crashLogs is a template for the object that gives one pod the log of a crash.
func crashLogs(dir string) string {
	return fmt.Sprintf(`
apiVersion: kwok.x-k8s.io/v1alpha1
kind: Logs
metadata:
  name: {{ Quote .metadata.name }}
  namespace: {{ Quote .metadata.namespace }}
  ownerReferences: [{apiVersion: v1, kind: Pod, name: {{ Quote .metadata.name }}, uid: {{ Quote .metadata.uid }} }]
spec:
  logs: [{logsFile: {{ Quote %[1]q }}, previousLogsFile: {{ Quote %[1]q }} }]
`, filepath.Join(dir, crashLog))
}

// logsDefinition admits only the simulated log, so that no manifest can have kwok serve another file of this machine.
func logsDefinition(dir string) Object {
	return Object{"/apis/apiextensions.k8s.io/v1/customresourcedefinitions", fmt.Sprintf(`
metadata: {name: logs.kwok.x-k8s.io}
spec:
  group: kwok.x-k8s.io
  scope: Namespaced
  names: {kind: Logs, plural: logs}
  versions:
  - name: v1alpha1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties:
              logs:
                type: array
                items:
                  type: object
                  properties:
                    logsFile: {type: string, enum: [%[1]q]}
                    previousLogsFile: {type: string, enum: [%[1]q]}
`, filepath.Join(dir, crashLog))}
}
