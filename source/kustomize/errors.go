package kustomize

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/settle/settle/internal/text"
	"github.com/settle/settle/manifest"
	"github.com/settle/settle/source"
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

// outages matches how net/http, kustomize and git say that a server is down. kustomize passes their errors on only as text.
var outages = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)` + strings.Join([]string{
		`(?:status code|returned error:) (?:5\d\d|408|429)\b`,
		`connection (?:refused|reset|timed out)|failed to connect to|network is unreachable|no route to host`,
		`i/o timeout|handshake timeout|timeout running|empty reply from server|Get "[^"]*": EOF`,
		`server misbehaving|temporary failure in name resolution`,
	}, "|"))
})

// explain does not wrap the error, as its text is not safe to show.
func (f *files) explain(err error) error {
	origin := manifest.Origin{File: f.kustomization()}
	message := err.Error()
	switch {
	case strings.Contains(message, "--enable-helm"):
		message = "a HelmChartInflationGenerator under generators needs the helm program; move its fields to an item of helmCharts"
	case strings.Contains(message, "external plugins disabled"):
		message = "it uses a plugin, which is a program of its own; run kustomize yourself and give its output as manifests"
	case strings.Contains(message, "no 'git' program"):
		message = "a remote base needs the git program; install it, or copy the base into the project"
	case strings.Contains(message, "invalid literal source"):
		message = "a generator has a literal that is not of the form KEY=VALUE"
	case strings.Contains(message, "has invalid utf8"):
		message = "a generator's env file is not UTF-8; save it as UTF-8"
	default:
		if f.held != nil {
			message = strings.ReplaceAll(message, f.held.mount, f.held.top.Name)
		} else {
			message = strings.ReplaceAll(message, f.root+string(filepath.Separator), filepath.Clean(f.dir)+string(filepath.Separator))
		}
		message = quotations().ReplaceAllLiteralString(message, text.Hidden)
		isOutage := f.held == nil && outages().MatchString(message)
		message = text.Line(text.NewMasker(f.secrets()).Mask(message))
		if isOutage {
			return fmt.Errorf("%s: %w: %s", origin, source.ErrUnavailable, message)
		}
	}
	return &manifest.Error{Origin: origin, Message: message}
}
