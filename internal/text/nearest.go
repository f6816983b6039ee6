package text

import "strings"

// Nearest returns the first of the candidates that are fewest edits from word, if that is at most mostEdits.
// Case is ignored, and swapping two neighbouring letters is one edit.
func Nearest(word string, candidates []string, mostEdits int) (nearest string, found bool) {
	const longestWord = 512 // The work grows with the square of the length.
	if len(word) > longestWord {
		return "", false
	}
	word = strings.ToLower(word)
	for _, candidate := range candidates {
		if gap := len(word) - len(candidate); max(gap, -gap) > mostEdits {
			continue
		}
		if edits := editDistance(word, strings.ToLower(candidate)); edits <= mostEdits {
			nearest = candidate
			found = true
			mostEdits = edits - 1
		}
	}
	return nearest, found
}

func editDistance(a, b string) int {
	twoAbove, above, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		twoAbove, above, row = above, row, twoAbove
		row[0] = i + 1
		for j := range len(b) {
			replaced := above[j]
			if a[i] != b[j] {
				replaced++
			}
			row[j+1] = min(replaced, row[j]+1, above[j+1]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], twoAbove[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
