package ui

import (
	"strings"

	"charm.land/lipgloss/v2"
	"golang.org/x/term"
)

// margin is the column at which prose wraps. At 0 or less, it does not.
type margin int

func (s *stream) margin() margin {
	if s.terminal == nil {
		return 0
	}
	width, _, _ := term.GetSize(int(s.terminal.Fd())) // With an error it is 0.
	return margin(width)
}

// wrap breaks only at spaces. The libraries also break at hyphens, which would split the names of pods.
func (m margin) wrap(prose, hanging string) string {
	if m <= 0 {
		return prose
	}
	var out strings.Builder
	for line := range strings.Lines(prose) {
		column := 0
		for i, word := range strings.Split(line, " ") {
			width := lipgloss.Width(word)
			switch {
			case i == 0:
			case column+1+width > int(m) && column > len(hanging):
				out.WriteString("\n" + hanging)
				column = len(hanging)
			default:
				out.WriteString(" ")
				column++
			}
			out.WriteString(word)
			column += width
		}
	}
	return out.String()
}
