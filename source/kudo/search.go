package kudo

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/settle/settle/manifest"
)

// maxSearchDepth reaches repository/cassandra/3.11/operator from the root of KUDO's own collection, and a little further.
const maxSearchDepth = 6

// candidate is a package that was offered as a child, or found in the folder of children.
type candidate struct {
	location
	heading operatorSpec
	version *semver.Version
}

// findByName returns the highest version that fits the task.
func (l *library) findByName(task *taskSpec) (location, error) {
	spec := task.Spec
	if l.folder == "" && l.offered == nil {
		return location{}, fmt.Errorf("repositories are not searched; put %s in a folder, and name that with kudo.Options.Packages", spec.Package)
	}
	if !l.searched {
		if err := l.listCandidates(); err != nil {
			return location{}, err
		}
		l.searched = true
	}
	var others []string
	known := map[string]bool{}
	for _, s := range l.candidates {
		known[s.heading.Name.text] = true
		if s.heading.Name.text != spec.Package.text {
			continue
		}
		if sameVersion(spec.OperatorVersion.text, s.heading.OperatorVersion.text) && sameVersion(spec.AppVersion.text, s.heading.AppVersion.text) {
			return s.location, nil
		}
		others = append(others, versions(s.heading.OperatorVersion, s.heading.AppVersion))
	}
	place := cmp.Or(l.folder, "kudo.Options.Children")
	if len(others) > 0 {
		return location{}, fmt.Errorf("the task asks for %s, and %s has only %s",
			versions(spec.OperatorVersion, spec.AppVersion), place, strings.Join(others, ", "))
	}
	return location{}, fmt.Errorf("%s has no package of that name%s", place, suggest(spec.Package.text, names(known)))
}

// listCandidates puts the highest versions first.
func (l *library) listCandidates() error {
	if l.folder != "" {
		if _, err := os.ReadDir(l.folder); err != nil {
			return err
		}
		l.search(l.folder, 0)
	}
	for _, name := range names(l.offered) {
		l.addCandidate(location{fsys: l.offered[name], name: name})
	}
	slices.SortStableFunc(l.candidates, func(a, b candidate) int { return b.version.Compare(a.version) })
	return nil
}

// search finds the packages in and under a folder.
func (l *library) search(folder string, depth int) {
	l.addFromDisk(folder)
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
			l.addFromDisk(name)
		}
	}
}

// addFromDisk passes over whatever is not a package, as the folder may hold anything.
func (l *library) addFromDisk(name string) {
	if at, err := openOnDisk(name); err == nil {
		l.addCandidate(at)
	}
}

func (l *library) addCandidate(at location) {
	var heading operatorSpec
	if !at.decode(operatorFile, &heading, &findings{}) {
		return
	}
	if version, err := semver.NewVersion(heading.OperatorVersion.text); err == nil {
		l.candidates = append(l.candidates, candidate{location: at, heading: heading, version: version})
	}
}

// sameVersion is true if none is wanted.
func sameVersion(wanted, have string) bool {
	a, errWanted := semver.NewVersion(wanted)
	b, errHave := semver.NewVersion(have)
	return wanted == "" || wanted == have || errWanted == nil && errHave == nil && a.Equal(b)
}

func versions(operatorVersion, appVersion scalar) string {
	if appVersion.text == "" {
		return operatorVersion.text
	}
	return strings.TrimSpace(operatorVersion.text + " (app " + appVersion.text + ")")
}
