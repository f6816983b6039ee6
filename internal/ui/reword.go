package ui

import (
	"slices"

	"github.com/settle/settle/project"
	"github.com/settle/settle/report"
	"github.com/settle/settle/status"
)

// rewording applies [Options.Reword] to every field that holds a message of settle's.
type rewording func(string) string

// rewordingAt is for the messages about one cluster.
func (d *Display) rewordingAt(place project.Place) rewording {
	if d.aim == nil {
		return d.reword
	}
	return func(message string) string { return d.aim(place.Context, d.reword(message)) }
}

func (r rewording) apply(messages ...*string) {
	for _, message := range messages {
		*message = r(*message)
	}
}

// troubles returns a copy, as a run that goes on still holds the slice.
func (r rewording) troubles(all []status.Trouble) []status.Trouble {
	all = slices.Clone(all)
	for i := range all {
		r.apply(&all[i].Message, &all[i].Remedy)
	}
	return all
}

func (r rewording) objects(all []report.Object) {
	for i := range all {
		r.apply(&all[i].Message)
		all[i].Troubles = r.troubles(all[i].Troubles)
	}
}

func (r rewording) failures(all []*report.Failure) {
	for _, f := range all {
		r.apply(&f.Message, &f.Remedy)
		f.Others = r.troubles(f.Others)
	}
}

func (r rewording) warnings(all []report.Warning) {
	for i := range all {
		r.apply(&all[i].Message)
	}
}

// project rewords what a project's ending has besides its parts, which must have been reworded already.
func (r rewording) project(e Ending) {
	if e.ProjectRun != nil {
		r.warnings(e.ProjectRun.Warnings)
		for i := range e.ProjectRun.Apps {
			r.apply(&e.ProjectRun.Apps[i].Message)
		}
	}
	for i := range e.AppStatuses {
		r.apply(&e.AppStatuses[i].Message)
	}
	if e.AppDiffs != nil {
		// The sum has copies of the parts' warnings.
		*e.Diff = *EndingOfDiffs(e.AppDiffs).Diff
	}
}

// results changes them in place, as the command is over. Errors are reworded when they are printed.
func (r rewording) results(e Ending) {
	r.warnings(e.warnings())
	r.objects(e.Checked)
	switch {
	case e.Run != nil:
		r.objects(e.Run.Objects)
		r.failures(e.Run.Failures)
	case e.Revisions != nil:
		for _, revision := range *e.Revisions {
			attempts := attemptsOf(revision)
			for i := range attempts {
				r.apply(&attempts[i].Message)
				r.failures(attempts[i].Failures)
			}
		}
	case e.Diff != nil:
		for i := range e.Diff.Changes {
			r.apply(&e.Diff.Changes[i].Note)
		}
	case e.Status != nil:
		r.objects(e.Status.Objects)
		r.apply(&e.Status.App.Run.Message, &e.Status.App.Unreadable)
	case e.Statuses != nil:
		for i := range *e.Statuses {
			r.results(Ending{Status: &(*e.Statuses)[i]})
		}
	case e.Apps != nil:
		apps := *e.Apps
		for i := range apps {
			r.apply(&apps[i].Run.Message, &apps[i].Unreadable)
		}
	}
}
