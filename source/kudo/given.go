package kudo

import (
	"context"
	"maps"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/settle/settle/internal/textfile"
	"github.com/settle/settle/internal/yamlsyntax"
	"github.com/settle/settle/manifest"
	"github.com/settle/settle/source"
)

// setting is a value that this run gives a parameter.
type setting struct {
	value  string
	origin manifest.Origin
}

func (s *packageSource) readGiven(ctx context.Context, target source.Target, f *findings) map[string]setting {
	given := map[string]setting{}
	for name, value := range s.options.Values {
		given[name] = setting{value: value, origin: manifest.Origin{File: "kudo.Options.Values"}}
	}
	for _, file := range s.options.ParameterFiles {
		data, err := s.readParameterFile(ctx, target, file)
		if err != nil {
			f.add(err)
			continue
		}
		settings, faults := parseSettings(file, data)
		f.add(faults...)
		maps.Copy(given, settings)
	}
	for i, pair := range s.options.Parameters {
		switch name, value, found := strings.Cut(pair, "="); {
		case !found || name == "":
			// It may be a password that lost its name.
			f.failf(noOrigin, "kudo.Options.Parameters number %d must be NAME=VALUE", i+1)
		case value == "":
			// In a script this is more often an unset variable than a wish.
			f.failf(noOrigin, `kudo.Options.Parameters %s has no value; to make it empty, write %[1]s: "" in a file for kudo.Options.ParameterFiles`, name)
		default:
			given[name] = setting{value: value, origin: manifest.Origin{File: "kudo.Options.Parameters"}}
		}
	}
	return given
}

func (s *packageSource) readParameterFile(ctx context.Context, target source.Target, file string) ([]byte, error) {
	at := manifest.Origin{File: file}
	if _, kept := s.parameterFiles[file]; !kept {
		data, err := s.options.readFile(ctx, file)
		if err != nil {
			return nil, faultf(at, "%v", err)
		}
		s.parameterFiles[file] = data
	}
	data := s.parameterFiles[file]
	if len(data) == 0 && !target.AllowEmpty && s.options.ReadFile == nil && textfile.IsPipe(file) {
		return nil, faultf(at, "%v", textfile.ErrEmptyPipe)
	}
	data, err := target.Decrypt(ctx, file, data)
	if err != nil {
		return nil, err
	}
	data, err = textfile.Clean(data)
	if err != nil {
		return nil, faultf(at, "%v", err)
	}
	return data, nil
}

func (o Options) readFile(ctx context.Context, name string) ([]byte, error) {
	if o.ReadFile != nil {
		return o.ReadFile(ctx, name)
	}
	return textfile.Read(name, maxFileSize)
}

// parseSettings reads every document, so that files which were joined lose nothing. A later one wins.
func parseSettings(file string, data []byte) (_ map[string]setting, faults []error) {
	documents, err := yamlsyntax.Trees(string(data))
	if err != nil {
		return nil, []error{syntaxFault(file, data, err)}
	}
	nodes, room := map[string]yaml.Node{}, newAllowance()
	for _, document := range documents {
		root, faults := room.expandMap(file, document)
		if faults != nil {
			return nil, faults
		}
		var own map[string]yaml.Node
		if err := root.Decode(&own); err != nil {
			return nil, yamlFaults(file, err)
		}
		maps.Copy(nodes, own)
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
