package auto

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/settle/settle/internal/download"
	"github.com/settle/settle/internal/textfile"
	"github.com/settle/settle/source/helm"
	"github.com/settle/settle/source/kudo"
)

// Options say where to read from, and how to render each format. The zero value is ready to use.
type Options struct {
	// Dir is the folder from which relative paths start, in the names and in the options below.
	// The default is the working directory. It does not confine: a path or a link may lead out of it.
	Dir string
	// Stdin is what "-" reads, as a name or as a file of Helm values or patches. Without it, "-" is an error.
	Stdin io.Reader
	// Helm goes to every chart. Its CAFile and PlainHTTP serve all downloads, and its Version all OCI artifacts.
	Helm helm.Options
	// KUDO goes to the package. Its Dir is ignored.
	KUDO kudo.Options
	// Patches are files of kustomize's patches for the objects of all the sources, as package kustomize applies them.
	Patches []string
}

// path starts a relative path at Dir, and leaves any other name as it is.
func (o Options) path(name string) string {
	if o.Dir == "" || name == "" || name == "-" || download.IsURL(name) {
		return name
	}
	return textfile.PathFrom(o.Dir, name)
}

type option struct {
	name  string
	given bool
}

// checkOptions refuses options that no source takes. Ignoring a value would deploy something that was not asked for.
func (l *loader) checkOptions() error {
	h, k := l.options.Helm, l.options.KUDO
	return errors.Join(
		l.need("a Helm chart", func(p part) bool { return p.format == helmChart },
			option{"helm.Options.Values", len(h.Values) > 0},
			option{"helm.Options.Layers", len(h.Layers) > 0},
			option{"helm.Options.Set", len(h.Set) > 0},
			option{"helm.Options.SetString", len(h.SetString) > 0},
			option{"helm.Options.SetFile", len(h.SetFile) > 0},
			option{"helm.Options.SetJSON", len(h.SetJSON) > 0},
			option{"helm.Options.SetLiteral", len(h.SetLiteral) > 0},
			option{"helm.Options.ReuseValues", h.ReuseValues},
			option{"helm.Options.ResetValues", h.ResetValues},
			option{"helm.Options.SkipCRDs", h.SkipCRDs},
			option{"helm.Options.KubeVersion", h.KubeVersion != ""},
			option{"helm.Options.APIVersions", len(h.APIVersions) > 0}),
		l.need("a Helm chart or a kustomization", func(p part) bool { return p.format == helmChart || p.format == kustomization },
			option{"helm.Options.Verify", h.Verify},
			option{"helm.Options.Keyring", h.Keyring != ""}),
		l.need("the bare name of a chart", func(p part) bool { return p.fromRepo },
			option{"helm.Options.Repo", h.Repo != ""}),
		l.need("from a repository or registry", func(p part) bool { return p.versioned },
			option{"helm.Options.Version", h.Version != ""}),
		l.need("a KUDO package", func(p part) bool { return p.format == kudoPackage },
			option{"kudo.Options.Parameters", len(k.Parameters) > 0},
			option{"kudo.Options.ParameterFiles", len(k.ParameterFiles) > 0},
			option{"kudo.Options.Plan", k.Plan != ""},
			option{"kudo.Options.Packages", k.Packages != ""},
			option{"kudo.Options.PipeImage", k.PipeImage != ""}))
}

func (l *loader) need(what string, takes func(part) bool, options ...option) error {
	var given []string
	for _, o := range options {
		if o.given {
			given = append(given, o.name)
		}
	}
	if len(given) == 0 || slices.ContainsFunc(l.parts, takes) {
		return nil
	}
	return fmt.Errorf("%s would have no effect, as no source is %s", strings.Join(given, ", "), what)
}

func (l *loader) checkStdin() error {
	isStdin := func(pair string) bool { return strings.HasSuffix(pair, "=-") || strings.Contains(pair, "=-,") }
	forValues := slices.Contains(l.options.Helm.Values, "-") || slices.ContainsFunc(l.options.Helm.SetFile, isStdin)
	forValues = forValues || slices.ContainsFunc(l.options.Helm.Layers, func(layer helm.Layer) bool { return layer.File == "-" })
	if forValues && slices.Contains(l.args, "-") {
		return errors.New("standard input cannot be both a source and values; put one of them in a file")
	}
	if slices.Contains(l.options.Patches, "-") && (forValues || slices.Contains(l.args, "-")) {
		return errors.New("standard input cannot be both patches and a source or values; put one of them in a file")
	}
	return nil
}
