package kudo

import (
	"io/fs"
	"maps"
	"os"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/settle/settle/manifest"
)

// setting is a value that this run gives a parameter.
type setting struct {
	value  string
	origin manifest.Origin
}

func readGiven(o Options, f *findings) map[string]setting {
	given := map[string]setting{}
	for _, file := range o.ParameterFiles {
		data, err := readAtMost(func() (fs.File, error) { return os.Open(file) }, maxFileSize)
		if err == nil {
			data, err = cleanText(data)
		}
		if err != nil {
			f.failf(manifest.Origin{File: file}, "%v", err)
			continue
		}
		settings, faults := parseSettings(file, data)
		f.add(faults...)
		maps.Copy(given, settings)
	}
	for i, pair := range o.Parameters {
		switch name, value, found := strings.Cut(pair, "="); {
		case !found || name == "":
			// It may be a password that lost its name.
			f.failf(nowhere, "-p number %d must be NAME=VALUE", i+1)
		case value == "":
			// In a script this is more often an unset variable than a wish.
			f.failf(nowhere, `-p %s has no value; to make it empty, write %s: "" in a -P file`, name, name)
		default:
			given[name] = setting{value: value, origin: manifest.Origin{File: "-p"}}
		}
	}
	return given
}

func parseSettings(file string, data []byte) (map[string]setting, []error) {
	root, faults := parseYAML(file, data)
	if faults != nil {
		return nil, faults
	}
	var nodes map[string]yaml.Node
	if err := root.Decode(&nodes); err != nil {
		return nil, yamlFaults(file, err)
	}
	settings := map[string]setting{}
	for _, name := range names(nodes) {
		node := nodes[name]
		at := manifest.Origin{File: file, Line: node.Line}
		switch value, err := valueText(&node); {
		case isNull(&node):
			faults = append(faults, faultf(at, `the parameter %s has no value; to make it empty, write ""`, name))
		case err != nil:
			faults = append(faults, faultf(at, "the parameter %s: %v", name, err))
		default:
			settings[name] = setting{value: value, origin: at}
		}
	}
	return settings, faults
}
