package render

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"testing/fstest"

	api "github.com/settle/settle/internal/controller/api/kudo"
	"github.com/settle/settle/source"
	"github.com/settle/settle/source/kudo"
)

// Instance is one of KUDO's Instances, with its packages.
type Instance struct {
	// Version names the Instance's own OperatorVersion among Versions. The others are those of its children.
	Version  string
	Versions map[string]api.OperatorVersionSpec
	// Parameters is the complete set, unless KeepParameters asks for those in the app's record.
	Parameters     map[string]string
	KeepParameters bool
	// Plan is empty if what has changed is to decide.
	Plan string
}

func (i *Instance) source() source.Source {
	return source.Func(func(ctx context.Context, target source.Target) (source.Input, error) {
		options := kudo.Options{Plan: i.Plan, Children: map[string]fs.FS{}}
		for name, spec := range i.Versions {
			files, err := packageFiles(spec)
			if err != nil {
				return source.Input{}, err
			}
			options.Children[name] = files
		}
		if !i.KeepParameters {
			// A nil map would keep the stored parameters.
			options.Values = map[string]string{}
			maps.Copy(options.Values, i.Parameters)
		}
		return kudo.New(options.Children[i.Version], i.Version, options).Render(ctx, target)
	})
}

type operatorFile struct {
	Name            string              `json:"name"`
	OperatorVersion string              `json:"operatorVersion"`
	AppVersion      string              `json:"appVersion"`
	Tasks           []api.Task          `json:"tasks"`
	Plans           map[string]api.Plan `json:"plans"`
}

type paramsFile struct {
	Parameters []parameter `json:"parameters"`
}

// parameter differs from an OperatorVersion's: its type has another key, and it is required unless it says otherwise.
type parameter struct {
	Name      string   `json:"name"`
	Type      string   `json:"type"`
	Default   *string  `json:"default"`
	Required  bool     `json:"required"`
	Immutable bool     `json:"immutable"`
	Trigger   string   `json:"trigger"`
	Enum      []string `json:"enum"`
}

// packageFiles returns the folder from which KUDO's client would make this OperatorVersion.
func packageFiles(spec api.OperatorVersionSpec) (fs.FS, error) {
	operator, err := asYAML(operatorFile{
		Name:            spec.Operator.Name,
		OperatorVersion: spec.Version,
		AppVersion:      spec.AppVersion,
		Tasks:           spec.Tasks,
		Plans:           spec.Plans,
	})
	if err != nil {
		return nil, err
	}
	var declared paramsFile
	for _, p := range spec.Parameters {
		declared.Parameters = append(declared.Parameters, parameter{
			Name:      p.Name,
			Type:      p.Type,
			Default:   p.Default,
			Required:  p.Required,
			Immutable: p.Immutable,
			Trigger:   p.Trigger,
			Enum:      p.Enum,
		})
	}
	params, err := asYAML(declared)
	if err != nil {
		return nil, err
	}

	files := fstest.MapFS{}
	for name, template := range spec.Templates {
		files[path.Join("templates", name)] = &fstest.MapFile{Data: []byte(template)}
	}
	files["operator.yaml"] = &fstest.MapFile{Data: operator}
	files["params.yaml"] = &fstest.MapFile{Data: params}
	return files, nil
}

// alteredByYAML matches the characters that JSON leaves as they are, and that YAML refuses or reads as a line break.
var alteredByYAML = regexp.MustCompile(`[\x{7f}-\x{9f}\x{feff}\x{fffe}\x{ffff}]`)

// asYAML writes JSON, in which every string is quoted, so that a default such as "on" or "1.10" stays as it is.
func asYAML(file any) ([]byte, error) {
	data, err := json.Marshal(file)
	return alteredByYAML.ReplaceAllFunc(data, func(character []byte) []byte {
		return fmt.Appendf(nil, `\u%04x`, []rune(string(character))[0])
	}), err
}
