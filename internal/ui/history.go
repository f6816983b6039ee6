package ui

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/settle/settle/internal/text"
	"github.com/settle/settle/report"
)

const (
	shortCommit = 7
	// causeInRow is how much of a failure's message a table shows, in bytes.
	causeInRow   = 120
	sourcesInRow = 2
)

// revisions has a row for each attempt.
func revisions(paint palette, m margin, all []report.Revision, when func(time.Time) string) string {
	var rows [][]string
	for _, r := range all {
		for _, a := range attemptsOf(r) {
			var retry string
			if a.Number > 1 {
				retry = fmt.Sprintf("attempt %d", a.Number)
			}
			rows = append(rows, []string{
				strconv.Itoa(r.Number), attemptOutcome(paint, a), strconv.Itoa(r.Objects), when(a.Started), actor(a.Run), orDash(a.User),
				sourcesCell(sourcesOf(r)),
				text.Line(join(separator, cmp.Or(a.Description, r.Description), retry, text.Cut(a.Message, causeInRow))),
			})
		}
	}
	heading := []string{"REVISION", "OUTCOME", "OBJECTS", "TIME", "BY", "USER", "SOURCE", "DESCRIPTION"}
	return fittedTable(paint, m, heading, rows, "OBJECTS", "USER", "SOURCE", "BY")
}

// pointToFailure says how to see what the table leaves out of the last failure.
func pointToFailure(all []report.Revision) string {
	for _, r := range slices.Backward(all) {
		if slices.ContainsFunc(attemptsOf(r), func(a report.Attempt) bool { return len(a.Failures) > 0 }) {
			return fmt.Sprintf("for the causes and log lines of the last failure, add --revision %d\n", r.Number)
		}
	}
	return ""
}

// attemptsOf lets a revision with no details stand for its one known run.
func attemptsOf(r report.Revision) []report.Attempt {
	if r.Details != nil && len(r.Details.Attempts) > 0 {
		return r.Details.Attempts
	}
	return []report.Attempt{{Run: report.Run{Outcome: r.Outcome, By: r.By, User: r.User, CI: r.CI, Started: r.Time}, Unverified: r.Unverified}}
}

func sourcesOf(r report.Revision) []report.Source {
	if r.Details == nil {
		return nil
	}
	return r.Details.Sources
}

func attemptOutcome(paint palette, a report.Attempt) string {
	if a.Unverified && a.Outcome == report.Settled {
		return "applied"
	}
	return outcomeCell(paint, a.Outcome)
}

// actor prefers who started a CI job, since the runner's own user and machine say little.
func actor(run report.Run) string { return text.Line(cmp.Or(run.CI.Actor, run.By)) }

func orDash(s string) string { return cmp.Or(text.Line(s), "-") }

// sourcesCell reads "shop-1.2.0@0a1b2c3". It has no spaces of its own, so that scripts can count columns.
func sourcesCell(sources []report.Source) string {
	var parts []string
	for _, s := range sources[:min(len(sources), sourcesInRow)] {
		name := cmp.Or(join("-", s.Name, s.Version), s.Location, string(s.Kind))
		parts = append(parts, join("@", name, s.Commit[:min(len(s.Commit), shortCommit)]))
	}
	if len(sources) > sourcesInRow {
		parts = append(parts, fmt.Sprintf("+%d", len(sources)-sourcesInRow))
	}
	return orDash(strings.Join(parts, ","))
}

// chartCells are the name, version and app version of the charts and packages.
func chartCells(sources []report.Source) []string {
	var names, versions, appVersions []string
	for _, s := range sources {
		if s.Name != "" {
			names = append(names, s.Name)
			versions = append(versions, orDash(s.Version))
			appVersions = append(appVersions, orDash(s.AppVersion))
		}
	}
	return []string{orDash(strings.Join(names, ",")), orDash(strings.Join(versions, ",")), orDash(strings.Join(appVersions, ","))}
}

// revisionsInFull shows all that the record says of each revision.
func revisionsInFull(paint palette, m margin, all []report.Revision, when func(time.Time) string) string {
	var blocks []string
	for _, r := range all {
		head := paint.in(bold, fmt.Sprintf("revision %d", r.Number))
		head = join(separator, head, attemptOutcome(paint, report.Attempt{Run: report.Run{Outcome: r.Outcome}, Unverified: r.Unverified}),
			text.Count(r.Objects, "object"), text.Line(r.Description)) + "\n"
		for _, s := range sourcesOf(r) {
			head += indent(describeSource(paint, s))
		}
		blocks = append(blocks, head)
		for _, a := range attemptsOf(r) {
			blocks = append(blocks, indent(describeAttempt(paint, m-2, a, when)))
		}
	}
	return strings.Join(blocks, "\n")
}

// fact is a labelled line, or nothing for an empty value.
func fact(paint palette, label, value string) string {
	if value == "" {
		return ""
	}
	return paint.in(faint, pad(text.Line(label), len("kustomization"))) + " " + text.Line(value) + "\n"
}

func describeSource(paint palette, s report.Source) string {
	kind := cmp.Or(string(s.Kind), "source")
	where := fact(paint, kind, s.Location)
	if s.Name != "" {
		where = fact(paint, kind, join(" ", s.Name, s.Version)) + fact(paint, "app version", s.AppVersion) + fact(paint, "from", s.Location)
	}
	return where + fact(paint, "digest", s.Digest) + fact(paint, "commit", s.Commit)
}

func describeAttempt(paint palette, m margin, a report.Attempt, when func(time.Time) string) string {
	var title, length string
	if a.Number > 0 {
		title = paint.in(bold, fmt.Sprintf("attempt %d", a.Number))
	}
	if !a.Finished.IsZero() {
		length = "took " + span(max(a.Finished.Sub(a.Started), 0))
	}
	out := join(separator, title, join(" ", text.Line(string(a.Operation)), attemptOutcome(paint, a)), "started "+when(a.Started), length) + "\n" +
		fact(paint, "description", a.Description) +
		fact(paint, "by", a.By) +
		fact(paint, "user", a.User) +
		fact(paint, "CI actor", a.CI.Actor) +
		fact(paint, "CI job", a.CI.URL) +
		fact(paint, "CI commit", a.CI.Commit)
	if len(a.Failures) == 0 {
		out += fact(paint, "cause", a.Message)
	}
	out += failures(paint, m, a.Failures)
	if a.MoreFailures > 0 {
		out += "\n" + text.Count(a.MoreFailures, "failure") + " not kept\n"
	}
	return out
}
