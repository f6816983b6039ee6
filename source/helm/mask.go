package helm

import (
	"strings"

	"github.com/settle/settle/internal/text"
)

// Shorter strings are hardly secrets, and masking them would garble the message.
const shortestMasked = 4

func stringsOf(value any) []string {
	var found []string
	switch value := value.(type) {
	case string:
		found = append(found, value)
	case []any:
		for _, item := range value {
			found = append(found, stringsOf(item)...)
		}
	case map[string]any:
		for _, item := range value {
			found = append(found, stringsOf(item)...)
		}
	}
	return found
}

// maskValues hides values in a template's error: fail, tpl and others quote their arguments,
// and nothing says which of a chart's values are secret.
func maskValues(message string, values []string) string {
	for _, form := range text.SecretForms(values) {
		if len(form) >= shortestMasked {
			message = maskWord(message, form)
		}
	}
	return message
}

// maskWord spares a word within a template's path, as a value often repeats the chart's name.
func maskWord(message, word string) string {
	var out strings.Builder
	for {
		before, after, found := strings.Cut(message, word)
		out.WriteString(before)
		if !found {
			return out.String()
		}
		written := out.String()
		token := written[strings.LastIndexAny(written, " \n")+1:] + word + after[:strings.IndexAny(after+" ", " \n")]
		if strings.Contains(token, "/templates/") && !strings.Contains(word, "/templates/") {
			out.WriteString(word)
		} else {
			out.WriteString(text.Hidden)
		}
		message = after
	}
}
