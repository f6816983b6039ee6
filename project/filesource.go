package project

import (
	"cmp"
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/settle/settle/internal/fault"
	"github.com/settle/settle/internal/projectfile"
	"github.com/settle/settle/internal/text"
	"github.com/settle/settle/source"
	"github.com/settle/settle/source/auto"
)

// fileSource is the source of an app from a project's file. Its errors name the file's keys
// in place of Go's options, and hold nothing that came from the process's environment.
type fileSource struct {
	from source.Source
	env  envValues
	// incomplete says which variables are unset, in an app that was not meant to be rendered.
	incomplete error
}

func newFileSource(s projectfile.Settings, env envValues) *fileSource {
	return &fileSource{from: auto.New(s.Sources, s.Options), env: env, incomplete: s.SourceErr}
}

// Load implements [source.Loader].
func (s *fileSource) Load(ctx context.Context, target source.Target) error {
	loader, canLoad := s.from.(source.Loader)
	if s.incomplete != nil || !canLoad {
		return s.incomplete
	}
	return fault.Reword(loader.Load(ctx, target), s.reword)
}

// Render implements [source.Source].
func (s *fileSource) Render(ctx context.Context, target source.Target) (source.Input, error) {
	if s.incomplete != nil {
		return source.Input{}, s.incomplete
	}
	input, err := s.from.Render(ctx, target)
	// The record keeps these, so that the old side of a diff is still masked once a variable has changed.
	input.Decrypted = append(input.Decrypted, s.env.secrets()...)
	for i, warning := range input.Warnings {
		input.Warnings[i] = s.reword(warning)
	}
	return input, fault.Reword(err, s.reword)
}

func (s *fileSource) reword(message string) string { return s.env.hide(withKeys(message)) }

// keyOf has the file's key for each option of a source that the file can set.
var keyOf = map[string]string{
	"helm.Options.APIVersions":    "apiVersions",
	"helm.Options.CAFile":         "caFile",
	"helm.Options.Keyring":        "keyring",
	"helm.Options.KubeVersion":    "kubeVersion",
	"helm.Options.Layers":         "values",
	"helm.Options.PlainHTTP":      "plainHTTP",
	"helm.Options.Repo":           "repo",
	"helm.Options.ResetValues":    "resetValues",
	"helm.Options.ReuseValues":    "reuseValues",
	"helm.Options.SkipCRDs":       "skipCRDs",
	"helm.Options.Values":         "values",
	"helm.Options.Verify":         "verify",
	"helm.Options.Version":        "version",
	"kudo.Options.Packages":       "packages",
	"kudo.Options.ParameterFiles": "parameterFiles",
	"kudo.Options.Parameters":     "parameters",
	"kudo.Options.PipeImage":      "pipeImage",
}

var optionName = regexp.MustCompile(`\b((?:helm|kudo)\.Options\.\w+)(?:\[\d+\])?`)

func withKeys(message string) string {
	return optionName.ReplaceAllStringFunc(message, func(match string) string {
		if key, isKey := keyOf[optionName.FindStringSubmatch(match)[1]]; isKey {
			return `"` + key + `"`
		}
		return match
	})
}

// envValues are the variables of the process's environment that one app uses, by name.
type envValues map[string]string

func newEnvValues(names []string, getenv func(string) string) envValues {
	env := envValues{}
	for _, name := range names {
		env[name] = getenv(name)
	}
	return env
}

// hide puts each variable's name back in place of its value, and masks the value where it is short or encoded.
func (e envValues) hide(message string) string {
	longestFirst := slices.SortedFunc(maps.Keys(e), func(a, b string) int {
		return cmp.Or(len(e[b])-len(e[a]), strings.Compare(a, b))
	})
	var replacements []string
	for _, name := range longestFirst {
		if !text.IsShort(e[name]) {
			replacements = append(replacements, e[name], "${env."+name+"}")
		}
	}
	message = strings.NewReplacer(replacements...).Replace(message)
	return text.NewMasker(slices.Collect(maps.Values(e))).Mask(message)
}

// secrets are masked in all output. The others are not, or a diff would hide an image's tag.
func (e envValues) secrets() []string {
	var secrets []string
	for _, name := range slices.Sorted(maps.Keys(e)) {
		if text.LooksSecret(name) {
			secrets = append(secrets, e[name])
		}
	}
	return secrets
}
