package ui

import (
	"encoding/json"
	"slices"
	"strings"

	"go.yaml.in/yaml/v2"

	"github.com/settle/settle/internal/text"
	"github.com/settle/settle/manifest"
)

// Rendered is objects, and the format in which [Manifests] is to write them.
type Rendered struct {
	Objects []manifest.Object
	Format  Format
}

func (d *Display) printRendered(r Rendered) error {
	for object := range slices.Chunk(r.Objects, 1) {
		document, err := Manifests(object, r.Format)
		if err != nil {
			return err
		}
		d.out.printExactly(document)
		if err := d.out.flush(); err != nil {
			return err
		}
	}
	return nil
}

// Manifests writes objects as YAML documents, or for [JSON] one to a line.
func Manifests(objects []manifest.Object, format Format) (string, error) {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	for _, object := range objects {
		if format == JSON {
			if err := encoder.Encode(object.Object); err != nil {
				return "", object.Errorf("%v", err)
			}
			continue
		}
		document, err := marshalYAML(object.Object)
		if err != nil {
			return "", object.Errorf("%v", err)
		}
		out.WriteString("---\n")
		if object.Origin.File != "" {
			out.WriteString("# Source: " + strings.Join(strings.Fields(text.Line(object.Origin.File)), " ") + "\n")
		}
		out.Write(document)
	}
	if format == JSON {
		return text.JSON(out.String()), nil
	}
	return out.String(), nil
}

// marshalYAML uses version 2 of the library, which writes the YAML 1.1 that kubectl reads.
func marshalYAML(object map[string]any) ([]byte, error) {
	if !hasMergeKey(object) {
		return yaml.Marshal(object)
	}
	// The library leaves this key unquoted, which would make a merge of it. JSON is YAML too.
	document, err := json.MarshalIndent(object, "", "  ")
	return []byte(text.JSON(string(document)) + "\n"), err
}

func hasMergeKey(value any) bool {
	switch value := value.(type) {
	case []any:
		return slices.ContainsFunc(value, hasMergeKey)
	case map[string]any:
		for key, item := range value {
			if key == "<<" || hasMergeKey(item) {
				return true
			}
		}
	}
	return false
}
