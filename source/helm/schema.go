package helm

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
	chart "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/settle/settle/internal/download"
	"github.com/settle/settle/internal/text"
	"github.com/settle/settle/manifest"
	"github.com/settle/settle/source"
)

const (
	schemaFile = "values.schema.json"
	schemaURL  = "file:///" + schemaFile
)

// validate checks values against the schemas of a chart and its subcharts, with the library that Helm uses.
// Helm's own check prints the offending values, and follows references to local files.
func (c *chartFiles) validate(loaded *chart.Chart, values valueMap, prefix string, loader schemaLoader) error {
	var errs []error
	if loaded.Schema != nil {
		origin := manifest.Origin{File: c.origin(loaded.ChartFullPath() + "/" + schemaFile)}
		schema, err := compileSchema(loaded.Schema, loader)
		// The library's error does not unwrap.
		if load, ok := errors.AsType[*jsonschema.LoadURLError](err); ok && errors.Is(load.Err, source.ErrUnavailable) {
			return fmt.Errorf("%s: %w", origin, load.Err)
		}
		var faults []string
		if err != nil {
			faults = []string{"not a usable schema: " + err.Error()}
		} else if invalid, ok := errors.AsType[*jsonschema.ValidationError](schema.Validate(values)); ok {
			faults = describeFaults(invalid, ".Values"+prefix)
		}
		slices.Sort(faults)
		for _, fault := range slices.Compact(faults) {
			errs = append(errs, &manifest.Error{Origin: origin, Message: text.Line(fault)})
		}
	}
	for _, sub := range loaded.Dependencies() {
		if own, ok := values[sub.Name()].(valueMap); ok {
			errs = append(errs, c.validate(sub, own, prefix+"."+sub.Name(), loader))
		}
	}
	return errors.Join(errs...)
}

func compileSchema(data []byte, loader schemaLoader) (*jsonschema.Schema, error) {
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(loader)
	if err := compiler.AddResource(schemaURL, document); err != nil {
		return nil, err
	}
	return compiler.Compile(schemaURL)
}

// schemaLoader downloads what a schema refers to. One that is nil downloads nothing.
type schemaLoader func(url string) ([]byte, error)

func (s *chartSource) schemaLoader(ctx context.Context, c *chartFiles) schemaLoader {
	if c.bundled != nil {
		return nil
	}
	schemas := download.Files{Client: s.client}
	return func(url string) ([]byte, error) { return schemas.Read(ctx, url) }
}

func (download schemaLoader) Load(url string) (any, error) {
	switch scheme, _, _ := strings.Cut(url, ":"); {
	case scheme == "urn":
		// A URN names no place. As in Helm, it allows anything.
		return true, nil
	case download == nil:
		return nil, errors.New("a schema can refer only to itself here; copy the other into its $defs")
	case scheme == "http", scheme == "https":
		data, err := download(url)
		if err != nil {
			return nil, err
		}
		return jsonschema.UnmarshalJSON(bytes.NewReader(data))
	}
	return nil, errors.New("a schema can refer only to itself and to https URLs")
}

func describeFaults(fault *jsonschema.ValidationError, root string) []string {
	place := strings.Join(append([]string{root}, fault.InstanceLocation...), ".")
	var causes []string
	for _, cause := range fault.Causes {
		causes = append(causes, describeFaults(cause, root)...)
	}
	if len(causes) == 0 {
		return []string{place + ": " + describeFault(fault.ErrorKind)}
	}
	switch fault.ErrorKind.(type) {
	case *kind.AnyOf, *kind.OneOf:
		return []string{place + ": fits none of the allowed forms (" + strings.Join(causes, "; ") + ")"}
	}
	return causes
}

// describeFault uses the library's words, except where they would quote the value.
func describeFault(fault jsonschema.ErrorKind) string {
	switch fault := fault.(type) {
	case *kind.Pattern:
		return "must match the pattern " + fault.Want
	case *kind.Format:
		return "must have the format " + fault.Want
	case *kind.Minimum:
		return "must be at least " + fault.Want.RatString()
	case *kind.Maximum:
		return "must be at most " + fault.Want.RatString()
	case *kind.ExclusiveMinimum:
		return "must be more than " + fault.Want.RatString()
	case *kind.ExclusiveMaximum:
		return "must be less than " + fault.Want.RatString()
	case *kind.MultipleOf:
		return "must be a multiple of " + fault.Want.RatString()
	case *kind.InvalidJsonValue:
		return fmt.Sprintf("a %T is not a JSON value", fault.Value)
	}
	return fault.LocalizedString(message.NewPrinter(language.English))
}
