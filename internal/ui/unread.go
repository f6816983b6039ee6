package ui

import (
	"context"
	"errors"
	"time"
)

const (
	// unreadAfter is how long a reader may take nothing, once the command is overdue.
	unreadAfter = 3 * time.Second
	// lastWordsTime is what an exiting process gives a write that may block.
	lastWordsTime = 200 * time.Millisecond
)

// ErrUnread means that a display gave up on its reader. The process must exit, as the write is still under way.
var ErrUnread = errors.New("the output is not being read")

// EndWithin is [Display.End] that waits for a reader that has stopped only until ctx ends. One that is just slow gets everything.
func (d *Display) EndWithin(ctx context.Context, e Ending) error {
	ended := make(chan error, 1)
	go func() { ended <- d.End(e) }()
	select {
	case err := <-ended:
		return err
	case <-ctx.Done():
	}
	for {
		before := d.out.written.Load() + d.err.written.Load()
		select {
		case err := <-ended:
			return err
		case <-time.After(unreadAfter):
		}
		if d.out.written.Load()+d.err.written.Load() == before {
			d.giveUp(e)
			return ErrUnread
		}
	}
}

func (d *Display) giveUp(e Ending) {
	d.Abort()
	if d.err != d.out {
		d.err.print("warning: standard output is not being read, so the rest is dropped; the outcome is " + string(e.Outcome) + "\n")
		briefly(func() { _ = d.err.flush() }) // Nowhere is left to report it.
	}
}

// briefly does not wait long for a write, as its reader may have stopped.
func briefly(write func()) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		write()
	}()
	select {
	case <-done:
	case <-time.After(lastWordsTime):
	}
}
