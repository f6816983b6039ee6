package ui

import (
	"bytes"
	"context"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// trickle takes a second for each 10 KB.
type trickle struct{ bytes.Buffer }

func (w *trickle) Write(data []byte) (int, error) {
	time.Sleep(time.Duration(len(data)) * time.Second / 10_000)
	return w.Buffer.Write(data)
}

func TestEndWithin(t *testing.T) {
	const timeout = time.Minute
	document := strings.Repeat(strings.Repeat("x", 99)+"\n", 10_000)
	end := func(t *testing.T, stdout, stderr io.Writer) error {
		ctx, cancel := context.WithTimeout(t.Context(), timeout)
		defer cancel()
		d := New(Options{Format: Plain, Data: true, Stdout: stdout, Stderr: stderr, Getenv: func(string) string { return "" }})
		// Printing it would set a timer, whose wait for the stream's mutex would stop the bubble's clock.
		d.out.pending = []byte(document)
		return d.EndWithin(ctx, Ending{Outcome: "settled"})
	}
	t.Run("a reader that has stopped", func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) {
			reader, writer := io.Pipe()
			defer func() { _ = reader.Close() }()
			var stderr bytes.Buffer
			began := time.Now()
			if err := end(t, writer, &stderr); !errors.Is(err, ErrUnread) || time.Since(began) != timeout+unreadAfter {
				t.Errorf("got %v after %s", err, time.Since(began))
			}
			if !strings.Contains(stderr.String(), "the outcome is settled") {
				t.Errorf("standard error has %q", &stderr)
			}
		})
	})
	t.Run("a slow one", func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) {
			var stdout trickle
			if err := end(t, &stdout, io.Discard); err != nil || stdout.String() != document {
				t.Errorf("got %v, and %d bytes of %d", err, stdout.Len(), len(document))
			}
		})
	})
}
