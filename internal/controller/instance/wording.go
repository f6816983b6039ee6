package instance

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"github.com/settle/settle/internal/controller/api/kudo"
	"github.com/settle/settle/internal/text"
	"github.com/settle/settle/manifest"
	"github.com/settle/settle/report"
)

const (
	// maxShown fits an Event, which holds 1,024 bytes.
	maxShown = 1000
	// maxMessage leaves room there for the words around the library's.
	maxMessage = 700
)

// shown makes a whole message fit to show. The names in it come from the spec, and may hold anything.
func shown(message string) string { return text.Cut(text.Line(message), maxShown) }

// inSpecTerms turns the library's remedies, which name Go options, into what the user of an Instance can do.
var inSpecTerms = strings.NewReplacer(
	"apply without kudo.Options.Plan first", "trigger the plan that has not completed first",
	"run the plan that makes it, with kudo.Options.Plan", "trigger the plan that makes it",
	"apply again with the earlier value", "set the earlier value again",
	"the next apply", "the next change",
	"delete the app first", "uninstall it first",
	"kudo.Options.Values", "spec.parameters",
	"kudo.Options.Plan", "spec.planExecution",
	"kudo.Options.Children", "the namespace",
	"set DeleteOptions.NoHooks", "annotate the Instance "+kudo.SkipCleanupAnnotation+"=true",
	"set ApplyOptions.DeleteStuckPods, or run", "run",
	"\n", "; ",
)

// unusableRemedy matches a remedy that needs an option which an Instance does not have.
var unusableRemedy = regexp.MustCompile(`; [^;]*ApplyOptions\.[^;]*`)

// wording makes the library's text fit for a status, an Event and the log. The library masks the values that
// look secret. Here all are masked, as those who may read Events and logs need not be able to read the Instance.
type wording struct{ masker *text.Masker }

func newWording(key types.NamespacedName, found packages, parameters map[string]string) wording {
	var values []string
	for name, value := range parameters {
		// Masking 3 or true would garble counts and exit codes, and show the value by where it is missing.
		isOrdinary := text.IsShort(value) && !text.LooksSecret(name) || value == "true" || value == "false"
		if !isOrdinary {
			values = append(values, value)
		}
	}
	names := slices.Concat([]string{key.Name, key.Namespace}, slices.Collect(maps.Keys(found.byName)), slices.Collect(maps.Keys(parameters)))
	return wording{masker: text.NewMasker(values).Sparing(names)}
}

func (w wording) line(message string) string {
	if w.masker != nil {
		message = w.masker.Mask(message)
	}
	message = unusableRemedy.ReplaceAllString(inSpecTerms.Replace(message), "")
	return text.Cut(text.Line(message), maxMessage)
}

func (w wording) of(err error) string { return w.line(err.Error()) }

func (w wording) warning(warning report.Warning) string {
	if warning.Object == (manifest.Ref{}) {
		return w.line(warning.Message)
	}
	return w.line(warning.Object.String() + ": " + warning.Message)
}
