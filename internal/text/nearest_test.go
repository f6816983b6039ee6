package text_test

import (
	"testing"

	"github.com/settle/settle/internal/text"
)

func TestNearest(t *testing.T) {
	for word, want := range map[string]string{
		"STATUS": "status", "staus": "status", "stauts": "status", "statuss": "status", "statis": "status",
		"state": "state", "stats": "status", "sttaux": "", "": "",
	} {
		if got, found := text.Nearest(word, []string{"status", "state"}, 1); got != want || found != (want != "") {
			t.Errorf("%q: got %q, %t; want %q", word, got, found, want)
		}
	}
}
