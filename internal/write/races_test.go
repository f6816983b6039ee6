package write

import (
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestRetryRaces(t *testing.T) {
	refused := errors.New("refused")
	for name, c := range map[string]struct {
		answers []error
		readErr error
		want    string
		wantErr error
	}{
		"no race":                 {answers: []error{nil}, want: "write"},
		"another error":           {answers: []error{refused}, want: "write", wantErr: refused},
		"one race":                {answers: []error{errRaced, nil}, want: "write read write"},
		"the object was replaced": {answers: []error{errRaced}, readErr: errRaced, want: "write read", wantErr: errRaced},
		"every race": {
			answers: []error{errRaced, errRaced, errRaced, errRaced},
			want:    "write read write pause read write pause read write",
			wantErr: errRaced,
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var did []string
				last := time.Now()
				note := func(what ...string) {
					if time.Since(last) > 0 {
						did = append(did, "pause")
					}
					last = time.Now()
					did = append(did, what...)
				}
				answers := c.answers
				write := func() error {
					note("write")
					answer := answers[0]
					answers = answers[1:]
					return answer
				}
				err := retryRaces(t.Context(), 4, write, func() error {
					note("read")
					return c.readErr
				})
				note()
				if got := strings.Join(did, " "); got != c.want || !errors.Is(err, c.wantErr) {
					t.Errorf("got %q and %v, want %q and %v", got, err, c.want, c.wantErr)
				}
			})
		})
	}
}
