package record

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

func TestWriteOutlastsItsRunOnlyByAFewSeconds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancelCause(t.Context())
		stopped := errors.New("stopped")
		began := time.Now()
		unanswered := func(ctx context.Context) error {
			cancel(stopped)
			<-ctx.Done()
			return context.Cause(ctx)
		}
		if err := finishing(ctx, unanswered); !errors.Is(err, stopped) || time.Since(began) != answerTime {
			t.Errorf("got %v after %s", err, time.Since(began))
		}
		if err := finishing(ctx, func(context.Context) error { return nil }); !errors.Is(err, stopped) {
			t.Errorf("a write began after its run had stopped: %v", err)
		}
	})
}
