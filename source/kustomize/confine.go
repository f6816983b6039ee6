package kustomize

import (
	"fmt"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/api/provider"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/yaml"

	"github.com/settle/settle/internal/download"
)

// confined keeps the build of a bundle off the network. kustomize downloads and clones without going through its
// file system, and has no option against that. So each file that can name another is checked as kustomize receives it.
type confined struct {
	*inflater
	// plugins are the files that configure generators, transformers and validators.
	plugins map[string]bool
}

// ReadFile implements [filesys.FileSystem].
func (c *confined) ReadFile(path string) ([]byte, error) {
	data, err := c.inflater.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if isKustomization(path) {
		err = c.checkKustomization(filepath.Dir(path), data)
	}
	if err == nil && c.plugins[path] {
		// What does not parse configures nothing, and kustomize reports it.
		configs, _ := parsePlugins(data)
		err = checkPlugins(configs)
	}
	if err != nil {
		return nil, c.fail(path, err.Error())
	}
	return data, nil
}

func (c *confined) checkKustomization(dir string, data []byte) error {
	var k types.Kustomization
	if k.Unmarshal(data) != nil {
		// kustomize reads it in the same way, and reports the fault.
		return nil
	}
	k.FixKustomization()
	bases := slices.Concat(k.Resources, k.Components)
	for _, entry := range slices.Concat(k.Generators, k.Transformers, k.Validators) {
		if configs, err := parsePlugins([]byte(entry)); err == nil {
			if err := checkPlugins(configs); err != nil {
				return err
			}
			continue
		}
		bases = append(bases, entry)
		file := filepath.Join(dir, entry)
		c.plugins[file] = true
		// A folder's own kustomization could patch a URL into a configuration after it has been checked.
		if info, err := c.stat(file); err == nil && info.IsDir() {
			return fmt.Errorf("%q is a folder, and generators, transformers and validators can only be files here; list its files instead", entry)
		}
	}
	for _, base := range bases {
		if isURL(base) || repositories().MatchString(strings.ToLower(base)) {
			return errRemote(base)
		}
	}
	files := filesOf(k)
	if i := slices.IndexFunc(files, isURL); i >= 0 {
		return errRemote(files[i])
	}
	for _, name := range slices.Concat(bases, files) {
		if _, isInside := c.held.at(filepath.Join(dir, name)); !isInside || filepath.IsAbs(name) {
			return fmt.Errorf("%q is outside the source; add it to the source, and name it by a relative path", name)
		}
	}
	return nil
}

// filesOf lists the entries that kustomize reads as files, and never as folders.
func filesOf(k types.Kustomization) []string {
	files := slices.Concat(k.Configurations, k.Crds, []string{k.OpenAPI["path"]})
	for _, patch := range slices.Concat(k.Patches, k.PatchesJson6902) { //nolint:staticcheck // Old kustomizations still build.
		files = append(files, patch.Path)
	}
	for _, patch := range k.PatchesStrategicMerge { //nolint:staticcheck // As above.
		// An inline patch is no path, and must not be quoted.
		if !strings.Contains(string(patch), "\n") {
			files = append(files, string(patch))
		} else if isURL(string(patch)) {
			files = append(files, strings.SplitN(string(patch), "\n", 2)[0])
		}
	}
	for _, replacement := range k.Replacements {
		files = append(files, replacement.Path)
	}
	for _, generator := range k.ConfigMapGenerator {
		files = append(files, sourcePaths(generator.KvPairSources)...)
	}
	for _, generator := range k.SecretGenerator {
		files = append(files, sourcePaths(generator.KvPairSources)...)
	}
	return files
}

func parsePlugins(data []byte) ([]*resource.Resource, error) {
	factory := provider.NewDefaultDepProvider().GetResourceFactory()
	resources, err := resmap.NewFactory(factory).NewResMapFromBytes(data)
	if err != nil {
		return nil, err
	}
	return resources.Resources(), nil
}

// pluginFiles has every field in which one of kustomize's built-in plugins takes the name of a file.
type pluginFiles struct {
	types.KvPairSources
	Path           string   `json:"path"`
	Paths          []string `json:"paths"`
	TargetFilePath string   `json:"targetFilePath"`
	Replacements   []struct {
		Path string `json:"path"`
	} `json:"replacements"`
}

// checkPlugins decodes each configuration as its plugin will. kustomize itself refuses plugins that are not built in.
func checkPlugins(configs []*resource.Resource) error {
	for _, config := range configs {
		var named pluginFiles
		data, err := config.AsYAML()
		if err != nil || yaml.Unmarshal(data, &named) != nil {
			return fmt.Errorf("%s %s is not a valid configuration of a built-in plugin", config.GetKind(), config.GetName())
		}
		files := slices.Concat(sourcePaths(named.KvPairSources), named.Paths, []string{named.EnvSource, named.Path, named.TargetFilePath})
		for _, replacement := range named.Replacements {
			files = append(files, replacement.Path)
		}
		if i := slices.IndexFunc(files, isURL); i >= 0 {
			return errRemote(files[i])
		}
	}
	return nil
}

// isURL is kustomize's own test for a file that it downloads.
func isURL(name string) bool {
	parsed, err := url.Parse(name)
	return err == nil && (parsed.Scheme == "http" || parsed.Scheme == "https")
}

// repositories matches, in lower case, all that kustomize could take for the address of a Git repository.
var repositories = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)^(?:git::|[a-z0-9+]+://|github\.com[:/]|[a-z][a-z0-9-]*@.*[:/])`)
})

func errRemote(name string) error {
	shown, _, _ := strings.Cut(download.Redact(strings.TrimPrefix(name, "git::")), "?")
	return fmt.Errorf("%q is remote, and only the source's own files are read; copy it into the source, as kustomize localize does", shown)
}
