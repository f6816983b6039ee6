package helmfile

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/strvals"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/settle/settle/internal/projectfile"
	"github.com/settle/settle/internal/sops"
	"github.com/settle/settle/internal/textfile"
)

// layers are a release's values while they are gathered.
type layers struct {
	// items are for the project: names of files, and maps.
	items []any
	// merged is what Helm would have made of them, less the files that could not be read.
	merged     valueMap
	hasUnknown bool
}

// values returns the layers in helmfile's order: values, secrets, and then all that is set.
func (im *importer) values(s *state, r release) []any {
	l := &layers{merged: valueMap{}}
	for _, item := range slices.Concat(r.Values, r.Secrets) {
		switch item := item.(type) {
		case string:
			im.addFiles(l, s, r, item)
		case valueMap:
			if len(item) > 0 {
				l.items = append(l.items, item)
				l.merged = loader.MergeMaps(l.merged, runtime.DeepCopyJSON(item))
			}
		}
	}
	if set := im.setValues(l, s, r); len(set) > 0 {
		l.items = append(l.items, set)
	}
	return l.items
}

func (im *importer) addFiles(l *layers, s *state, r release, pattern string) {
	if isRemote(pattern) {
		l.items = append(l.items, im.url(r, "values", pattern))
		l.hasUnknown = true
		return
	}
	pattern = r.ValuesPathPrefix + pattern
	files, _ := filepath.Glob(textfile.PathFrom(s.dir, pattern)) // A bad pattern matches nothing.
	if len(files) == 0 {
		if r.MissingFileHandler != "" && r.MissingFileHandler != "Error" {
			im.note(r.Name, "values", "%s does not exist and is left out, as missingFileHandler allows", im.path(s, pattern))
			return
		}
		files = []string{textfile.PathFrom(s.dir, pattern)}
	}
	for _, file := range files {
		name := im.relative(file)
		if strings.HasSuffix(file, ".gotmpl") {
			im.note(r.Name, "values", `%s is a template and is left out; import the output of "helmfile build --embed-values" instead`, name)
			l.hasUnknown = true
			continue
		}
		l.items = append(l.items, name)
		data, err := readText(file)
		if err != nil {
			im.note(r.Name, "values", "%s cannot be read: %v", name, err)
		}
		if reference.Match(data) {
			im.note(r.Name, "values", "%s has ref+ references, which settle would pass on as they are; encrypt the values with SOPS, or give them as ${env.NAME}", name)
		}
		values, parseErr := loader.LoadValues(bytes.NewReader(data))
		if err != nil || parseErr != nil || sops.Check(data) != nil {
			l.hasUnknown = true
			continue
		}
		l.merged = loader.MergeMaps(l.merged, values)
	}
}

func readText(file string) ([]byte, error) {
	data, err := textfile.Read(file, projectfile.MaxSize)
	if err != nil {
		return nil, err
	}
	return textfile.Clean(data)
}

// escaper is how helmfile keeps a name or a value in one piece for Helm's --set.
var escaper = strings.NewReplacer("{", `\{`, "}", `\}`, ",", `\,`)

// assignment is one of Helm's --set flags.
type assignment struct {
	name  string
	apply func(into valueMap) error
}

// setValues returns a map that has the effect of set and setString. One that sets an item of a list needs the whole list.
func (im *importer) setValues(l *layers, s *state, r release) valueMap {
	touched := valueMap{}
	for _, a := range im.assignments(s, r) {
		// Helm's errors quote the value.
		if a.apply(l.merged) != nil || a.apply(touched) != nil {
			im.note(r.Name, "set", "%s cannot be applied to the values before it, and is left out", a.name)
		} else if l.hasUnknown && strings.Contains(a.name, "[") {
			im.note(r.Name, "set", "%s changes a list that an encrypted or unread file may have too; check that the project has the whole list", a.name)
		}
	}
	return pick(l.merged, touched)
}

// assignments are in Helm's order: --set, --set-string, --set-file.
func (im *importer) assignments(s *state, r release) []assignment {
	var plain, files []assignment
	for i, set := range slices.Concat(r.Set, r.SetString) {
		parse := strvals.ParseInto
		if i >= len(r.Set) {
			parse = strvals.ParseIntoString
		}
		flag := escaper.Replace(set.Name) + "="
		switch {
		case set.Value != "":
			flag += escaper.Replace(set.Value)
		case set.File != "":
			data, err := readText(textfile.PathFrom(s.dir, set.File))
			if err != nil {
				im.note(r.Name, "set", "%s is left out, as %s cannot be read: %v", set.Name, im.path(s, set.File), err)
				continue
			}
			im.note(r.Name, "set", "%s is a copy of %s, and will not follow changes to it", set.Name, im.path(s, set.File))
			content := strvals.RunesValueReader(func([]rune) (any, error) { return string(data), nil })
			files = append(files, assignment{set.Name, func(into valueMap) error { return strvals.ParseIntoFile(flag+"file", into, content) }})
			continue
		case len(set.Values) > 0:
			var items []string
			for _, item := range set.Values {
				items = append(items, escaper.Replace(item))
			}
			flag += fmt.Sprintf("{%s}", strings.Join(items, ","))
		default:
			// helmfile passes nothing for an empty value.
			continue
		}
		plain = append(plain, assignment{set.Name, func(into valueMap) error { return parse(flag, into) }})
	}
	return append(plain, files...)
}

// pick returns the parts of values that have a key in shape.
func pick(values, shape valueMap) valueMap {
	picked := valueMap{}
	for key, inner := range shape {
		value, found := values[key]
		innerShape, isShapeMap := inner.(valueMap)
		if innerValues, isMap := value.(valueMap); isMap && isShapeMap {
			value = pick(innerValues, innerShape)
		}
		if found {
			picked[key] = value
		}
	}
	return picked
}
