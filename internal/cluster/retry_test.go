package cluster

import (
	"errors"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestWhatIsRetried(t *testing.T) {
	answer := func(code int32, message string) error {
		return &apierrors.StatusError{ErrStatus: metav1.Status{Code: code, Message: message}}
	}
	refused := &ConnectionError{Err: errors.New("connection refused")}
	denied := answer(403, `User "ci" cannot list resource "pods"`)
	for name, c := range map[string]struct {
		err                   error
		tried                 int
		reached, outage, want bool
	}{
		"throttled":             {err: answer(429, ""), tried: 99, want: true},
		"leader election":       {err: answer(500, "etcdserver: leader changed"), want: true},
		"unreachable webhook":   {err: answer(500, "failed calling webhook"), want: true},
		"denial as a 500":       {err: answer(500, `admission webhook "a" denied the request`)},
		"unknown field":         {err: answer(500, "failed to create typed patch object")},
		"not implemented":       {err: answer(501, "")},
		"invalid":               {err: answer(422, "")},
		"stale token":           {err: answer(401, ""), tried: 1, want: true},
		"bad token":             {err: answer(401, ""), tried: 2},
		"no permission":         {err: denied},
		"roles not loaded yet":  {err: denied, outage: true, want: true},
		"quota after an outage": {err: answer(403, "exceeded quota"), outage: true},
		"server restarting":     {err: refused, tried: 99, reached: true, want: true},
		"wrong address":         {err: refused, tried: firstContactAttempts},
		"broken login plugin":   {err: &ConnectionError{Err: errors.New("getting credentials: exit 1")}, tried: 1},
	} {
		var s Session
		s.reached.Store(c.reached)
		if c.outage {
			s.lastOutage.Store(new(time.Now().Add(time.Hour)))
		}
		if got := s.worthRetrying(c.err, c.tried); got != c.want {
			t.Errorf("%s: retried is %t", name, got)
		}
	}
}

func TestPauseHonoursRetryAfterUnlessUrgent(t *testing.T) {
	err := apierrors.NewTooManyRequests("", 7)
	if usual, urgent := pauseAfter(err, 9, false), pauseAfter(err, 9, true); usual < 7*time.Second || urgent > urgentPause {
		t.Errorf("the pause is %s, or %s when urgent", usual, urgent)
	}
}
