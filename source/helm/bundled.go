package helm

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/ignore"

	"github.com/settle/settle/internal/bundle"
	"github.com/settle/settle/internal/download"
	"github.com/settle/settle/internal/text"
	"github.com/settle/settle/report"
)

// readBundled reads a chart that may reach nothing but the files of its bundle.
func readBundled(folder bundle.Folder) (*chartFiles, error) {
	name := folder.String()
	var rules *ignore.Rules
	if !folder.IsPackaged {
		var err error
		if rules, err = ignoreRules(folder); err != nil {
			return nil, download.PathError(name+"/"+ignore.HelmIgnore, err)
		}
	}
	c, err := readChart(folder, name, report.Source{Location: name}, rules)
	if err != nil {
		return nil, err
	}
	c.bundled = &folder
	return c, nil
}

// readBundledDependency follows a file:// dependency within the bundle, and refuses any other.
func (s *chartSource) readBundledDependency(ctx context.Context, c *chartFiles, r requirement, parents []string) (*chartFiles, error) {
	relative, isLocal := strings.CutPrefix(r.Repository, "file://")
	if !isLocal {
		return nil, fmt.Errorf("the charts folder lacks it, and dependencies are not fetched; %s", c.remedy("build"))
	}
	folder, isInside := c.bundled.At(relative)
	parents = append(slices.Clone(parents), c.name)
	switch {
	case !isInside:
		return nil, fmt.Errorf("%s is outside the source; %s", text.Line(r.Repository), c.remedy("build"))
	case slices.Contains(parents, folder.String()):
		return nil, fmt.Errorf("%s depends on itself; remove one of these dependencies", folder)
	case len(parents) > maxNesting:
		return nil, errTooNested
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	}
	fetched, err := readBundled(folder)
	if err != nil {
		return nil, err
	}
	return fetched, s.addDependencies(ctx, fetched, parents)
}
