package load

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

type flag struct {
	name  string
	given bool
}

// checkOptions refuses options that no source takes. Ignoring --set would deploy something other than what was asked for.
func (l *loader) checkOptions() error {
	h, k := l.options.Helm, l.options.KUDO
	return errors.Join(
		l.need("a Helm chart", func(p part) bool { return p.format == helmChart },
			flag{"--values", len(h.Values) > 0},
			flag{"--set", len(h.Set) > 0},
			flag{"--set-string", len(h.SetString) > 0},
			flag{"--set-file", len(h.SetFile) > 0},
			flag{"--set-json", len(h.SetJSON) > 0},
			flag{"--set-literal", len(h.SetLiteral) > 0},
			flag{"--skip-crds", h.SkipCRDs},
			flag{"--kube-version", h.KubeVersion != ""},
			flag{"--api-versions", len(h.APIVersions) > 0}),
		l.need("the bare name of a chart", func(p part) bool { return p.fromRepo },
			flag{"--repo", h.Repo != ""}),
		l.need("from a repository or registry", func(p part) bool { return p.versioned },
			flag{"--version", h.Version != ""}),
		l.need("a KUDO package", func(p part) bool { return p.format == kudoPackage },
			flag{"-p", len(k.Parameters) > 0},
			flag{"-P", len(k.ParameterFiles) > 0},
			flag{"--plan", k.Plan != ""},
			flag{"--packages", k.Packages != ""},
			flag{"--pipe-image", k.PipeImage != ""}))
}

func (l *loader) need(what string, takes func(part) bool, flags ...flag) error {
	var given []string
	for _, f := range flags {
		if f.given {
			given = append(given, f.name)
		}
	}
	if len(given) == 0 || slices.ContainsFunc(l.parts, takes) {
		return nil
	}
	return fmt.Errorf("%s would have no effect, as nothing given with -f is %s", strings.Join(given, ", "), what)
}

func (l *loader) checkStdin() error {
	isStdin := func(pair string) bool { return strings.HasSuffix(pair, "=-") || strings.Contains(pair, "=-,") }
	if slices.Contains(l.args, "-") && (slices.Contains(l.options.Helm.Values, "-") || slices.ContainsFunc(l.options.Helm.SetFile, isStdin)) {
		return errors.New("standard input cannot be both a source and values; put one of them in a file")
	}
	return nil
}
