package kudo

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/settle/settle/internal/archive"
	"github.com/settle/settle/internal/bundle"
	"github.com/settle/settle/internal/textfile"
)

// library loads a package and its children.
type library struct {
	folder   string
	offered  map[string]fs.FS
	findings *findings
	// candidates lists the packages that are offered or in the folder, once a child is asked for by name.
	candidates []candidate
	searched   bool
	// loaded is keyed by location. It holds nil for an unsound package.
	loaded map[string]*operator
	// chain holds the package being loaded and its ancestors.
	chain []*operator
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
	if o == nil || !l.loadChildren(o) || len(l.findings.faults) > faultsBefore {
		l.loaded[at.name] = nil
		return nil
	}
	o.computeDigest()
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
			return location{}, fmt.Errorf("children are not downloaded; put %s in a folder, and name that with kudo.Options.Packages", file)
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
	if folder, isBundle := parent.fsys.(bundle.Folder); isBundle {
		return findInBundle(folder, within)
	}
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

// findInBundle lets a child lie beside its parent, as it may on disk.
func findInBundle(parent bundle.Folder, reference string) (location, error) {
	child, isInside := parent.At(reference)
	switch {
	case !isInside:
		return location{}, fmt.Errorf("the path leaves %s; add the child to that", parent.Name)
	case strings.HasSuffix(reference, ".tgz"):
		return openArchive(child.String(), func() (fs.File, error) { return child.All.Open(child.Dir) })
	}
	return asPackage(location{fsys: child, name: child.String()})
}

func openOnDisk(name string) (location, error) {
	if info, err := os.Stat(name); err == nil && info.IsDir() {
		return asPackage(location{fsys: os.DirFS(name), name: name, dir: name})
	}
	return openArchive(name, func() (fs.File, error) { return os.Open(name) })
}

func openArchive(name string, open func() (fs.File, error)) (location, error) {
	data, err := textfile.ReadOpened(open, archive.MaxSize)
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
