package auto

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/settle/settle/internal/sops"
	"github.com/settle/settle/manifest"
)

// layers are a bundle's values, as the files that the formats read.
type layers struct {
	// names are in order, and no two are the same.
	names    []string
	contents map[string][]byte
	secrets  []string
}

func readLayers(all []Values) (layers, error) {
	l := layers{contents: map[string][]byte{}}
	var errs []error
	for _, values := range all {
		if slices.Contains([]string{"", "{}", "null"}, string(bytes.TrimSpace(values.Data))) {
			continue
		}
		name := cmp.Or(values.Name, "values")
		for l.contents[name] != nil {
			name += " (again)"
		}
		var secrets []string
		err := sops.CheckPackaged(values.Data)
		if err == nil && values.Secret {
			secrets, err = sops.Values(values.Data)
		}
		if err != nil {
			errs = append(errs, &manifest.Error{Origin: manifest.Origin{File: name}, Message: err.Error()})
			continue
		}
		l.names = append(l.names, name)
		l.contents[name] = values.Data
		l.secrets = append(l.secrets, secrets...)
	}
	return l, errors.Join(errs...)
}

func (l layers) read(_ context.Context, name string) ([]byte, error) { return l.contents[name], nil }

// checkUnused refuses values for a format that takes none. Ignoring them would deploy something that was not asked for.
func (l layers) checkUnused(p part) error {
	if len(l.names) == 0 {
		return nil
	}
	return fmt.Errorf("%s holds %s, and only a Helm chart or a KUDO package takes values; remove %s", p.name, p.format, l.names[0])
}
