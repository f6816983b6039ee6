package ui

import (
	"encoding/json"
	"strings"

	"go.yaml.in/yaml/v2"

	"github.com/settle/settle/internal/text"
	"github.com/settle/settle/manifest"
)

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
		// Version 2 writes the YAML 1.1 that kubectl reads.
		document, err := yaml.Marshal(object.Object)
		if err != nil {
			return "", object.Errorf("%v", err)
		}
		out.WriteString("---\n")
		if object.Origin.File != "" {
			out.WriteString("# Source: " + strings.Join(strings.Fields(text.Line(object.Origin.File)), " ") + "\n")
		}
		out.Write(document)
	}
	return out.String(), nil
}
