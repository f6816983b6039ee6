package kustomize

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"
	"sigs.k8s.io/yaml"

	"github.com/settle/settle/internal/kube"
	"github.com/settle/settle/internal/textfile"
	"github.com/settle/settle/manifest"
	"github.com/settle/settle/source"
)

// inflater is the disk with helmCharts rendered. kustomize can only run the helm program, so as each
// kustomization is read, its charts are replaced by resources: a file for each object, which exists only here.
type inflater struct {
	*files
	// ctx is the build's, as kustomize passes none to a read.
	ctx     context.Context
	target  source.Target
	options Options

	// unread are the bases and components that kustomize has yet to read, the innermost last.
	unread []base
	// generated is keyed by the file's name, which no two share.
	generated map[string]generated
	// reported has the charts' sources and warnings.
	reported source.Input
}

// base is a kustomization that another one names.
type base struct {
	// dir is empty for a remote base, which is cloned to a folder that cannot be foreseen.
	dir string
	// namespace is that of the nearest kustomization above that has one.
	namespace string
}

// generated is one object of a chart.
type generated struct {
	object manifest.Object
	data   []byte
	isTest bool
	// kustomization is the name of the file that has the chart, and namespace the one that the chart was rendered for.
	kustomization, namespace string
}

// CleanedAbs implements [filesys.FileSystem].
func (in *inflater) CleanedAbs(path string) (filesys.ConfirmedDir, string, error) {
	if _, isGenerated := in.generated[filepath.Base(path)]; isGenerated {
		return filesys.ConfirmedDir(filepath.Dir(path)), filepath.Base(path), nil
	}
	return in.files.CleanedAbs(path)
}

// ReadFile implements [filesys.FileSystem].
func (in *inflater) ReadFile(path string) ([]byte, error) {
	if g, isGenerated := in.generated[filepath.Base(path)]; isGenerated {
		// The chart's Secrets are masked in errors like any others.
		in.contents[path] = g.data
		return g.data, in.mustStop()
	}
	_, hasRole := in.roles[path]
	data, err := in.files.ReadFile(path)
	var k types.Kustomization
	if err != nil || hasRole || !isKustomization(path) || k.Unmarshal(data) != nil {
		return data, err
	}
	written := k
	k.FixKustomization()
	namespace := in.enter(filepath.Dir(path), k)
	in.warnOfDeprecated(path, written)
	if len(k.HelmCharts) == 0 {
		return data, nil
	}
	for _, declared := range k.HelmCharts {
		names, err := in.inflate(newChart(path, k, declared, namespace))
		if err != nil {
			in.faults = append(in.faults, fmt.Errorf("%s: helmCharts: %w", manifest.Origin{File: in.shown(path)}, err))
		}
		k.Resources = append(k.Resources, names...)
	}
	return withoutCharts(data, k.Resources)
}

// enter returns the namespace of a kustomization's charts, which it may inherit. kustomize reads depth first,
// so a base that several overlays share is being read for the last of them to have named it.
func (in *inflater) enter(dir string, k types.Kustomization) string {
	if dir == in.root {
		// A build may start again.
		in.unread = nil
		in.generated = map[string]generated{}
		in.reported = source.Input{}
	}
	namespace := k.Namespace
	if inherited, found := in.takeUnread(dir); found && namespace == "" {
		namespace = inherited.namespace
	}
	for _, name := range slices.Concat(k.Resources, k.Components) {
		path := filepath.Join(dir, name)
		if info, err := in.stat(path); err == nil && info.IsDir() {
			in.unread = append(in.unread, base{dir: in.realPath(path), namespace: namespace})
		} else if err != nil && !textfile.HasManifestName(name) {
			in.unread = append(in.unread, base{namespace: namespace})
		}
	}
	return namespace
}

