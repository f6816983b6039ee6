package kudo

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/settle/settle/internal/archive"
	"github.com/settle/settle/manifest"
)

// maxSearchDepth reaches repository/cassandra/3.11/operator from the root of KUDO's own collection, and a little further.
const maxSearchDepth = 6

// library loads a package and its children.
type library struct {
	folder   string
	findings *findings
	// shelf lists the packages in the folder, once a child is asked for by name.
	shelf    []shelved
	searched bool
	// loaded is keyed by location. It holds nil for an unsound package.
	loaded map[string]*operator
	// chain holds the package being loaded and its ancestors.
	chain []*operator
}

type shelved struct {
	location
	heading operatorSpec
	version *semver.Version
}

func newLibrary(folder string, f *findings) *library {
	return &library{folder: folder, findings: f, loaded: map[string]*operator{}}
}

// load returns nil if the package or any below it is unsound.
func (l *library) load(at location) *operator {
	if o, ok := l.loaded[at.name]; ok {
		return o
	}
	faultsBefore := len(l.findings.faults)
	o := readOperator(at, l.findings)
	if o != nil && l.isAncestor(o) {
		return nil
	}
	if o != nil && (!l.loadChildren(o) || len(l.findings.faults) > faultsBefore) {
		o = nil
	}
	if o != nil {
		if err := o.computeDigest(); err != nil {
			l.findings.add(err)
		}
	}
	l.loaded[at.name] = o
	return o
}

// isAncestor goes by what a package says it is, as links give one folder any number of paths.
func (l *library) isAncestor(o *operator) bool {
	start := slices.IndexFunc(l.chain, func(above *operator) bool {
		return above.Name.text == o.Name.text && above.OperatorVersion.text == o.OperatorVersion.text && above.AppVersion.text == o.AppVersion.text
	})
	if start < 0 {
		return false
	}
	var cycle []string
	for _, above := range l.chain[start:] {
		cycle = append(cycle, above.Name.text)
	}
	l.findings.failf(l.chain[len(l.chain)-1].at(), "packages may not contain themselves: %s -> %s", strings.Join(cycle, " -> "), o.Name)
	return true
}

func (l *library) loadChildren(parent *operator) (sound bool) {
	l.chain = append(l.chain, parent)
	defer func() { l.chain = l.chain[:len(l.chain)-1] }()
	sound = true
	for _, name := range names(parent.tasks) {
		task := parent.tasks[name]
		if task.Kind.text != childTask || task.Spec.Package.text == "" {
			continue
		}
		at, err := l.find(parent, task)
		if err != nil {
			l.findings.failf(parent.at(task.Spec.Package), "the child package %s: %v", task.Spec.Package, err)
			sound = false
			continue
		}
		child := l.load(at)
		if child == nil {
			sound = false
			continue
		}
		if wanted := task.Spec.OperatorVersion; !sameVersion(wanted.text, child.OperatorVersion.text) {
			l.findings.warnf(parent.at(wanted), "the task %q asks for version %s, and gets %s from %s", name, wanted, child.OperatorVersion, at.name)
		}
		parent.children[name] = child
	}
	return sound
}

func (l *library) find(parent *operator, task *taskSpec) (location, error) {
	reference := task.Spec.Package.text
	switch {
	case strings.Contains(reference, "://"):
		file := path.Base(reference)
		if l.folder == "" {
			return location{}, fmt.Errorf("children are not downloaded; put %s in a folder, and name that with --packages", file)
		}
		return openOnDisk(filepath.Join(l.folder, file))
	case !strings.Contains(reference, "/") && !strings.HasSuffix(reference, ".tgz") && reference != "." && reference != "..":
		return l.findByName(task)
	case parent.dir != "" && filepath.IsAbs(reference):
		return openOnDisk(reference)
	case parent.dir != "":
		return openOnDisk(filepath.Join(parent.dir, filepath.FromSlash(reference)))
	}
	within := path.Clean(reference)
	if !fs.ValidPath(within) {
		return location{}, fmt.Errorf("the path leaves %s, which is not a folder on disk; unpack it beside its children", parent.name)
	}
	name := parent.origin(within, 0).File
	if strings.HasSuffix(within, ".tgz") {
		return openArchive(name, func() (fs.File, error) { return parent.fsys.Open(within) })
	}
	fsys, err := fs.Sub(parent.fsys, within)
	if err != nil {
		return location{}, err
	}
	return asPackage(location{fsys: fsys, name: name})
}

