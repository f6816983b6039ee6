package kustomize

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/yaml"

	"github.com/settle/settle/internal/textfile"
	"github.com/settle/settle/manifest"
)

// role is what a kustomization uses a file for.
type role int

const (
	// verbatim is for a generator's files, whose bytes are the value, and for files of unknown use.
	verbatim role = iota
	secretSource
	configuration
	resourceFile
)

// files is the disk as one build sees it. It learns each file's role from the kustomizations
// as they are read, so that manifests get the same decoding and checks as they do anywhere else.
type files struct {
	filesys.FileSystem
	location
	// The maps are keyed by real path.
	roles     map[string]role
	contents  map[string][]byte
	resources map[string]fileObjects
	faults    []error

	decrypt decryptFunc
	// local says of a folder whether it is the user's own, or of a remote base.
	local map[string]bool

	trackOrigins, addedTracking bool
	customSchema                bool
	// mustStop is asked at each read, which is the only way to end a build early.
	mustStop func() error
}

func newFiles(at location, decrypt decryptFunc, trackOrigins bool) *files {
	return &files{
		FileSystem: at.fileSystem(), location: at, trackOrigins: trackOrigins,
		roles: map[string]role{}, contents: map[string][]byte{}, resources: map[string]fileObjects{},
		decrypt: decrypt, local: map[string]bool{at.root: true},
	}
}

// ReadFile gives a faulty manifest as empty, so that the build goes on to find the faults of others.
func (f *files) ReadFile(path string) ([]byte, error) {
	if info, err := f.stat(path); err == nil && info.Size() > manifest.MaxFileSize {
		return nil, f.fail(path, textfile.TooLargeError(manifest.MaxFileSize).Error())
	}
	data, err := f.FileSystem.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if _, known := f.roles[path]; !known && isKustomization(path) {
		f.noteKustomization(filepath.Dir(path))
	}
	data, err = f.plaintext(path, data)
	if err != nil {
		return nil, err
	}
	f.contents[path] = data
	switch role, known := f.roles[path]; {
	case role == resourceFile:
		if !f.parseResource(path, data) {
			return nil, nil
		}
	case role == configuration, !known && isKustomization(path):
	case !known:
		// A transformer's own configuration may name this file as a patch.
		return data, f.checkAliases(path, data)
	default:
		return data, f.mustStop()
	}
	if data, err = textfile.ToUTF8(data); err != nil {
		return nil, f.fail(path, err.Error())
	}
	if err := f.checkAliases(path, data); err != nil {
		return nil, err
	}
	if isKustomization(path) {
		data = f.readKustomization(filepath.Dir(path), data)
	}
	return data, f.mustStop()
}

func (f *files) checkAliases(path string, data []byte) error {
	if err := new(aliasCheck).text(string(data)); err != nil {
		return f.fail(path, err.Error())
	}
	return f.mustStop()
}

// fail records a fault, as kustomize takes some errors to mean that a file is absent.
func (f *files) fail(path, message string) error {
	f.faults = append(f.faults, &manifest.Error{Origin: manifest.Origin{File: f.shown(path)}, Message: message})
	return errors.New(message)
}

func (f *files) parseResource(path string, data []byte) (sound bool) {
	if parsed, seen := f.resources[path]; seen {
		return parsed != nil
	}
	objects, err := manifest.Parse(f.shown(path), data)
	if err != nil {
		f.faults, f.resources[path] = append(f.faults, err), nil
		return false
	}
	f.resources[path] = indexObjects(objects)
	return true
}

// readKustomization leaves a malformed one for kustomize to report.
func (f *files) readKustomization(dir string, data []byte) []byte {
	var k types.Kustomization
	if k.Unmarshal(data) != nil {
		return data
	}
	k.FixKustomization()
	f.learnRoles(dir, k)
	f.learnBases(dir, k)
	f.customSchema = f.customSchema || len(k.OpenAPI) > 0
	if dir != f.root || !f.trackOrigins || k.CheckEmpty() != nil || slices.Contains(k.BuildMetadata, types.OriginAnnotations) {
		return data
	}
	// A map keeps exactly what was written, where the struct would drop empty values.
	var written map[string]any
	if yaml.Unmarshal(data, &written) != nil {
		return data
	}
	written["buildMetadata"] = append(k.BuildMetadata, types.OriginAnnotations)
	tracked, err := yaml.Marshal(written)
	if err != nil {
		return data
	}
	f.addedTracking = true
	return tracked
}

func (f *files) learnRoles(dir string, k types.Kustomization) {
	assign := func(r role, names ...string) {
		for _, name := range names {
			path := f.realPath(filepath.Join(dir, name))
			// A file with two roles is treated as the one that changes it least.
			if old, known := f.roles[path]; !known || old > secretSource && r < old || r == secretSource {
				f.roles[path] = r
			}
		}
	}
	assign(resourceFile, k.Resources...)
	assign(configuration, slices.Concat(k.Configurations, k.Crds, k.Generators, k.Transformers, k.Validators)...)
	for _, patch := range slices.Concat(k.Patches, k.PatchesJson6902) { //nolint:staticcheck // Old kustomizations still build.
		assign(configuration, patch.Path)
	}
	for _, patch := range k.PatchesStrategicMerge { //nolint:staticcheck // As above.
		assign(configuration, string(patch))
	}
	for _, replacement := range k.Replacements {
		assign(configuration, replacement.Path)
	}
	for _, generator := range k.ConfigMapGenerator {
		assign(verbatim, sourcePaths(generator.KvPairSources)...)
	}
	for _, generator := range k.SecretGenerator {
		assign(secretSource, sourcePaths(generator.KvPairSources)...)
	}
}

func sourcePaths(sources types.KvPairSources) []string {
	paths := slices.Clone(sources.EnvSources)
	for _, source := range sources.FileSources {
		paths = append(paths, source[strings.Index(source, "=")+1:])
	}
	return paths
}
