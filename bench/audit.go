package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// auditLog counts one user's requests in the API server's own log. A proxy would take a share of the cores that are being timed.
type auditLog struct {
	folder string
	// counted is how many of the log's bytes have been read.
	counted int
}

type requestCount struct{ all, writes int }

func (a *auditLog) file() string { return filepath.Join(a.folder, "audit.log") }

// start returns the API server's flags. A request is logged as it arrives, so a watch counts once.
func (a *auditLog) start(user string) ([]string, error) {
	policyFile := filepath.Join(a.folder, "audit-policy.yaml")
	policy := fmt.Sprintf(`---
{apiVersion: audit.k8s.io/v1, kind: Policy, omitStages: [ResponseStarted, ResponseComplete],
  rules: [{level: Metadata, users: [%q]}]}`, user)
	flags := []string{"--audit-policy-file=" + policyFile, "--audit-log-path=" + a.file(), "--audit-log-maxsize=10000"}
	return flags, os.WriteFile(policyFile, []byte(policy), 0o600)
}

// count returns the requests since the last call.
func (a *auditLog) count() (count requestCount, _ error) {
	data, err := os.ReadFile(a.file())
	if err != nil {
		return count, err
	}
	// The last line may still be being written.
	end := bytes.LastIndexByte(data, '\n') + 1
	if end == 0 {
		return count, errors.New("the API server has logged none of the controller's requests")
	}
	for line := range bytes.Lines(data[a.counted:end]) {
		var event struct{ Verb string }
		if err := json.Unmarshal(line, &event); err != nil {
			return count, fmt.Errorf("reading the audit log: %w", err)
		}
		count.all++
		if !slices.Contains([]string{"get", "list", "watch"}, event.Verb) {
			count.writes++
		}
	}
	a.counted = end
	return count, nil
}
