package ui

import (
	"bytes"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"
)

// flushAfter is short enough to look immediate, and long enough to gather hundreds of lines into one write.
const flushAfter = 10 * time.Millisecond

const maxWrite = 16 << 10

// stream buffers whole lines. A reader that is slow or gone never holds up whoever prints.
type stream struct {
	to    io.Writer
	paint palette
	// terminal is nil unless prose should be wrapped to its width.
	terminal *os.File
	// guarded keeps lines from being read as workflow commands.
	guarded bool

	mu      sync.Mutex
	pending []byte
	// held leaves the lines for the live view to take.
	held bool

	writing sync.Mutex
	failed  error
	// written counts the bytes that the reader has taken.
	written atomic.Int64
}

func (s *stream) print(lines string) {
	if s.guarded {
		lines = disarm(lines)
	}
	s.printExactly(lines)
}

// printExactly prints lines exactly as they are.
func (s *stream) printExactly(lines string) {
	if lines == "" {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.pending) == 0 && !s.held {
		time.AfterFunc(flushAfter, func() { _ = s.flush() }) // The last flush reports it.
	}
	s.pending = append(s.pending, lines...)
}

func (s *stream) hold(held bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.held = held
}

// take removes what is pending, if the stream is as held as the taker expects.
func (s *stream) take(held bool) []byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.held != held {
		return nil
	}
	lines := s.pending
	s.pending = nil
	return lines
}

// flush returns the first error that writing ever met. After one, lines are dropped.
func (s *stream) flush() error {
	s.writing.Lock()
	defer s.writing.Unlock()
	for lines := s.take(false); len(lines) > 0 && s.failed == nil; {
		var n int
		n, s.failed = s.to.Write(firstLines(lines))
		s.written.Add(int64(n))
		lines = lines[n:]
	}
	return s.failed
}

// firstLines returns what is written at a time: little enough to tell a slow reader from one that has stopped.
func firstLines(lines []byte) []byte {
	if len(lines) <= maxWrite {
		return lines
	}
	if end := bytes.LastIndexByte(lines[:maxWrite], '\n'); end >= 0 {
		return lines[:end+1]
	}
	return lines[:maxWrite]
}
