package auto

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/settle/settle/manifest"
	"github.com/settle/settle/source"
)

// withValuesHint adds to the error of a file that seems to hold a chart's values, which Helm's own -f takes.
func withValuesHint(p part, all []part, input source.Input, err error) error {
	first, isFault := errors.AsType[*manifest.Error](err)
	if !isFault || p.format != plainManifests || len(input.Objects) > 0 || first.Origin.File != p.name {
		return err
	}
	isNoObject := strings.Contains(first.Message, "no apiVersion") || strings.HasPrefix(first.Message, "apiVersion is missing")
	hasChart := slices.ContainsFunc(all, func(other part) bool { return other.format == helmChart })
	if !isNoObject || !hasChart && !strings.Contains(path.Base(p.name), "values") {
		return err
	}
	return errors.Join(err, fmt.Errorf("if that file holds a chart's values, set helm.Options.Values to %q", p.name))
}
