package main

import (
	"fmt"
	"html"
	"strings"
)

const (
	chartWidth, barLeft, barSpace = 720, 80, 560
	rowHeight                     = 20
)

// chart draws each tool's time as a multiple of the floor's, to one scale.
func chart(standings []standing) []byte {
	longest := 1.0
	for _, s := range standings {
		longest = max(longest, s.ratio())
	}
	var body strings.Builder
	y, title := rowHeight+4, ""
	fmt.Fprintf(&body, `<text x="12" y="%d" fill="#57606a">Time for a first deploy, as a multiple of the floor (shorter is better)</text>`+"\n", y)
	for _, s := range standings {
		if s.title != title {
			y, title = y+rowHeight*3/2, s.title
			fmt.Fprintf(&body, `<text x="12" y="%d" font-weight="bold">%s</text>`+"\n", y, html.EscapeString(title))
		}
		y += rowHeight
		colour, length := "#afb8c1", s.ratio()/longest*barSpace
		if s.tool == "settle" {
			colour = "#1a7f37"
		}
		fmt.Fprintf(&body, `<text x="%d" y="%d" text-anchor="end">%s</text><rect x="%d" y="%d" width="%.0f" height="14" fill="%s"/><text x="%.0f" y="%[2]d">%.1[9]f</text>`+"\n",
			barLeft-8, y, s.tool, barLeft, y-12, length, colour, barLeft+length+6, s.ratio())
	}
	return fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="13">`+"\n"+
		`<rect width="100%%" height="100%%" fill="white"/>`+"\n%s</svg>\n", chartWidth, y+rowHeight, body.String())
}
