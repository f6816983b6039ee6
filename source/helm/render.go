package helm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	commonutil "helm.sh/helm/v4/pkg/chart/common/util"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/settle/settle/internal/text"
	"github.com/settle/settle/manifest"
	"github.com/settle/settle/report"
	"github.com/settle/settle/source"
)

const notesFile = "NOTES.txt"

func (s *chartSource) render(ctx context.Context, files *chartFiles, supplied valueMap, target source.Target) (source.Input, error) {
	// Taken now, since templates can change the values.
	private := stringsOf(supplied)
	// Helm's errors are not wrapped, as they quote values.
	masked := func(err error) error {
		return fmt.Errorf("%s: %s", files.name, text.Block(maskValues(err.Error(), private)))
	}
	loaded, err := files.load()
	if err != nil {
		return source.Input{}, fmt.Errorf("%s: %w", files.name, err)
	}
	seal(supplied)
	sealDefaults(loaded)
	// This keeps the subcharts that the values enable.
	if err := chartutil.ProcessDependencies(loaded, supplied); err != nil {
		return source.Input{}, masked(err)
	}
	var out output
	out.Packages = []string{loaded.Name()}
	out.Sources = []report.Source{files.describe(loaded.Metadata)}
	out.Warnings = slices.Compact(slices.Sorted(slices.Values(files.warnings)))
	if loaded.Metadata.Deprecated {
		out.warnf("%s: the chart is deprecated", files.name)
	}
	if !s.options.SkipCRDs {
		crds := loaded.CRDObjects()
		slices.SortFunc(crds, func(a, b chart.CRD) int { return cmp.Compare(a.Filename, b.Filename) })
		for _, crd := range crds {
			out.addFile(files.origin(crd.Filename), crd.File.Data)
		}
		for i := range out.Objects {
			out.Objects[i].InCRDsFolder = true
		}
	}

	capabilities, err := s.options.capabilities(ctx, target.Cluster, out.Objects)
	if err == nil {
		err = checkKubeVersion(loaded, capabilities)
	}
	if err != nil {
		return out.finish(fmt.Errorf("%s: %w", files.name, err))
	}
	release, err := releaseOf(ctx, target, loaded.Name())
	if err != nil {
		return out.finish(err)
	}
	const skipHelmsValidation = true
	top, err := commonutil.ToRenderValuesWithSchemaValidation(loaded, supplied, release, capabilities, skipHelmsValidation)
	if err != nil {
		return out.finish(masked(err))
	}
	values, err := top.Table("Values")
	if err == nil {
		unseal(values)
		err = files.validate(loaded, values, "", s.schemaLoader(ctx, files))
	}
	if err != nil {
		return out.finish(err)
	}

	cluster := newLookups(target)
	rendered, err := renderWithinLimits(ctx, loaded, top, cluster.function(ctx))
	if ctx.Err() != nil {
		return source.Input{}, context.Cause(ctx)
	}
	out.Secrets = cluster.secrets
	if passed, isLimit := errors.AsType[*manifest.Error](err); isLimit {
		passed.Origin.File = files.origin(passed.Origin.File)
		return out.finish(passed)
	}
	if err != nil {
		private = append(private, cluster.secrets...)
		return out.finish(masked(err))
	}
	for _, name := range slices.Sorted(maps.Keys(rendered)) {
		if !strings.HasSuffix(name, notesFile) {
			out.addTemplate(files.origin(name), rendered[name])
		}
	}
	out.Notes = strings.TrimSpace(rendered[path.Join(loaded.Name(), "templates", notesFile)])
	return out.finish(files.checkEncrypted(rendered))
}

func (c *chartFiles) describe(declared *chart.Metadata) report.Source {
	described := c.from
	described.Kind = report.ChartSource
	described.Name = declared.Name
	described.Version = declared.Version
	described.AppVersion = declared.AppVersion
	return described
}

// load returns a fresh chart, with all its subcharts.
func (c *chartFiles) load() (*chart.Chart, error) {
	loaded, err := loader.LoadFiles(c.files)
	if err != nil {
		return nil, err
	}
	if version := loaded.Metadata.APIVersion; version != chart.APIVersionV1 && version != chart.APIVersionV2 {
		return nil, fmt.Errorf("%s has apiVersion %q; v1 and v2 are supported", chartFile, version)
	}
	if loaded.Metadata.Type == "library" {
		return nil, errors.New("a library chart cannot be deployed; name a chart that depends on it")
	}
	sortSubcharts(loaded)
	return loaded, nil
}

func releaseOf(ctx context.Context, target source.Target, chartName string) (common.ReleaseOptions, error) {
	// With no cluster, the defaults are those of helm template.
	name, past := "release-name", source.Past{}
	if target.Cluster != nil {
		var err error
		if past, err = target.Cluster.Past(ctx); err != nil {
			return common.ReleaseOptions{}, err
		}
		name = chartName
	}
	return common.ReleaseOptions{
		Name:      cmp.Or(target.App, name),
		Namespace: cmp.Or(target.Namespace, "default"),
		Revision:  past.Revision + 1,
		IsInstall: !past.Installed,
		IsUpgrade: past.Installed,
	}, nil
}
