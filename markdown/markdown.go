// Package markdown shows diffs as a comment for a pull request, in GitHub's Markdown.
package markdown

import (
	"fmt"
	"strings"

	"github.com/settle/settle/internal/outline"
	"github.com/settle/settle/internal/text"
	"github.com/settle/settle/manifest"
	"github.com/settle/settle/report"
)

const (
	// limit is GitHub's for a comment, in characters. Counting bytes against it errs on the safe side.
	limit = 65536
	// noticeRoom is kept for saying what was cut.
	noticeRoom = 1536
	// summaryRoom leaves some for the details, however long the summaries are.
	summaryRoom = 48 << 10
)

// Section is one diff of a document.
type Section struct {
	// Title may be empty. It is plain text, such as the app's name.
	Title string
	Diff  *report.Diff
}

// Render returns the summaries of all the diffs, and then each change, folded. It is at most 65,536 characters long, and ends
// by saying what it had to cut. Text from manifests and the cluster stays text: it cannot add markup, links or mentions.
// A change without [report.Change.Unified] takes one line.
func Render(sections ...Section) string {
	var out strings.Builder
	var cut cuts
	var all []detail
	for _, section := range sections {
		if section.Diff == nil {
			section.Diff = &report.Diff{}
		}
		out.WriteString(summary(section, summaryRoom/len(sections), &cut))
		title := ""
		if len(sections) > 1 {
			title = section.Title
		}
		all = append(all, detailsOf(title, section.Diff)...)
	}
	out.WriteString(fitDetails(all, limit-noticeRoom-size(out.String()), &cut))
	out.WriteString(cut.notice())
	return strings.TrimRight(out.String(), "\n") + "\n"
}

// summary keeps as many lines as there is room for. The gravest come first.
func summary(s Section, room int, cut *cuts) string {
	heading := "### settle diff"
	if s.Title != "" {
		heading += ": " + code(s.Title)
	}
	lines := []string{heading + "\n\n**" + outline.Totals(s.Diff) + "**\n\n"}
	for _, entry := range outline.Entries(s.Diff) {
		lines = append(lines, bullet(string(entry.Effect), entry.Subject, entry.Message))
	}
	for _, warning := range s.Diff.Warnings {
		subject := ""
		if warning.Object != (manifest.Ref{}) {
			subject = warning.Object.String()
		}
		lines = append(lines, bullet("warning", subject, warning.Message))
	}
	var out strings.Builder
	for i, line := range lines {
		room -= size(line)
		if room <= 0 {
			cut.summaryLines += len(lines) - i
			break
		}
		out.WriteString(line)
	}
	if out.Len() == 0 {
		return ""
	}
	return strings.TrimRight(out.String(), "\n") + "\n\n"
}

func bullet(label, subject, message string) string {
	line := "- **" + prose(label) + "**:"
	if subject != "" {
		line += " " + code(subject)
	}
	return strings.TrimRight(line+" "+prose(message), " ") + "\n"
}

// cuts is what did not fit.
type cuts struct {
	summaryLines int
	// shortened and omitted name objects.
	shortened, omitted []string
}

func (c cuts) notice() string {
	var parts []string
	if c.summaryLines > 0 {
		parts = append(parts, text.Count(c.summaryLines, "line")+" of the summary")
	}
	if len(c.shortened) > 0 {
		parts = append(parts, fmt.Sprintf("the end of the diff of %s (%s)", text.Count(len(c.shortened), "object"), listed(c.shortened)))
	}
	if len(c.omitted) > 0 {
		parts = append(parts, fmt.Sprintf("the whole diff of %s (%s)", text.Count(len(c.omitted), "object"), listed(c.omitted)))
	}
	if len(parts) == 0 {
		return ""
	}
	return "\n**Truncated to fit 65,536 characters.** Cut: " + strings.Join(parts, "; ") + ". The plain diff has everything.\n"
}

// listed stays short enough for the notice's room.
func listed(names []string) string {
	const longest = 80
	shown := make([]string, len(names))
	for i, name := range names {
		shown[i] = code(text.Cut(name, longest))
		if size(shown[i]) > 2*longest {
			shown[i] = "…"
		}
	}
	return text.Some(shown)
}
