package helm

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/strvals"

	"github.com/settle/settle/internal/download"
	"github.com/settle/settle/manifest"
)

type valueMap = map[string]any

// values merges what the user supplied. The parsers' errors quote values, so none is passed on.
func (o Options) values(ctx context.Context) (valueMap, error) {
	merged := valueMap{}
	var errs []error
	for _, file := range o.Values {
		values, err := o.valuesFile(ctx, file)
		errs = append(errs, err)
		merged = loader.MergeMaps(merged, values)
	}

	setJSON := func(entry string, into valueMap) error {
		if !strings.HasPrefix(strings.TrimSpace(entry), "{") {
			return strvals.ParseJSON(entry, into)
		}
		var values valueMap
		err := json.Unmarshal([]byte(entry), &values)
		maps.Copy(into, loader.MergeMaps(into, values))
		return err
	}
	setFile := func(entry string, into valueMap) error {
		return strvals.ParseIntoFile(entry, into, func(name []rune) (any, error) {
			data, err := o.ReadFile(ctx, string(name))
			if err != nil {
				errs = append(errs, fmt.Errorf("--set-file: %w", err))
			}
			return string(data), nil
		})
	}
	const pairs = `key=value pairs, with a comma inside a value as \,`
	for _, flag := range []struct {
		name, form string
		entries    []string
		set        func(string, valueMap) error
	}{
		{"--set-json", "key=JSON, or a JSON object", o.SetJSON, setJSON},
		{"--set", pairs, o.Set, strvals.ParseInto},
		{"--set-string", pairs, o.SetString, strvals.ParseIntoString},
		{"--set-file", "key=path pairs", o.SetFile, setFile},
		{"--set-literal", "key=value", o.SetLiteral, strvals.ParseLiteralInto},
	} {
		for i, entry := range flag.entries {
			if flag.set(entry, merged) == nil {
				continue
			}
			fault := "is not valid; write " + flag.form
			if flag.set(entry, valueMap{}) == nil {
				fault = "reaches into an earlier value that is not a map or list"
			}
			errs = append(errs, fmt.Errorf("%s %s %s", flag.name, describeEntry(entry, i), fault))
		}
	}
	return merged, errors.Join(errs...)
}

var leadingKey = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\w./\\\[\]-]+=[^=]`) })

// describeEntry names an entry by its first key. One with no key may be a bare value, so it goes by position.
func describeEntry(entry string, index int) string {
	if leadingKey().MatchString(entry) {
		key, _, _ := strings.Cut(entry, "=")
		return key + "=..."
	}
	return fmt.Sprintf("number %d", index+1)
}

func (o Options) valuesFile(ctx context.Context, file string) (valueMap, error) {
	data, err := o.ReadFile(ctx, file)
	if err != nil {
		return nil, fmt.Errorf("--values: %w", err)
	}
	name := download.Redact(file)
	if data, err = cleanText(data); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	values, err := loader.LoadValues(bytes.NewReader(data))
	if err != nil {
		return nil, valuesError(name, data)
	}
	return values, nil
}

// valuesError finds the place of a fault. Helm counts lines from the start of each document.
func valuesError(name string, data []byte) error {
	fault := &manifest.Error{Origin: manifest.Origin{File: name}, Message: "not a YAML map of values"}
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return fault
		}
		if err == nil {
			continue
		}
		fault.Message = `not valid YAML; quote any value that starts with a special character such as *`
		// The messages that have a line are the parser's fixed phrases.
		if rest, ok := strings.CutPrefix(err.Error(), "yaml: line "); ok {
			line, problem, _ := strings.Cut(rest, ": ")
			fault.Origin.Line, _ = strconv.Atoi(line)
			fault.Message = "not valid YAML: " + problem
		}
		return fault
	}
}
