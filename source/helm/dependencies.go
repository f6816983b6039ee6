package helm

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	helmarchive "helm.sh/helm/v4/pkg/chart/loader/archive"

	"github.com/settle/settle/internal/download"
	"github.com/settle/settle/internal/text"
	"github.com/settle/settle/internal/worker"
)

const parallelFetches = 4

// addDependencies makes a chart's files what helm dependency build would leave in its folder.
// The parents are the folders whose file:// dependencies led to this chart.
func (s *chartSource) addDependencies(ctx context.Context, c *chartFiles, parents []string) error {
	declared, err := c.declaration("")
	if err != nil {
		return download.PathError(c.name, err)
	}
	if len(declared.Metadata.Dependencies) == 0 {
		return nil
	}
	present, err := c.subcharts()
	if err != nil {
		return err
	}
	required, isStale := c.requirementsOf(declared)
	missing, outdated := c.compare(required, present)
	switch {
	case isStale && len(missing) > 0:
		return c.staleLock(declared)
	case isStale && c.isFolder:
		// Nothing depends on the lock, and helm install would not read it either.
		c.warnf("%s", c.staleLock(declared))
	}
	for _, sub := range outdated {
		c.files = slices.DeleteFunc(c.files, func(file *helmarchive.BufferedFile) bool { return strings.HasPrefix(file.Name, sub.folder) })
		c.warnf("%s is left out, as the chart does not ask for %s %s; %s", c.path(sub.file()), sub.name, sub.version, c.remedy("build"))
	}

	var adding sync.Mutex
	return worker.Each(ctx, parallelFetches, missing, func(ctx context.Context, same []requirement) error {
		fetched, sub, err := s.fetch(ctx, c, same[0], parents)
		if err != nil {
			return fmt.Errorf("%s: dependency %s: %w", c.name, text.Line(same[0].Name), err)
		}
		adding.Lock()
		defer adding.Unlock()
		return c.add(fetched, sub, same)
	})
}

// compare returns what has to be fetched, with the requirements that one fetch meets together, and the archives to leave out.
// It warns of a subchart that is used although its version does not fit.
func (c *chartFiles) compare(required []requirement, present []subchart) (missing [][]requirement, outdated []subchart) {
	unwanted := slices.DeleteFunc(slices.Clone(present), func(sub subchart) bool { return slices.ContainsFunc(required, sub.fits) })
	// Helm replaces only archives, and only in a folder. The rest is the author's own work.
	isReplaceable := func(sub subchart) bool {
		isLocal := slices.ContainsFunc(required, func(r requirement) bool { return r.Name == sub.name && r.Repository == "" })
		return c.isFolder && sub.isArchive() && !isLocal
	}
	for _, r := range required {
		if slices.ContainsFunc(present, func(sub subchart) bool { return sub.fits(r) }) {
			continue
		}
		if i := slices.IndexFunc(unwanted, func(sub subchart) bool { return sub.name == r.Name && !isReplaceable(sub) }); i >= 0 {
			c.warnf("%s is used, although it has version %s and the chart asks for %s", c.path(unwanted[i].file()), unwanted[i].version, r.wanted)
			continue
		}
		i := slices.IndexFunc(missing, func(same []requirement) bool {
			return same[0].Name == r.Name && same[0].Repository == r.Repository && same[0].wanted == r.wanted
		})
		if i < 0 {
			missing = append(missing, []requirement{r})
		} else {
			missing[i] = append(missing[i], r)
		}
	}
	for _, sub := range unwanted {
		// A chart that needs no build may hold archives that it does not list, and Helm renders those.
		isListed := slices.ContainsFunc(required, func(r requirement) bool { return r.Name == sub.name })
		if isReplaceable(sub) && (isListed || len(missing) > 0) {
			outdated = append(outdated, sub)
		}
	}
	return missing, outdated
}

// add puts a fetched chart among the files, once however many ranges led to it.
func (c *chartFiles) add(fetched *chartFiles, sub subchart, required []requirement) error {
	if c.fetched == nil {
		c.fetched = map[string]*chartFiles{}
	}
	for _, r := range required {
		c.fetched[cmp.Or(r.Alias, r.Name)] = fetched
	}
	folder := sub.name + "-" + sub.version + ".fetched"
	if earlier := c.fetched[folder]; earlier != nil {
		if !maps.EqualFunc(earlier.contents(), fetched.contents(), bytes.Equal) {
			return fmt.Errorf("%s: %s and %s differ, and Helm cannot tell them apart, as both are %s %s; rename one, or change its version",
				c.name, earlier.name, fetched.name, sub.name, sub.version)
		}
		return nil
	}
	c.fetched[folder] = fetched
	c.entries += fetched.entries
	c.size += fetched.size
	if c.isTooLarge() {
		return c.tooLarge()
	}
	for _, file := range fetched.files {
		c.files = append(c.files, &helmarchive.BufferedFile{Name: "charts/" + folder + "/" + file.Name, Data: file.Data})
	}
	c.warnings = append(c.warnings, fetched.warnings...)
	return nil
}

func (c *chartFiles) contents() map[string][]byte {
	contents := map[string][]byte{}
	for _, file := range c.files {
		contents[file.Name] = file.Data
	}
	return contents
}

func (c *chartFiles) warnf(format string, args ...any) {
	c.warnings = append(c.warnings, text.Line(fmt.Sprintf(format, args...)))
}

// remedy tells how to put the chart's dependencies right, given the helm dependency command that does it for a folder.
func (c *chartFiles) remedy(command string) string {
	if !c.isFolder {
		return "the chart must be packaged again with helm package --dependency-update"
	}
	if c.bundled != nil {
		return "run helm dependency " + command + " on the chart, and publish it with its charts folder"
	}
	return "run " + text.Command("helm", "dependency", command, c.name)
}
