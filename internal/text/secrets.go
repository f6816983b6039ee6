package text

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// Hidden stands in for a secret.
const Hidden = "***"

// SecretForms returns the ways in which a message can hold the secrets: as they are, trimmed, quoted, or a line at a time.
// The longest come first, so that a value which begins with another is hidden whole.
func SecretForms(secrets []string) []string {
	const shortestLine = 12 // Shorter lines of a long value, such as "}", are common text.
	var forms []string
	for _, secret := range secrets {
		if secret = strings.TrimSpace(secret); secret == "" {
			continue
		}
		quoted := strconv.Quote(secret)
		forms = append(forms, secret, quoted[1:len(quoted)-1])
		for line := range strings.Lines(secret) {
			if line = strings.TrimSpace(line); len(line) >= shortestLine {
				forms = append(forms, line)
			}
		}
	}
	slices.SortFunc(forms, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	return slices.Compact(forms)
}