func (in *inflater) takeUnread(dir string) (base, bool) {
	for _, wanted := range []string{dir, ""} {
		for i, unread := range slices.Backward(in.unread) {
			if unread.dir == wanted {
				in.unread = slices.Delete(in.unread, i, i+1)
				return unread, true
			}
		}
	}
	return base{}, false
}

// inflate returns the names of the files that hold a chart's objects.
func (in *inflater) inflate(c chart) (names []string, err error) {
	input, err := in.render(c)
	if err != nil {
		return nil, err
	}
	in.reported.Sources = append(in.reported.Sources, input.Sources...)
	in.reported.Warnings = append(in.reported.Warnings, input.Warnings...)
	for i, object := range slices.Concat(input.Objects, input.Tests) {
		if c.skips(object) {
			continue
		}
		r, err := resourceOf(object)
		if err != nil {
			return nil, err
		}
		// kustomize's namespace field leaves an object with this mark to the chart.
		if err := r.PipeE(kyaml.SetAnnotation(konfig.HelmGeneratedAnnotation, "true")); err != nil {
			return nil, object.Errorf("metadata.annotations must be a map")
		}
		name := fmt.Sprintf("helmCharts[%s]#%d", filepath.Base(c.Name), len(in.generated))
		in.generated[name] = generated{
			object:        object,
			data:          []byte(r.MustString()),
			isTest:        i >= len(input.Objects),
			kustomization: filepath.Base(c.file),
			namespace:     c.Namespace,
		}
		names = append(names, name)
	}
	return names, nil
}

// withoutCharts edits a map, which keeps exactly what was written, where the struct would drop empty values.
func withoutCharts(kustomization []byte, resources []string) ([]byte, error) {
	var written map[string]any
	if err := yaml.Unmarshal(kustomization, &written); err != nil {
		return nil, errors.New("the kustomization is not a map")
	}
	// kustomize takes its fields in any case.
	replaced := []string{"resources", "bases", "helmcharts", "helmglobals", "helmchartinflationgenerator"}
	maps.DeleteFunc(written, func(key string, _ any) bool { return slices.Contains(replaced, strings.ToLower(key)) })
	// An empty list, unlike none, keeps kustomize from taking the file for empty when the charts render nothing.
	written["resources"] = append([]string{}, resources...)
	return yaml.Marshal(written)
}

// generatedOf finds what a built resource was made from, and gives it the origin that kustomize gives a chart's objects.
func (in *inflater) generatedOf(r *resource.Resource) (generated, bool) {
	origin, err := r.GetOrigin()
	if err != nil || origin == nil {
		return generated{}, false
	}
	g, found := in.generated[filepath.Base(origin.Path)]
	if !found {
		return generated{}, false
	}
	origin.ConfiguredIn = filepath.Join(filepath.Dir(origin.Path), g.kustomization)
	origin.ConfiguredBy.TypeMeta = kyaml.TypeMeta{APIVersion: konfig.BuiltinPluginApiVersion, Kind: "HelmChartInflationGenerator"}
	origin.Path = ""
	return g, r.SetOrigin(origin) == nil
}

// addTo adds the object that was built from g, which is zero if it is no chart's.
func (g generated) addTo(input *source.Input, object manifest.Object, namespace string) {
	object.InCRDsFolder = g.object.InCRDsFolder
	if g.isTest {
		input.Tests = append(input.Tests, object)
		return
	}
	input.Objects = append(input.Objects, object)
	kind := object.Ref().GroupKind()
	// A custom resource may have no namespace to go to.
	isNamespaced := !kube.IsCustom(kind) && !kube.IsClusterScoped(kind)
	if g.namespace != "" && g.namespace != namespace && isNamespaced && object.GetNamespace() == "" {
		input.Warnings = append(input.Warnings, fmt.Sprintf("%s: %s names no namespace, and kustomize gives a chart's objects none; "+
			"to deploy it with the rest of its chart, set ApplyOptions.Namespace to %q", object.Origin, object.Ref(), g.namespace))
	}
}
