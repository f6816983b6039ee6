package policy

import "github.com/settle/settle/internal/text"

// nearest returns the candidate that is fewest edits from word, unless all are too far off to be what was meant.
func nearest(word string, candidates []string) (string, bool) {
	return text.Nearest(word, candidates, max(2, len(word)/2))
}
