// Package helmfile turns the output of "helmfile build" into a project's file.
//
// That output has helmfile's templates, bases and one environment already worked out, so the project is of that environment.
package helmfile

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/settle/settle/internal/record"
	"github.com/settle/settle/internal/text"
	"github.com/settle/settle/internal/textfile"
	"github.com/settle/settle/manifest"
)

// Options say what project to make. The zero value is ready to use.
type Options struct {
	// Name is the project's. The default comes from the name of Dir.
	Name string
	// Dir is the folder in which the project's file will be saved, and from which its paths start.
	// The default is the working directory.
	Dir string
}

// Result is an imported project.
type Result struct {
	// File is the project as YAML, with the notes as comments. It holds in clear whatever values the input held.
	File  []byte
	Notes []Note
}

// Note is something that was not carried over, or that needs a look. It quotes no chart's value.
type Note struct {
	// Releases is empty for a note about the whole helmfile.
	Releases []string
	// Key is helmfile's.
	Key     string
	Message string
}

// String is one line.
func (n Note) String() string {
	switch len(n.Releases) {
	case 0:
		return text.Line(n.Key + ": " + n.Message)
	case 1:
		return text.Line(n.Key + " of " + n.Releases[0] + ": " + n.Message)
	}
	// The list may be long, so it comes last.
	return text.Line(fmt.Sprintf("%s of %d releases: %s (%s)", n.Key, len(n.Releases), n.Message, strings.Join(n.Releases, ", ")))
}

// Import converts data, which name stands for in errors. It reads the local files of values that the releases name,
// as "set" can change a part of a list in them. It runs nothing and fetches nothing.
func Import(name string, data []byte, o Options) (*Result, error) {
	dir, err := filepath.Abs(o.Dir)
	if err != nil {
		return nil, err
	}
	o.Name = cmp.Or(o.Name, toName(filepath.Base(dir)), "platform")
	if err := record.CheckName(o.Name); err != nil {
		return nil, fmt.Errorf("%.80q cannot name a project: %w", o.Name, err)
	}
	states, err := parse(name, data)
	if err != nil {
		return nil, err
	}
	im := &importer{states: states, dir: textfile.RealPath(dir)}
	placeStates(states, im.dir)
	apps := im.apps()
	if len(apps) == 0 {
		return nil, &manifest.Error{Origin: manifest.Origin{File: name}, Message: "it has no releases; check the environment and the selectors that helmfile was given"}
	}
	file, err := im.write(o.Name, apps)
	if err != nil {
		return nil, err
	}
	return &Result{File: file, Notes: im.notes}, nil
}

type importer struct {
	states []*state
	// dir is where the project's paths start.
	dir   string
	notes []Note
}

// note gathers the releases that have the same thing to say. The release is empty for the whole helmfile.
func (im *importer) note(release, key, format string, args ...any) {
	message := fmt.Sprintf(format, args...)
	i := slices.IndexFunc(im.notes, func(n Note) bool {
		return n.Key == key && n.Message == message && (release == "") == (len(n.Releases) == 0)
	})
	if i < 0 {
		i = len(im.notes)
		im.notes = append(im.notes, Note{Key: key, Message: message})
	}
	if release != "" && !slices.Contains(im.notes[i].Releases, release) {
		im.notes[i].Releases = append(im.notes[i].Releases, release)
	}
}

// toName returns the nearest name that a project or an app can have. It is empty if there is none.
func toName(s string) string {
	const longest = 56 // A number may follow.
	words := strings.FieldsFunc(strings.ToLower(s), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	name := strings.Join(words, "-")
	return strings.TrimRight(name[:min(len(name), longest)], "-")
}
