package projectfile

import (
	"strings"

	"github.com/settle/settle/internal/record"
)

// check finds the faults between keys that do not depend on the environment in use.
func (file *File) check(f *faults) {
	if v := file.APIVersion; v != nil && v.Value != APIVersion {
		f.failf(v.Line, "apiVersion must be %s, the only one that this settle reads", APIVersion)
	}
	if k := file.Kind; k != nil && k.Value != Kind {
		f.failf(k.Line, "kind must be spelled %s", Kind)
	}
	checkVarNames(file.Vars, f)
	apps := newNameSet(file.Apps.names())
	for _, app := range file.Apps {
		if err := record.CheckName(app.Name); err != nil {
			f.failf(app.Line, "%.80q cannot name an app: %v", app.Name, err)
		}
		checkNeeds(app, apps, f)
	}
	for _, environment := range file.Environments {
		checkVarNames(environment.Value.Vars, f)
		for _, app := range environment.Value.Apps {
			if !apps.has[app.Name] && file.Apps != nil {
				remedy := f.suggest(app.Name, apps.list, `add it to the project's apps, with "enabled: false" if other environments lack it`)
				f.failf(app.Line, "the project has no app %.80q; %s", app.Name, remedy)
			}
			checkNeeds(app, apps, f)
		}
	}
}

func checkVarNames(vars Named[Text], f *faults) {
	for _, v := range vars {
		if !isVarName(v.Name) {
			f.failf(v.Line, "%.80q cannot name a variable: use letters, digits, '_' and '-'", v.Name)
		}
	}
}

func checkNeeds(app Entry[App], apps nameSet, f *faults) {
	for _, need := range app.Value.Needs {
		if !strings.Contains(need.Value, "${") {
			checkNeed(app.Name, need, need.Value, apps, f)
		}
	}
}

// checkNeed is given the need as it is written, and the name that it stands for.
func checkNeed(app string, need Text, name string, apps nameSet, f *faults) {
	switch {
	case name == app:
		f.failf(need.Line, "%.80q needs itself", app)
	case apps.has[name]:
	case strings.ContainsAny(need.Value, ", "):
		f.failf(need.Line, "%.80q is not one app; write several needs as a list, such as [db, cache]", need.Value)
	default:
		f.failf(need.Line, "%.80q needs %.80q, which is not in the project; %s", app, need.Value, f.suggest(need.Value, apps.list, "add that app, or remove the need"))
	}
}

// nameSet keeps its order for suggestions.
type nameSet struct {
	list []string
	has  map[string]bool
}

func newNameSet(names []string) nameSet {
	set := nameSet{list: names, has: map[string]bool{}}
	for _, name := range names {
		set.has[name] = true
	}
	return set
}
