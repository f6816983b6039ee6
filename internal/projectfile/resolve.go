package projectfile

import (
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/settle/settle/internal/record"
	"github.com/settle/settle/internal/text"
)

// Options say what to read a file for.
type Options struct {
	Environment string
	Getenv      func(name string) string
	// IsRendered reports whether an app's source will be used.
	IsRendered func(app string) bool
}

// Project is a file with one environment and its variables filled in.
type Project struct {
	Name  string
	Apps  []Settings
	Waves [][]Cluster
}

// Cluster is a [Context] with its variables filled in.
type Cluster struct{ Context, ID string }

// Read returns what it could read even with an error, which joins all the faults of the file.
func Read(name string, data []byte, o Options) (Project, error) {
	f := &faults{file: name}
	file := parse(data, f)
	if file == nil {
		return Project{}, f.join()
	}
	environment, found := file.environment(o.Environment, f)
	if !found {
		return Project{}, f.join()
	}
	r := &resolver{faults: f, scope: newScope(o.Getenv, file.Vars, environment.Vars), apps: newNameSet(file.Apps.names())}
	p := Project{Name: r.projectName(file.Name), Waves: r.waves(environment.Contexts)}
	changes := map[string]App{}
	for _, app := range environment.Apps {
		changes[app.Name] = app.Value
	}
	for _, app := range file.Apps {
		app.Value = app.Value.changedBy(changes[app.Name])
		p.Apps = append(p.Apps, r.app(app, o.IsRendered(app.Name)))
	}
	dropDisabledNeeds(p.Apps)
	return p, f.join()
}

// dropDisabledNeeds lets an environment do without an app that others need elsewhere, as when its database is a managed one.
func dropDisabledNeeds(apps []Settings) {
	isDisabled := map[string]bool{}
	for _, app := range apps {
		isDisabled[app.Name] = app.Disabled
	}
	for i, app := range apps {
		apps[i].Needs = slices.DeleteFunc(app.Needs, func(need string) bool { return isDisabled[need] })
	}
}

func (file *File) environment(name string, f *faults) (Environment, bool) {
	names := file.Environments.names()
	if i := slices.Index(names, name); i >= 0 && name != "" {
		return file.Environments[i].Value, true
	}
	all := text.Cut(strings.Join(names, ", "), 1000)
	switch {
	case len(names) == 0 && name == "":
		return Environment{}, true
	case len(names) == 0:
		f.failf(0, "the project has no environments; unset LoadOptions.Environment")
	case name == "":
		f.failf(0, "the project has environments; set LoadOptions.Environment with one of: %s", all)
	default:
		f.failf(0, "the project has no environment %.80q; %s", name, f.suggest(name, names, "it has: "+all))
	}
	return Environment{}, false
}

// changedBy returns the app as it is in an environment.
func (a App) changedBy(changes App) App {
	changes.Values = slices.Concat(a.Values, changes.Values)
	into := reflect.ValueOf(&a).Elem()
	for field, value := range reflect.ValueOf(changes).Fields() {
		if !value.IsNil() {
			into.FieldByIndex(field.Index).Set(value)
		}
	}
	return a
}

func (r *resolver) projectName(written *Text) string {
	if written == nil {
		return ""
	}
	name, ok := r.replace(written.Node)
	if err := record.CheckName(name.text); ok && err != nil {
		r.failf(written.Line, "%.80q cannot name a project: %v", written.Value, err)
	}
	return name.text
}

func (r *resolver) waves(written [][]Context) [][]Cluster {
	var waves [][]Cluster
	seen := map[string]bool{}
	for _, contexts := range written {
		var wave []Cluster
		for _, context := range contexts {
			cluster := Cluster{Context: r.word(context.Name, "a context's name"), ID: r.word(context.ID, "id")}
			if context.Name != nil && cluster.Context != "" && seen[cluster.Context] {
				r.failf(context.Name.Line, "the context %.80q is listed twice; remove one", context.Name.Value)
			}
			if context.Name == nil && context.ID != nil && (len(written) > 1 || len(contexts) > 1) {
				r.failf(context.ID.Line, "beside other contexts, this one needs a name")
			}
			seen[cluster.Context] = true
			wave = append(wave, cluster)
		}
		waves = append(waves, wave)
	}
	return waves
}

func (r *resolver) namespace(written *Text) string {
	namespace := r.text(written)
	if namespace != "" && len(validation.IsDNS1123Label(namespace)) > 0 {
		rule := "use up to 63 lower-case letters, digits and '-', with a letter or digit at both ends"
		r.failf(written.Line, "%.80q cannot name a namespace: %s", written.Value, rule)
	}
	return namespace
}
