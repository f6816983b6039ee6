package effects

import (
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/settle/settle/internal/kube"
	"github.com/settle/settle/internal/text"
	"github.com/settle/settle/internal/write"
	"github.com/settle/settle/manifest"
	"github.com/settle/settle/report"
)

// assessment is what the edits lead to. Its effects and notes have an entry for each edit.
type assessment struct {
	consequences []report.Consequence
	effects      []report.Effects
	notes        [][]string
}

func assess(in Input) assessment {
	a := assessment{effects: make([]report.Effects, len(in.Edits)), notes: make([][]string, len(in.Edits))}
	configs := changedConfigs(in.Edits)
	for i, edit := range in.Edits {
		restart, whyNone := restartOf(edit, configs)
		found := slices.Concat(dataAtRisk(edit, in.StoredDataIsSafe), removal(edit), restart, scaling(edit), run(edit), takings(edit))
		for _, consequence := range found {
			consequence.Object = edit.Ref
			a.consequences = append(a.consequences, consequence)
			a.effects[i] = a.effects[i].With(consequence.Effect)
		}
		a.notes[i] = notesOn(edit, whyNone)
	}
	for _, object := range in.Unchanged {
		restart, _ := restartOf(Edit{Action: report.Configured, Before: object, After: object}, configs)
		for _, consequence := range restart {
			consequence.Object = manifest.RefOf(object)
			a.consequences = append(a.consequences, consequence)
		}
	}
	for _, consequence := range a.consequences {
		for _, config := range configs {
			if slices.Contains(consequence.Causes, config.Ref()) {
				a.effects[config.index] = a.effects[config.index].With(consequence.Effect)
			}
		}
	}
	for _, step := range in.Steps {
		a.consequences = append(a.consequences, stepRun(step))
	}
	return a
}

func one(effect report.Effect, format string, args ...any) []report.Consequence {
	return []report.Consequence{{Effect: effect, Message: fmt.Sprintf(format, args...)}}
}

const onlyOwnership = "only its ownership changes"

func notesOn(e Edit, whyNoRestart string) []string {
	notes := []string{e.Note}
	switch {
	case e.IsHook:
		notes = append(notes, "a hook")
	case e.MovedFrom.Name != "":
		notes = append(notes, "moves from app "+e.MovedFrom.Name)
	case e.IsAdopted && e.keepsContent():
		notes = append(notes, "adopted", onlyOwnership)
	case e.IsAdopted:
		notes = append(notes, "adopted")
	}
	notes = append(notes, whyNoRestart)
	if e.Unvalidated != "" {
		notes = slices.Insert(notes, 0, "not validated: "+e.Unvalidated)
	}
	return slices.DeleteFunc(notes, func(note string) bool { return note == "" })
}

func (e Edit) keepsContent() bool {
	return e.Action == report.Configured && reflect.DeepEqual(write.Content(e.Before), write.Content(e.After))
}

// removes reports whether the present object goes, for good or to be made anew.
func (e Edit) removes() bool { return e.Action == report.Deleted || e.Action == report.Replaced }

func removal(e Edit) []report.Consequence {
	switch {
	case e.Action == report.Replaced && !e.IsHook:
		// Being made anew is how a hook runs, so that is not worth a reviewer's attention twice.
		return one(report.Replaces, "is deleted and made anew")
	case e.Action != report.Deleted:
		return nil
	}
	pods, known := podCount(e.Before)
	if !known || pods == 0 || !kube.IsWorkload(e.Before) || keepsPods(e) {
		return one(report.Deletes, "is deleted")
	}
	return []report.Consequence{{Effect: report.Deletes, Message: "is deleted, with " + text.Count(pods, "pod"), Pods: pods}}
}

func run(e Edit) []report.Consequence {
	isNew := e.Action == report.Created || e.Action == report.Replaced
	isJob := e.Ref.GroupKind() == kube.Job
	switch {
	case e.After == nil || isJob && kube.Of(e.After).Bool("spec", "suspend"):
		return nil
	case e.IsHook && (isJob || e.Ref.GroupKind() == kube.Pod):
		return one(report.Runs, "runs as a hook")
	case e.IsHook:
		return one(report.Runs, "is applied as a hook")
	case runsOnce(e.After) && e.Action == report.Replaced:
		return one(report.Runs, "runs again")
	case runsOnce(e.After) && isNew:
		return one(report.Runs, "runs")
	case isJob && kube.Of(e.Before).Bool("spec", "suspend"):
		return one(report.Runs, "runs, as it is no longer suspended")
	}
	return nil
}

func stepRun(step Step) report.Consequence {
	consequence := report.Consequence{Effect: report.Runs, Step: step.Path, Message: "runs"}
	var names []string
	for _, object := range step.Transient {
		names = append(names, manifest.RefOf(object).String())
	}
	if len(names) > 0 {
		consequence.Message = fmt.Sprintf("runs with %s, which the plan then deletes", text.Some(names))
	}
	return consequence
}

func takings(e Edit) []report.Consequence {
	var found []report.Consequence
	if e.IsAdopted || e.MovedFrom.Name != "" {
		message := "is taken over"
		if !e.IsAdopted {
			message = "moves from app " + e.MovedFrom.Name
		}
		if e.Holder != "" {
			message += " from " + e.Holder
		}
		if e.keepsContent() {
			message += "; " + onlyOwnership
		}
		found = one(report.TakesField, "%s", message)
	}
	for _, manager := range slices.Sorted(maps.Keys(e.Taken)) {
		fields := slices.Compact(slices.Sorted(slices.Values(e.Taken[manager])))
		found = append(found, one(report.TakesField, "has %s taken from field manager %q", text.Some(fields), manager)...)
	}
	return found
}
