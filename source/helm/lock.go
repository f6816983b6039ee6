package helm

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/settle/settle/internal/download"
)

// requirement is a dependency that a chart declares.
type requirement struct {
	chart.Dependency
	// wanted is the locked version, or else the declared range.
	wanted string
}

// requirementsOf returns a chart's dependencies, with repositories' URLs in place of their names where those are known.
// A stale lock is reported, and not used.
func (c *chartFiles) requirementsOf(declared *chart.Chart) (all []requirement, isStale bool) {
	var locked []*chart.Dependency
	if declared.Lock != nil {
		locked = declared.Lock.Dependencies
	}
	listed := declared.Metadata.Dependencies
	isPaired := slices.EqualFunc(listed, locked, func(a, b *chart.Dependency) bool { return b != nil && a.Name == b.Name })

	var resolved []*chart.Dependency
	for i, dependency := range listed {
		r := requirement{Dependency: *dependency, wanted: dependency.Version}
		if name, isName := repositoryName(r.Repository); isName {
			if url := c.storedURL(name); url != "" {
				r.Repository = url
			} else if isPaired {
				// The lock has the URL, so a machine that never ran helm repo add can use it.
				r.Repository = locked[i].Repository
			}
		}
		all = append(all, r)
		resolved = append(resolved, &r.Dependency)
	}
	if declared.Lock == nil {
		// An empty lock would otherwise unpin every version unnoticed.
		return all, slices.ContainsFunc(declared.Raw, func(file *common.File) bool { return path.Ext(file.Name) == ".lock" })
	}

	// Helm does not export its digests. Helm 2 took only the declared dependencies.
	isCurrent := declared.Lock.Digest == digestOf([][]*chart.Dependency{resolved, locked})
	if !isCurrent && declared.Metadata.APIVersion == chart.APIVersionV1 {
		isCurrent = declared.Lock.Digest == digestOf(map[string][]*chart.Dependency{"dependencies": listed})
	}
	if !isCurrent || !isPaired {
		return all, true
	}
	for i := range all {
		all[i].wanted = locked[i].Version
	}
	return all, false
}

// storedURL returns the URL that helm repo add stored under a name, or "".
func (c *chartFiles) storedURL(name string) string {
	if c.bundled != nil {
		return ""
	}
	// A fault in Helm's configuration is reported if the dependency has to be fetched.
	url, _ := download.StoredURL(name)
	return url
}

func digestOf(dependencies any) string {
	data, _ := json.Marshal(dependencies) // They were read from JSON.
	return fmt.Sprintf("sha256:%x", sha256.Sum256(data))
}

// repositoryName returns NAME for "@NAME" and "alias:NAME".
func repositoryName(repository string) (string, bool) {
	if name, found := strings.CutPrefix(repository, "@"); found {
		return name, true
	}
	return strings.CutPrefix(repository, "alias:")
}

// staleLock says what is wrong with the chart's lock, and what to do.
func (c *chartFiles) staleLock(declared *chart.Chart) error {
	lock, list := "Chart.lock", chartFile
	if declared.Metadata.APIVersion == chart.APIVersionV1 {
		lock, list = "requirements.lock", "requirements.yaml"
	}
	return fmt.Errorf("%s does not match the dependencies in %s; %s", c.path(lock), list, c.remedy("update"))
}
