package project

import (
	"context"

	"github.com/settle/settle"
	"github.com/settle/settle/report"
	"github.com/settle/settle/status"
)

// maxWriting is how many apps write to one cluster at once. Each holds a lock that it must renew in time, which
// hundreds cannot while they compete for a slow server. An app that only waits does not count, so it holds up no other.
const maxWriting = 24

// takeTurn waits until the app may write, or the context has ended, which the app's own call then reports.
func (t *target) takeTurn(ctx context.Context, s *step) {
	if s.hasTurn.Load() {
		return
	}
	select {
	case t.turns <- struct{}{}:
		s.hasTurn.Store(true)
	case <-ctx.Done():
	}
}

func (t *target) endTurn(s *step) {
	if s.hasTurn.Swap(false) {
		<-t.turns
	}
}

// watcher passes on an app's events, and ends its turn once it waits for an object, or warns, as it does of a lock or a webhook.
func (t *target) watcher(s *step) func(settle.Event) {
	return func(event settle.Event) {
		if event.Type == report.WarningEvent || event.State == status.Progressing || event.State == status.Terminating {
			t.endTurn(s)
		}
		t.run.emit(Event{Place: s.place, Report: &event})
	}
}
