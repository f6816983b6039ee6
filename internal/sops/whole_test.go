package sops

import (
	"strings"
	"testing"
)

func TestValuesOfASecretFile(t *testing.T) {
	for text, want := range map[string]string{
		"{a: {b: [one, true, null]}, c: 12345678}": "1.2345678e+07 12345678 one",
		"a: first\na: second":                      "first second",
		"a: first\n---\nb: second":                 "first second",
		"{day: 2001-02-03, pin: 0x1F}":             "0x1F 2001-02-03 2001-02-03T00:00:00Z 31",
		"{a: &x {b: *x}, &k key: one, c: *k}":      "key one",
		`{"a": "\ud83d\ude00"}`:                    "😀",
		"\xff\xfea\x00:\x00 \x00b\x00":             "b",
	} {
		if got, err := Values([]byte(text)); err != nil || strings.Join(got, " ") != want {
			t.Errorf("%q: got %q, %v", text, got, err)
		}
	}
	for _, text := range []string{"a: [hunter2", "a: *hunter2", "a: \"hunter2\\q\""} {
		if _, err := Values([]byte(text)); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: got %v", text, err)
		}
	}
}