func openOnDisk(name string) (location, error) {
	if info, err := os.Stat(name); err == nil && info.IsDir() {
		return asPackage(location{fsys: os.DirFS(name), name: name, dir: name})
	}
	return openArchive(name, func() (fs.File, error) { return os.Open(name) })
}

func openArchive(name string, open func() (fs.File, error)) (location, error) {
	data, err := readAtMost(open, archive.MaxSize)
	if err != nil {
		return location{}, fmt.Errorf("%s: %w", name, err)
	}
	fsys, err := archive.Open(data)
	if err != nil {
		return location{}, fmt.Errorf("%s: %w", name, err)
	}
	return asPackage(location{fsys: fsys, name: name})
}

func asPackage(at location) (location, error) {
	if !Is(at.fsys) {
		return location{}, fmt.Errorf("%s holds no KUDO package", at.name)
	}
	return at, nil
}

// findByName returns the highest version that fits the task.
func (l *library) findByName(task *taskSpec) (location, error) {
	spec := task.Spec
	if l.folder == "" {
		return location{}, fmt.Errorf("repositories are not searched; put %s in a folder, and name that with --packages", spec.Package)
	}
	if !l.searched {
		if _, err := os.ReadDir(l.folder); err != nil {
			return location{}, err
		}
		l.search(l.folder, 0)
		slices.SortStableFunc(l.shelf, func(a, b shelved) int { return b.version.Compare(a.version) })
		l.searched = true
	}
	var others []string
	known := map[string]bool{}
	for _, s := range l.shelf {
		known[s.heading.Name.text] = true
		if s.heading.Name.text != spec.Package.text {
			continue
		}
		if sameVersion(spec.OperatorVersion.text, s.heading.OperatorVersion.text) && sameVersion(spec.AppVersion.text, s.heading.AppVersion.text) {
			return s.location, nil
		}
		others = append(others, versions(s.heading.OperatorVersion, s.heading.AppVersion))
	}
	if len(others) > 0 {
		return location{}, fmt.Errorf("the task asks for %s, and %s has only %s",
			versions(spec.OperatorVersion, spec.AppVersion), l.folder, strings.Join(others, ", "))
	}
	return location{}, fmt.Errorf("%s has no package of that name%s", l.folder, suggest(spec.Package.text, names(known)))
}

// search shelves the packages in and under a folder.
func (l *library) search(folder string, depth int) {
	l.shelve(folder)
	entries, err := os.ReadDir(folder)
	if err != nil {
		l.findings.warnf(manifest.Origin{File: folder}, "not searched for packages: %v", err)
	}
	for _, entry := range entries {
		name := filepath.Join(folder, entry.Name())
		switch {
		case strings.HasPrefix(entry.Name(), "."):
		case entry.IsDir() && depth < maxSearchDepth:
			l.search(name, depth+1)
		case strings.HasSuffix(name, ".tgz") || entry.Type() == fs.ModeSymlink:
			l.shelve(name)
		}
	}
}

// shelve passes over whatever is not a package, as the folder may hold anything.
func (l *library) shelve(name string) {
	at, err := openOnDisk(name)
	found := shelved{location: at}
	if err != nil || !at.decode(operatorFile, &found.heading, &findings{}) {
		return
	}
	if found.version, err = semver.NewVersion(found.heading.OperatorVersion.text); err == nil {
		l.shelf = append(l.shelf, found)
	}
}

// sameVersion is true if none is wanted.
func sameVersion(wanted, have string) bool {
	a, errWanted := semver.NewVersion(wanted)
	b, errHave := semver.NewVersion(have)
	return wanted == "" || wanted == have || errWanted == nil && errHave == nil && a.Equal(b)
}

func versions(operatorVersion, appVersion word) string {
	if appVersion.text == "" {
		return operatorVersion.text
	}
	return strings.TrimSpace(operatorVersion.text + " (app " + appVersion.text + ")")
}
