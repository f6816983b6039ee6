package cel

import (
	"errors"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/settle/settle/manifest"
	"github.com/settle/settle/status"
)

const widgetRules = `- apiVersion: example.com/v1beta7
  kind: Widget
  inProgress: "!has(status.mood)"
  failed: status.mood == 'sad'
  current: status.mood == 'glad'
`

func loaded(t *testing.T, rules string) *status.Registry {
	t.Helper()
	r := installed()
	if err := Load(r, "rules.yaml", []byte(rules)); err != nil {
		t.Fatal(err)
	}
	return r
}

func TestFluxRulesInEveryWrapping(t *testing.T) {
	indented := "  " + strings.ReplaceAll(widgetRules, "\n", "\n  ")
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(widgetRules)
	if err != nil {
		t.Fatal(err)
	}
	for name, file := range map[string]string{
		"list":          widgetRules,
		"key":           "healthCheckExprs:\n" + widgetRules,
		"Kustomization": "kind: Kustomization\nspec:\n  prune: true\n  healthCheckExprs:\n" + indented,
		"documents":     "---\n# nothing\n---\n" + widgetRules + "---\n",
		"Windows":       "\ufeff" + strings.ReplaceAll(widgetRules, "\n", "\r\n"),
		"other case":    strings.NewReplacer("Widget", "widget", "example", "Example").Replace(widgetRules),
		"UTF-16":        utf16,
	} {
		t.Run(name, func(t *testing.T) {
			r := loaded(t, file)
			for fields, want := range map[string]string{
				"":                     "progressing",
				"status: {}":           "progressing",
				"status: {mood: meh}":  "progressing",
				"status: {mood: sad}":  "failed certain",
				"status: {mood: glad}": "ready",
				"status: {mood: glad, observedGeneration: 1}": "progressing",
			} {
				expect(t, r.Judge(status.Subject{Object: object(t, widget, fields)}), want, "")
			}
		})
	}
}

func TestRuleExtensions(t *testing.T) {
	r := loaded(t, `
- apiVersion: example.com/v1
  current: true
- apiVersion: example.com/v1
  kinds: [Widget, Gadget]
  suspended: spec.?asleep.orValue(false)
  failed: status.mood == 'sad'
  failureClass: suspect
  message: "'feeling ' + status.mood"
- apiVersion: networking.istio.io/v1
  current: false
- apiVersion: v1
  kind: ConfigMap
  current: has(data.done)
`)
	for _, c := range []struct{ kind, fields, want, message string }{
		{"example.com/v1 Other", "", "ready", ""},
		{"example.com/v1 Other", "status: {observedGeneration: 1}", "progressing", "generation 2"},
		{"example.com/v1 Gadget", "spec: {}, status: {mood: sad}", "progressing suspect", "feeling sad"},
		{widget, "spec: {}, status: {mood: fine, phase: Pending}", "progressing", "phase is Pending"},
		{widget, "spec: {asleep: true}", "suspended", "paused"},
		{"networking.istio.io/v1 Sidecar", "", "progressing", ""},
		{"v1 ConfigMap", "data: {}", "progressing", "has(data.done)"},
	} {
		expect(t, r.Judge(status.Subject{Object: object(t, c.kind, c.fields)}), c.want, c.message)
	}
	unwanted := status.Subject{Object: object(t, widget, "spec: {asleep: true}"), Manifest: object(t, widget, "spec: {}")}
	expect(t, r.Judge(unwanted), "progressing suspect", "manifest does not ask")
}

func TestBadRuleFiles(t *testing.T) {
	const head = "- apiVersion: example.com/v1\n"
	for file, want := range map[string]string{
		"":                                      "rules.yaml: there are no rules",
		"kind: Deployment\n":                    "rules.yaml:1: expected a list",
		"- text\n":                              "rules.yaml:1: a rule must be a map",
		"- current: 'true'\n":                   "rules.yaml:1: the rule needs an apiVersion",
		head:                                    "rules.yaml:1: the rule needs an expression",
		head + "  currrent: 'true'\n":           `rules.yaml:2: unknown key "currrent"`,
		head + "  current: a ==\n":              "rules.yaml:2: current: bad CEL",
		head + "  current: a ? b : c\n":         "rules.yaml:2: invalid YAML",
		head + "  current: !has(a.b)\n":         "rules.yaml:2: current starts with",
		head + "  current: ! has(a.b)\n":        "rules.yaml:2: current starts with",
		head + "  current: [a]\n":               "rules.yaml:2: current must be a string",
		head + "  message: 1 + 1\n":             "rules.yaml:2: message: the expression must give a string",
		head + "  failureClass: grave\n":        "rules.yaml:2: failureClass must be",
		head + "  kind: Widget.\n":              `rules.yaml:2: kind "Widget." can hold only`,
		head + "  kinds: [Widget Gadget]\n":     `rules.yaml:2: kind "Widget Gadget" can hold only`,
		"- apiVersion: example,com/v1\n":        "rules.yaml:1: apiVersion must look like",
		head + "  current: staus.up\n":          "rules.yaml:2: current: staus looks like a misspelling of status",
		head + "  message: it's not up\n":       "a message is an expression too",
		head + "\tcurrent: a\n":                 "indent with spaces",
		head + "  kinds: Widget\n":              "rules.yaml:2: kinds must be a list",
		head + "  current: a\n  current: b\n":   "rules.yaml:3: the key current is given twice",
		widgetRules + widgetRules:               "rules.yaml:6: line 1 has a rule for Widget.example.com already",
		strings.Repeat("#", maxFileSize+1):      "at most 1 MiB",
		strings.Repeat("- a\n", maxRules+1):     "at most 1000 rules",
		strings.Repeat("[", 20000):              "invalid YAML",
		widgetRules + head + "  current: a b\n": "rules.yaml:7",
	} {
		r := installed()
		err := Load(r, "rules.yaml", []byte(file))
		if fault := new(manifest.Error); !errors.As(err, &fault) || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q: got %v, want %q", file, err, want)
		}
		expect(t, r.Judge(status.Subject{Object: object(t, widget, "status: {phase: Ready}")}), "ready", "")
	}
}
