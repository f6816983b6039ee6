package kustomize

import (
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/settle/settle/internal/text"
	"github.com/settle/settle/manifest"
)

// quotations matches the places where kustomize prints its input: a patch, an object, a literal or a part of one.
var quotations = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)` + strings.Join([]string{
		"`.*`",
		`\[patch: ".*"\]`,
		`(?:map\[|\{).*[\]}]`,
		`literal sources? .*(?:\]|, expected)`,
		`anchor '[^']*'`,
		`evalsymlink failure on '[^']*(?:\n|\{|: ).*`, // An inline patch that does not parse is tried as a path.
		`(?:[Nn]ode contents|[Vv]alue):.*`,
	}, "|"))
})

// explain does not wrap the error, as its text is not safe to show.
func (f *files) explain(err error) error {
	message := err.Error()
	switch {
	case strings.Contains(message, "--enable-helm"):
		message = "helmCharts needs the helm program; give the chart as a source of its own, or pipe the output of `kustomize build --enable-helm` to -f -"
	case strings.Contains(message, "external plugins disabled"):
		message = "it uses a plugin, which is a program of its own; run kustomize yourself and pipe its output to -f -"
	case strings.Contains(message, "no 'git' program"):
		message = "a remote base needs the git program; install it, or copy the base into the project"
	case strings.Contains(message, "invalid literal source"):
		message = "a generator has a literal that is not of the form KEY=VALUE"
	case strings.Contains(message, "has invalid utf8"):
		message = "a generator's env file is not UTF-8; save it as UTF-8"
	default:
		message = strings.ReplaceAll(message, f.root+string(filepath.Separator), filepath.Clean(f.dir)+string(filepath.Separator))
		message = text.Line(mask(quotations().ReplaceAllLiteralString(message, text.Hidden), f.secrets()))
	}
	return &manifest.Error{Origin: manifest.Origin{File: kustomizationIn(f.dir)}, Message: message}
}

// mask hides a short value only where it stands as a word, or "a" would take the whole message with it.
func mask(message string, secrets map[string]bool) string {
	for _, secret := range text.SecretForms(slices.Collect(maps.Keys(secrets))) {
		if !strings.Contains(message, secret) {
			continue
		}
		if len(secret) >= 6 {
			message = strings.ReplaceAll(message, secret, text.Hidden)
		} else if word, err := regexp.Compile(`(^|\W)` + regexp.QuoteMeta(secret) + `(\W|$)`); err == nil {
			message = word.ReplaceAllString(message, "${1}"+text.Hidden+"${2}")
		}
	}
	return message
}
