package helmfile

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/settle/settle/internal/record"
)

// app is a release as the project's file has it.
type app struct {
	Enabled         *bool    `yaml:"enabled,omitempty"`
	Source          string   `yaml:"source"`
	Repo            string   `yaml:"repo,omitempty"`
	Version         string   `yaml:"version,omitempty"`
	PlainHTTP       bool     `yaml:"plainHTTP,omitempty"`
	CAFile          string   `yaml:"caFile,omitempty"`
	Verify          bool     `yaml:"verify,omitempty"`
	Keyring         string   `yaml:"keyring,omitempty"`
	Namespace       string   `yaml:"namespace,omitempty"`
	CreateNamespace bool     `yaml:"createNamespace,omitempty"`
	Needs           []string `yaml:"needs,omitempty,flow"`
	Timeout         string   `yaml:"timeout,omitempty"`
	SkipCRDs        bool     `yaml:"skipCRDs,omitempty"`
	ReuseValues     bool     `yaml:"reuseValues,omitempty"`
	KubeVersion     string   `yaml:"kubeVersion,omitempty"`
	APIVersions     []string `yaml:"apiVersions,omitempty"`
	Values          []any    `yaml:"values,omitempty"`

	name    string
	context string
	release release
}

func (a *app) isEnabled() bool { return a.Enabled == nil }

func (im *importer) apps() []*app {
	var apps []*app
	filesWithReleases := 0
	for _, s := range im.states {
		im.noteLeftovers(s)
		for _, r := range s.Releases {
			apps = append(apps, im.app(s, r))
		}
		if len(s.Releases) > 0 {
			filesWithReleases++
		}
	}
	if filesWithReleases > 1 {
		im.note("", "helmfiles", "the order of the files is not carried over; where a release must follow one from another file, add it to needs")
	}
	im.nameApps(apps)
	for _, a := range apps {
		a.Needs = im.needs(a, apps)
	}
	return apps
}

func isOn(own, fallback *bool) bool { return *cmp.Or(own, fallback, new(false)) }

func (im *importer) app(s *state, r release) *app {
	defaults := s.Defaults
	a := &app{
		Namespace:   cmp.Or(s.Namespace, r.Namespace),
		PlainHTTP:   r.PlainHTTP || defaults.PlainHTTP,
		Verify:      isOn(r.Verify, defaults.Verify),
		Keyring:     im.path(s, cmp.Or(r.Keyring, defaults.Keyring)),
		SkipCRDs:    r.SkipCRDs || defaults.SkipCRDs,
		ReuseValues: isOn(r.ReuseValues, defaults.ReuseValues),
		KubeVersion: cmp.Or(r.KubeVersion, s.KubeVersion),
		APIVersions: r.APIVersions,
		Values:      im.values(s, r),
		context:     im.context(s, r),
		release:     r,
	}
	// Unlike Helm, helmfile creates a namespace unless it is told not to.
	a.CreateNamespace = a.Namespace != "" && *cmp.Or(r.CreateNamespace, defaults.CreateNamespace, new(true))
	if len(a.APIVersions) == 0 {
		a.APIVersions = s.APIVersions
	}
	if seconds := *cmp.Or(r.Timeout, defaults.Timeout, new(0)); seconds > 0 {
		a.Timeout = strconv.Itoa(seconds) + "s"
	}
	if !isOn(r.Installed, new(true)) || !s.meets(r.Condition) {
		a.Enabled = new(false)
	}
	im.setSource(a, s)
	return a
}

// meets looks a condition such as "cache.enabled" up in the helmfile's own values.
func (s *state) meets(condition string) bool {
	if condition == "" || condition == "true" {
		return true
	}
	var value any = s.Values
	for key := range strings.SplitSeq(condition, ".") {
		values, _ := value.(valueMap)
		value = values[key]
	}
	return value == true
}

func (im *importer) context(s *state, r release) string {
	if context := cmp.Or(s.KubeContext, r.KubeContext); context != "" {
		return context
	}
	contexts := map[string]bool{}
	for _, environment := range s.Environments {
		contexts[cmp.Or(environment.KubeContext, s.Defaults.KubeContext)] = true
	}
	if len(contexts) > 1 {
		im.note("", "environments", "they have different kubeContexts, and the output does not say which was built; add the environment and its contexts to the project")
		return ""
	}
	return cmp.Or(append(slices.Collect(maps.Keys(contexts)), s.Defaults.KubeContext)...)
}

// nameApps keeps each release's name where it can, as the chart's objects are named after it. An installed release has the first claim.
func (im *importer) nameApps(apps []*app) {
	taken := map[string]bool{}
	for _, enabled := range []bool{true, false} {
		for _, a := range apps {
			if name := a.release.Name; a.isEnabled() == enabled && !taken[name] && record.CheckName(name) == nil {
				a.name = name
				taken[name] = true
			}
		}
	}
	for _, a := range apps {
		if a.name != "" {
			continue
		}
		base := cmp.Or(toName(a.release.Name+"-"+a.Namespace), "app")
		a.name = base
		for n := 2; taken[a.name]; n++ {
			a.name = base + "-" + strconv.Itoa(n)
		}
		taken[a.name] = true
		im.note(a.release.Name, "name", "each app of a project needs a valid name of its own, so this one is %s; its objects' names may change, and it cannot take the release over", a.name)
	}
}

// needs resolves entries of the form [[CONTEXT/]NAMESPACE/]NAME. What they leave out is as for the release that has them.
func (im *importer) needs(a *app, apps []*app) []string {
	var needs []string
	for _, need := range a.release.Needs {
		parts := strings.Split(need, "/")
		name, namespace, context := parts[len(parts)-1], a.Namespace, a.context
		if len(parts) > 1 {
			namespace = parts[len(parts)-2]
		}
		if len(parts) > 2 {
			context = strings.Join(parts[:len(parts)-2], "/")
		}
		found := slices.DeleteFunc(slices.Clone(apps), func(other *app) bool { return other == a || other.release.Name != name })
		found = preferring(found, func(other *app) bool { return other.Namespace == namespace })
		found = preferring(found, func(other *app) bool { return other.context == context })
		found = preferring(found, (*app).isEnabled)
		switch {
		case len(found) == 0:
			im.note(a.release.Name, "needs", "%q is not among the releases, and is left out", need)
		case found[0].context != a.context:
			im.note(a.release.Name, "needs", "%q is in another cluster, and is left out; deploy that environment first", need)
		case !slices.Contains(needs, found[0].name):
			needs = append(needs, found[0].name)
		}
	}
	return needs
}

// preferring returns the apps that match, or all if none does.
func preferring(apps []*app, matches func(*app) bool) []*app {
	if !slices.ContainsFunc(apps, matches) {
		return apps
	}
	return slices.DeleteFunc(apps, func(a *app) bool { return !matches(a) })
}
