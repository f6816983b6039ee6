package text_test

import (
	"slices"
	"testing"

	"github.com/settle/settle/internal/text"
)

func TestSecretForms(t *testing.T) {
	got := text.SecretForms([]string{"pw\n", " ", "pw", "{\nthe middle line\n}"})
	if want := []string{`{\nthe middle line\n}`, "{\nthe middle line\n}", "the middle line", "pw"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
