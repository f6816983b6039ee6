package docs_test

import (
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	inlineCode = regexp.MustCompile("`[^`\n]*`")
	localLink  = regexp.MustCompile(`\]\(([^)#:]*)(?:#([^)]*))?\)`)
	heading    = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInSlug  = regexp.MustCompile(`[^\w -]`)
)

// link leads to a file, whose name starts at the root of the repository, and perhaps to a heading in it.
type link struct{ file, anchor string }

func (p page) prose() string { return fencedBlock.ReplaceAllString(p.text, "") }

func (p page) links() []link {
	var links []link
	for _, found := range localLink.FindAllStringSubmatch(inlineCode.ReplaceAllString(p.prose(), ""), -1) {
		file := p.name
		if found[1] != "" {
			file = path.Join(path.Dir(p.name), found[1])
		}
		links = append(links, link{file, found[2]})
	}
	return links
}

// anchors returns those that GitHub gives the page's headings.
func (p page) anchors() []string {
	var anchors []string
	for _, found := range heading.FindAllStringSubmatch(p.prose(), -1) {
		anchors = append(anchors, strings.ReplaceAll(notInSlug.ReplaceAllString(strings.ToLower(found[1]), ""), " ", "-"))
	}
	return anchors
}

func TestLinksLeadSomewhere(t *testing.T) {
	pages := readPages(t)
	anchors := map[string][]string{}
	for _, page := range pages {
		anchors[page.name] = page.anchors()
	}
	for _, page := range pages {
		for _, link := range page.links() {
			if _, err := os.Stat(path.Join(root, link.file)); err != nil {
				t.Errorf("%s links to %s, which does not exist", page.name, link.file)
			} else if link.anchor != "" && !slices.Contains(anchors[link.file], link.anchor) {
				t.Errorf("%s links to %s#%s, but that page has no such heading", page.name, link.file, link.anchor)
			}
		}
	}
}

func TestTheIndexListsEveryPage(t *testing.T) {
	const index = "docs/README.md"
	pages := readPages(t)
	listed := map[string]bool{index: true}
	for _, page := range pages {
		if page.name != index {
			continue
		}
		for _, link := range page.links() {
			listed[link.file] = true
		}
	}
	for _, page := range pages {
		if strings.HasPrefix(page.name, "docs/") && !listed[page.name] {
			t.Errorf("%s does not link to %s", index, page.name)
		}
	}
}
