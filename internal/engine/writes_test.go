package engine

import (
	"errors"
	"fmt"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/settle/settle/internal/write"
	"github.com/settle/settle/report"
	"github.com/settle/settle/status"
)

func TestAnOutageBeforeAWriteIsNotTheTasksFault(t *testing.T) {
	for want, err := range map[status.Cause]error{
		report.CauseImmutable:   &write.Error{Cause: report.CauseImmutable},
		report.CauseUnreachable: apierrors.NewServiceUnavailable("restarting"),
		report.CauseTaskFailed:  errors.New("another app is there"),
	} {
		if got := asWriteError(fmt.Errorf("reading it again: %w", err)).Cause; got != want {
			t.Errorf("%v has the cause %s, want %s", err, got, want)
		}
	}
}
