package policy

import "strings"

// nearest returns the candidate that is fewest edits from word, unless all are too far off to be what was meant.
func nearest(word string, candidates []string) (string, bool) {
	best, bestDistance := "", max(2, len(word)/2)+1
	for _, candidate := range candidates {
		if gap := len(word) - len(candidate); max(gap, -gap) >= bestDistance {
			continue
		}
		if d := editDistance(strings.ToLower(word), strings.ToLower(candidate)); d < bestDistance {
			best, bestDistance = candidate, d
		}
	}
	return best, best != ""
}

func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
