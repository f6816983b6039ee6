package project

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	apprecord "github.com/settle/settle/internal/record"
	"github.com/settle/settle/internal/text"
	"github.com/settle/settle/manifest"
)

// selection is a project's enabled apps in the order of their needs, and those of them that a run acts on.
type selection struct {
	apps []App
	// needs has the edges of all apps, so two chosen ones keep their order when an app between them is left out.
	needs  graph
	chosen []bool
}

// selectApps checks the project, and returns all its faults together. Only may be empty, for all apps.
func (p *Project) selectApps(only []string) (selection, error) {
	faults := p.checkApps()
	for _, name := range only {
		if why := p.whyMissing(name); why != "" {
			faults = append(faults, fmt.Errorf("project.Options.Only names %s", why))
		}
	}
	enabled := slices.DeleteFunc(slices.Clone(p.Apps), func(app App) bool { return app.Disabled })
	order, cycles := needsOf(enabled).sort()
	for _, cycle := range cycles {
		var names []string
		for _, i := range cycle {
			names = append(names, enabled[i].Name)
		}
		faults = append(faults, enabled[cycle[0]].errorf("its needs make a cycle, %s: remove one of them", strings.Join(names, " -> ")))
	}
	var s selection
	for _, i := range order {
		s.apps = append(s.apps, enabled[i])
		s.chosen = append(s.chosen, len(only) == 0 || slices.Contains(only, enabled[i].Name))
	}
	s.needs = needsOf(s.apps)
	return s, errors.Join(faults...)
}

func (p *Project) checkApps() []error {
	var faults []error
	isTaken := map[string]bool{}
	for _, app := range p.Apps {
		if !isAppName(app.Name) {
			faults = append(faults, app.errorf("%q cannot name an app: use up to 63 lower-case letters, digits, '-' and '.'", app.Name))
		}
		if app.Namespace != "" && !isNamespace(app.Namespace) {
			faults = append(faults, app.errorf("%q cannot name a namespace: use up to 63 lower-case letters, digits and '-'", app.Namespace))
		}
		if isTaken[app.Name] {
			faults = append(faults, app.errorf("another app has the same name: rename one"))
		}
		isTaken[app.Name] = true
		if app.Disabled {
			continue
		}
		for _, need := range app.Needs {
			if why := p.whyMissing(need); why != "" {
				faults = append(faults, app.errorf("it needs %s", why))
			}
		}
	}
	return faults
}

func isAppName(name string) bool { return apprecord.CheckName(name) == nil }

func isNamespace(name string) bool { return len(validation.IsDNS1123Label(name)) == 0 }

// whyMissing returns "" for the name of an enabled app.
func (p *Project) whyMissing(name string) string {
	i := slices.IndexFunc(p.Apps, func(app App) bool { return app.Name == name })
	if i >= 0 && p.Apps[i].Disabled {
		return fmt.Sprintf("%q, which is disabled: enable that app, or take its name out", name)
	}
	if i >= 0 {
		return ""
	}
	var names []string
	for _, app := range p.Apps {
		names = append(names, app.Name)
	}
	if nearest, found := text.Nearest(name, names, 2); found {
		return fmt.Sprintf("%q, which is no app of the project: did you mean %q?", name, nearest)
	}
	return fmt.Sprintf("%q, which is no app of the project: add that app, or take its name out", name)
}

func needsOf(apps []App) graph {
	entries := make([]entry, len(apps))
	for i, app := range apps {
		entries[i] = app.entry()
	}
	return graphOf(entries)
}

func (s selection) chosenApps() []int {
	var chosen []int
	for i := range s.apps {
		if s.chosen[i] {
			chosen = append(chosen, i)
		}
	}
	return chosen
}

// leftOutNeeds returns the apps that a chosen one needs, and that the run does not act on.
func (s selection) leftOutNeeds() []int {
	var leftOut []int
	for i, needs := range s.needs {
		for _, need := range needs {
			if s.chosen[i] && !s.chosen[need] {
				leftOut = append(leftOut, need)
			}
		}
	}
	slices.Sort(leftOut)
	return slices.Compact(leftOut)
}

// startsAtOnce reports whether an app is chosen, and comes after no other that is.
func (s selection) startsAtOnce(i int) bool {
	isChosen := func(need int) bool { return s.chosen[need] }
	return s.chosen[i] && !slices.ContainsFunc(s.needs[i], isChosen) && !slices.ContainsFunc(s.needs.before(i), isChosen)
}

// placed returns the apps with their namespaces filled in. If one app may create a namespace,
// all that share it may, as any of them can be the first to start.
func (s selection) placed(home string) []App {
	apps := slices.Clone(s.apps)
	mayCreate := map[string]bool{}
	for i := range apps {
		apps[i].Namespace = apps[i].namespaceOr(home)
		if apps[i].CreateNamespace {
			mayCreate[apps[i].Namespace] = true
		}
	}
	for i := range apps {
		apps[i].CreateNamespace = mayCreate[apps[i].Namespace]
	}
	return apps
}

func (a App) namespaceOr(home string) string { return cmp.Or(a.Namespace, home) }

// errorf returns a fault at the app's place in the project's file.
func (a App) errorf(format string, args ...any) error {
	return &manifest.Error{Origin: a.Origin, Message: "app " + a.Name + ": " + fmt.Sprintf(format, args...)}
}

// prefix begins an error that is about the app, and comes from elsewhere.
func (a App) prefix() string {
	if a.Origin.File == "" {
		return "app " + a.Name + ": "
	}
	return a.Origin.String() + ": app " + a.Name + ": "
}
