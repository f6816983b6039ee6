package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/pflag"

	"github.com/settle/settle/internal/textfile"
	"github.com/settle/settle/manifest"
	"github.com/settle/settle/status"
	"github.com/settle/settle/status/cel"
)

// ruleFiles are the values of --rules.
type ruleFiles []string

func (files *ruleFiles) bind(flags *pflag.FlagSet) {
	flags.StringArrayVar((*[]string)(files), "rules", nil, "`FILE` of readiness rules in CEL; repeat for more")
}

// registry returns the built-in rules, overridden by the bundled catalogue and then by each file.
func (files ruleFiles) registry() (*status.Registry, error) {
	registry := status.NewRegistry()
	cel.Install(registry)
	var faults []error
	for _, name := range files {
		data, err := textfile.Read(name, manifest.MaxFileSize)
		if err != nil {
			err = fmt.Errorf("--rules: %s: %w", name, err)
		} else {
			err = cel.Load(registry, name, data)
		}
		faults = append(faults, err)
	}
	if err := errors.Join(faults...); err != nil {
		return nil, refuse(err)
	}
	return registry, nil
}
